from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from reeltext.evaluation.long_videos import LongVideo, group_clips
from reeltext.questions.joined import Clip, unique_wording
from reeltext.study.records import Question, Video
from reeltext.video.joined import JoinedVideo
from tests.support.groups import GreyVideo
from tests.support.scenes import pictures_of
from tests.support.screens import filmed, line


@given(st.lists(st.integers(1, 400), max_size=30), st.integers(30, 300), st.integers(0, 9))
def test_groups_hold_each_short_clip_once_and_are_long_enough(lengths, seconds, seed):
    clips = [
        Video(video_id=str(n), source="", status="ok", key=str(n), duration=length)
        for n, length in enumerate(lengths)
    ]
    short, groups = (
        [clip for clip in clips if clip.duration < seconds],
        group_clips(clips, seconds, seed),
    )
    assert groups == group_clips(clips[::-1], seconds, seed)
    joined = [clip for group in groups for clip in group]
    assert sorted(joined, key=clips.index) == (short if len(short) > 1 else [])
    assert len(groups) <= 1 or all(sum(c.duration for c in group) >= seconds for group in groups)


def test_every_time_of_a_question_moves_with_its_clip():
    clips = [Video(video_id=name, source="", status="ok", duration=9.5) for name in "uv"]
    long = LongVideo(clips, JoinedVideo(((GreyVideo(), 0.0, 10.0),) * 2))
    question = Question(
        id="q", video_id="v", generator="designer", question="?", answers=("a",),
        time=1, start=0, end=2, second_time=5, rivals=(3, 7),
    )  # fmt: skip
    moved = replace(question, time=11, start=10, end=12, second_time=15, rivals=(13, 17))
    assert long.place_question(question) == moved


def clip(place, text):
    screen = filmed(line(text, 0, 60, x=1150, y=20))
    return Clip(screen, pictures_of(screen, {0: place}))


def test_a_question_names_its_clip_or_is_left_out():
    own, alike, other = clip("meadow", "KTV"), clip("meadow", "WXB"), clip("desert", "WXB")
    question = Question(
        id="q", video_id="v", generator="role", question="What is the logo?", answers=("KTV",),
        time=3, grounding_question="When?", kind="role", role="watermark", scene="a meadow",
    )  # fmt: skip
    named = unique_wording(question, own, [other])
    assert named.question == "In the clip that shows a meadow: What is the logo?"
    assert named.grounding_question == "In the clip that shows a meadow: When?"
    assert unique_wording(question, own, [other, alike]) is None
    assert unique_wording(replace(question, scene=None), own, [other]) is None


def test_an_imported_question_is_kept_only_if_what_it_quotes_is_in_no_other_clip():
    def kept(wording):
        question = Question(
            id="q", video_id="v", generator="import", question=wording, answers=("a",)
        )
        return unique_wording(question, clip("meadow", "KTV"), [clip("desert", "WXB")]) == question

    assert kept('What is under "KTV"?')
    assert not kept('What is under "WXB"?')
    assert not kept("What is the score?")
