from itertools import pairwise

from reeltext.questions.funnel import MODEL_ERROR
from tests.support.screens import DOWN, Replying, line, screen_of, slides, written


def test_the_quota_is_spread_over_time():
    questions, _ = written(slides(200), per_video=7)
    times = [0, *(question.time for question in questions), 1000]
    assert len(questions) == 7
    assert max(later - earlier for earlier, later in pairwise(times)) <= 135


def test_an_id_survives_a_new_quota_and_a_shifted_reading():
    few, many = (written(slides(20, seconds=30), per_video=count)[0] for count in (3, 9))
    assert {question.id for question in few} < {question.id for question in many}
    one, other = (written(screen_of(line("Gate: B12", start, 20)))[0] for start in (10, 11))
    assert one[0].id == other[0].id


def test_the_blind_gate_replaces_what_is_answered_without_frames():
    ask = Replying(lambda request: '"5004".')
    questions, dropped = written(slides(9, seconds=30), ask, blind_gate="m", per_video=8)
    assert dropped["answered with no frames"] == 1
    assert len(questions) == 8
    assert ("5004",) not in {question.answers for question in questions}
    assert all(request.view.video is None for request in ask.requests)
    assert questions[0].made_by == ("rapidocr", "m")


def test_a_blind_gate_that_is_down_passes_nothing_and_is_not_asked_more():
    ask = Replying(lambda request: DOWN)
    questions, dropped = written(slides(50), ask, blind_gate="m", per_video=4)
    assert (questions, dropped[MODEL_ERROR], len(ask.requests)) == ([], 4, 4)
