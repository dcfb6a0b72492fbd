"""What generators and verifiers are given of a video."""

from collections.abc import Sequence
from dataclasses import dataclass

from reeltext.asking.request import Ask
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.quota import question_quota
from reeltext.questions.video_text import VideoText
from reeltext.study.settings import Settings


@dataclass(frozen=True)
class Context:
    """One video's text and key frames, with the study's settings and models."""

    text: VideoText
    key_times: Sequence[float]
    settings: Settings
    ask: Ask
    reader: FrameReader | None = None
    """None for a rendered video's exact text, which needs no second reading."""

    @property
    def quota(self) -> int:
        """The most questions to write for this video."""
        return question_quota(self.text.video, self.settings.questions)
