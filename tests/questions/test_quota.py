import pytest

from reeltext.questions.quota import question_quota
from reeltext.study.sections.building import QuestionSettings
from tests.support.screens import screen_of


@pytest.mark.parametrize(
    ("seconds", "settings", "quota"),
    [(20, {}, 6), (1800, {}, 60), (1800, {"per_video": 9}, 9), (1800, {"per_minute": 0.5}, 15)],
)
def test_the_quota_follows_a_videos_length_up_to_the_limit(seconds, settings, quota):
    assert question_quota(screen_of(seconds=seconds).video, QuestionSettings(**settings)) == quota
