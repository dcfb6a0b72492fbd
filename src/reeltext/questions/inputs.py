"""Gathers what the builder needs of a video from its study."""

from collections.abc import Sequence

from reeltext.asking.request import Ask
from reeltext.ingest.timeline import engine_of
from reeltext.questions.context import Context
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import VideoText
from reeltext.retrieval.picture_encoder import PictureEncoder, SigLip
from reeltext.retrieval.picture_index import PictureIndex, index_pictures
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


def picture_encoder(study: StudyFolder) -> PictureEncoder | None:
    """The study's picture encoder, which is downloaded on first use; None if it is turned off."""
    if not (name := study.settings.questions.picture_encoder):
        return None
    folder = study.root / name
    return SigLip(str(folder) if folder.is_dir() else name, study.cache)


def pictures_of(
    study: StudyFolder, text: VideoText, encoder: PictureEncoder | None
) -> PictureIndex | None:
    """The video's picture index, built on first use; None without an encoder."""
    if not (encoder and text.samples):
        return None
    return index_pictures(text.file, text.samples, text.video.duration, encoder, study.cache)
