"""How many questions a video should get."""

import math

from reeltext.study.records import Video
from reeltext.study.sections.building import QuestionSettings

MIN_QUESTIONS = 6
"""The quota of a short clip, which often shows much more text a minute than a long video."""


def question_quota(video: Video, settings: QuestionSettings) -> int:
    """The most questions to write for a video, and also the most dynamics references."""
    by_length = max(MIN_QUESTIONS, math.ceil(settings.per_minute * video.duration / 60))
    return min(by_length, settings.per_video or by_length)
