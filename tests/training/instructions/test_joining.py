from hypothesis import given
from hypothesis import strategies as st

from reeltext.study.settings import Settings
from reeltext.training.instructions.clips import Clip
from reeltext.training.instructions.joining import deal, joined_examples, pieces_of, shifted
from reeltext.video.file import VideoFile
from tests.support.items import a_question, a_video
from tests.support.screens import line


def pieces(name, *questions, domain="news", seconds=30, spans=()):
    video, file = a_video(seconds, video_id=name, key=name), VideoFile(name, name, (64, 64))
    return list(pieces_of(domain, video, file, questions or [a_question()], spans))


def taught(*groups):
    examples = joined_examples([piece for group in groups for piece in group], Settings())
    return sorted(reply for example in examples for reply in example.replies)


@given(st.integers(1, 40), st.integers(0, 9))
def test_every_clip_is_dealt_once_into_groups_of_six(count, seed):
    groups = deal([piece for n in range(count) for piece in pieces(f"v{n}")], seed)
    assert len({piece.video.key for group in groups for piece in group}) == count
    assert sum(map(len, groups)) == count
    assert all(len(group) == 6 for group in groups[:-1])


def test_a_joined_video_has_six_scenarios_where_there_are_six():
    found = [piece for n in range(18) for piece in pieces(f"v{n}", domain=f"d{n % 6}")]
    assert [len({piece.scenario for piece in group}) for group in deal(found, 0)] == [6, 6, 6]


def test_a_long_video_gives_the_half_minutes_that_hold_evidence():
    found = pieces("v", a_question(time=35.0), a_question(time=124.0), seconds=125)
    assert [piece.clip for piece in found] == [Clip(30, 60), Clip(90, 125)]


def test_a_question_with_no_time_keeps_its_video_whole():
    (piece,) = pieces("v", a_question(time=None), seconds=125)
    assert piece.clip == Clip(0, 125)


def test_times_move_with_their_clip_and_stay_inside_it():
    moved = shifted(a_question(time=35.0, start=25.0, end=40.0), Clip(30, 60), begins=100)
    assert (moved.start, moved.time, moved.end) == (100, 105, 110)


def test_one_question_with_two_answers_is_left_out():
    rival, own = a_question(answers=("C3",)), a_question(question="Which city?", answers=("Oslo",))
    assert taught(pieces("a"), pieces("b", rival, own)) == ["Oslo"]


def test_a_question_whose_quote_is_in_another_clip_is_left_out():
    quoting = pieces("a", a_question(question='What is next to "Gate"?', answers=("C3",)))
    assert taught(quoting, pieces("b", spans=[line("Dock B12", 0, 9)])) == ["B12", "C3"]
    assert taught(quoting, pieces("b", spans=[line("GATE B12", 0, 9)])) == ["B12"]
