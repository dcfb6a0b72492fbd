"""Gathers what the builder needs of a video from its study."""

from collections.abc import Sequence

from reeltext.asking.request import Ask
from reeltext.ingest.timeline import engine_of
from reeltext.questions.context import Context
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import VideoText
from reeltext.study.folder import StudyFolder


def context_of(
    study: StudyFolder, text: VideoText, key_times: Sequence[float], ask: Ask
) -> Context:
    """Everything that `write_questions` needs for one video."""
    return Context(text, key_times, study.settings, ask, reader_of(study, text))


def reader_of(study: StudyFolder, text: VideoText) -> FrameReader | None:
    """A reader of the video's frames, in the scripts that it has; None if its text is exact."""
    if text.reader is None:
        return None
    languages = sorted({span.language for span in text.spans if span.language})
    return FrameReader(text.file, engine_of(study).adding(*languages), study.cache)
