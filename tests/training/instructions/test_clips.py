from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.training.instructions.clips import Clip, random_clips
from tests.support.items import a_video


@given(st.floats(60, 10_000), st.integers(0, 99))
def test_clips_last_one_to_five_minutes_and_leave_under_a_minute(duration, seed):
    clips = random_clips(a_video(duration), Settings(seed=seed))
    assert all(60 <= clip.end - clip.start <= 300 for clip in clips)
    assert all(one.end == later.start for one, later in pairwise(clips))
    assert clips[0].start == 0
    assert 0 <= duration - clips[-1].end < 60


def test_a_short_video_is_one_clip():
    assert random_clips(a_video(12.5), Settings()) == [Clip(0, 12.5)]


def test_the_seed_decides():
    draws = [random_clips(a_video(3000), Settings(seed=seed)) for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_lengths_in_the_wrong_order_are_refused():
    with pytest.raises(ValueError, match="shortest length first"):
        InstructionSettings(clip_seconds=(300, 60))
