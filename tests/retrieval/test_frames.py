from itertools import pairwise

import pytest

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.models.spec import Guidance
from reeltext.retrieval.frames import QuoteGuide
from reeltext.retrieval.text_search import TextIndex
from reeltext.text.boxes import covered
from tests.support.items import PIXELS
from tests.support.spans import line

UNIFORM = View(video=PIXELS, times=(0.0, 300.0, 600.0, 900.0), time_prompt="list", duration=1200)
HEADING, NAME, NOTE = (line(t, 500, i) for i, t in enumerate(["Harbour tour", "Ada Park", "Free"]))
RIVALS = [line("Harbour race", 100), line("Castle tour", 130), line("Forest tour", 800)]
SPANS = [HEADING, NAME, NOTE, *RIVALS]
UNDER = 'What does the line directly under "Harbour tour" say?'


def guided(question, spans=SPANS, window=(0, 1200), **settings):
    guide = QuoteGuide(TextIndex(spans), Guidance(**settings))
    return guide.view(UNIFORM, question, window)


def test_a_clear_match_is_one_crop_of_the_named_line_and_the_one_that_it_points_to():
    view = guided(UNDER)
    assert view.times == (500,)
    assert [covered(span.box, view.crops[0]) for span in (HEADING, NAME, NOTE)] == [1, 1, 0]


def test_equal_matches_are_all_shown_in_order_of_time_up_to_the_limit():
    assert guided("Which tour?").times == (130, 500, 800)
    assert len(guided("Which tour?", frames=2).times) == 2


@pytest.mark.parametrize("spans", [SPANS, []])
def test_with_no_match_the_protocols_frames_stay(spans):
    assert guided("What is the dog wearing?", spans) == UNIFORM


def test_no_frame_lies_outside_the_window():
    assert guided("Which tour?", window=(502, 700)).times == (502,)


def test_a_time_question_sees_the_first_appearance_and_is_told_its_true_time():
    view = guided('When does "Harbour tour" first appear?')
    assert view.times == (500,)
    assert (
        "frames were sampled. The corresponding temporal positions of these frames are: 500s"
        in (prefix_of(view).parts[-1])
    )


def test_a_choice_among_four_is_kept_apart_and_filled_from_the_protocol():
    view = guided(UNDER, least_frames=4, gap_seconds=60)
    assert len(view.times) == 4
    assert 500 in view.times
    assert min(b - a for a, b in pairwise(view.times)) > 60


def test_a_rival_is_cropped_like_the_best():
    spans = [HEADING, NAME, NOTE, line("Harbour race", 100), line("Leo Wong", 100, 1)]
    question = 'When does the line "Ada Park", under "Harbour tour", first appear?'
    rival, best = guided(question, spans, least_frames=2).crops
    assert rival == best


def test_moving_text_is_cropped_only_where_its_box_holds():
    sign = [line("Harbour tour", 500, moving=True)]
    assert guided(UNDER, sign).times == (501,)
    assert guided(UNDER, sign, window=(503, 600)).crops == ((0, 0, *PIXELS.size),)
