import pytest

from reeltext.study.settings import Settings
from reeltext.tasks.built_in.grounding import Grounding, GroundingCase
from tests.support.items import PIXELS, a_question, a_video


def score(reply, target, duration=2306):
    return Grounding().score(GroundingCase(prediction=reply, target=target, duration=duration), [])


def test_tolerances_are_inclusive():
    result = score("130.3 s", 100.3)
    assert (result.hit_5, result.hit_30, result.hit_60, result.hit_120) == (0, 1, 1, 1)


def test_an_unparsed_reply_is_a_miss():
    result = score("No idea", 0)
    assert (result.seconds, result.hit_120) == (None, 0)


def test_chance_is_a_uniform_guess_within_the_video():
    assert score("", 1000).chance_hit_30 == pytest.approx(60 / 2306)
    assert score("", 10).chance_hit_30 == pytest.approx(40 / 2306)
    assert score("", 10, duration=20).chance_hit_30 == 1


def test_frames_are_uniform_and_the_target_is_the_first_appearance():
    question, video = a_question(grounding_question="When?", start=41.0, time=44.0), a_video(120)
    (planned,) = Grounding().plan(question, video, PIXELS, Settings(grounding={"frames": 4}))
    assert planned.request.view.times == (0, 30, 60, 90)
    assert Grounding().case(question, video, "").target == 41


def test_a_question_without_a_twin_is_not_asked():
    assert Grounding().plan(a_question(), a_video(120), PIXELS, Settings()) == []
