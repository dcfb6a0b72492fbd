from itertools import pairwise

import pytest

from reeltext.questions.designer.moments import MAX_PAIR_SECONDS, choose_moments
from reeltext.questions.designer.pictures import Pictures
from tests.support.designing import survey_of
from tests.support.screens import line, screen_of

SMALL = {"size": (160, 90)}


def test_moments_follow_the_quota_and_are_spread_over_the_video(tmp_path):
    """The first minute has as many texts as the nine after it."""
    starts = [*range(0, 60, 3), *range(60, 600, 27)]
    text = screen_of(*(line(f"Platform {s}", s, s + 3) for s in starts), seconds=600)
    moments = choose_moments(survey_of(text, tmp_path, quota=10, **SMALL))
    times = [moment.time for moment in moments]
    assert len(times) == 6
    assert max(later - time for time, later in pairwise([0, *times, 600])) < 200
    assert all(moment.most_questions == 2 for moment in moments)
    pairs = [moment for moment in moments if moment.companion is not None]
    assert pairs
    assert all(abs(moment.companion - moment.time) <= MAX_PAIR_SECONDS for moment in pairs)


def test_near_copies_are_asked_about_once(tmp_path):
    text = screen_of(*(line("Main Street", s, s + 2) for s in (0, 2, 4, 6)), seconds=9)
    assert len(choose_moments(survey_of(text, tmp_path, **SMALL))) == 1


def test_a_video_with_no_text_has_no_moments(tmp_path):
    assert choose_moments(survey_of(screen_of(seconds=9), tmp_path, **SMALL)) == []


@pytest.mark.parametrize("bar", [0, 400])
def test_a_moment_is_shown_large_and_without_its_bars(tmp_path, bar):
    survey = survey_of(screen_of(line("Exit", 0, 4), seconds=4), tmp_path, bar=bar)
    pictures = Pictures(survey)
    view = pictures.view(pictures.large([2.0]))
    (picture,) = view.pixels.frames_at(view.times)
    assert max(picture.size) >= 1280
    middle = picture.height // 2
    lit = sum(picture.getpixel((x, middle))[0] > 30 for x in range(picture.width))
    assert lit > 0.9 * picture.width
