"""What the builder is given of each video: a reader of its frames, and its picture index."""

from collections.abc import Sequence

from reeltext.asking.request import Ask
from reeltext.errors import DiskFull, ReeltextError
from reeltext.ingest.timeline import engine_of
from reeltext.progress import say
from reeltext.questions.context import Context
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import VideoText
from reeltext.retrieval.picture_encoder import PictureEncoder, SigLip
from reeltext.retrieval.picture_index import PictureIndex, index_pictures
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings


def wants_scenes(settings: Settings) -> bool:
    return settings.builder > 1 and settings.questions.scenes


def picture_encoder(study: StudyFolder) -> PictureEncoder | None:
    """None where scenes are off. Also where their models cannot be had, which is said."""
    wanted = study.settings.questions
    if not wants_scenes(study.settings):
        return None
    describer = study.registry.find(wanted.describer)
    folder = study.root / wanted.picture_encoder
    encoder = SigLip(str(folder) if folder.is_dir() else wanted.picture_encoder, study.cache)
    try:
        # Each downloads its weights, if need be.
        _keys = encoder.fingerprint, describer.fingerprint()
    except DiskFull:
        raise
    except ReeltextError as error:
        say(f"{error} Scene questions wait for it, unless `questions.scenes` is false.")
        return None
    return encoder


def pictures_of(
    study: StudyFolder, screen: VideoText, encoder: PictureEncoder | None
) -> PictureIndex | None:
    if not (encoder and screen.samples):
        return None
    return index_pictures(screen.file, screen.samples, screen.video.duration, encoder, study.cache)


def reader_of(study: StudyFolder, screen: VideoText) -> FrameReader | None:
    if screen.reader is None or study.settings.builder == 1:
        return None
    found = sorted({span.language for span in screen.spans if span.language})
    return FrameReader(screen.file, engine_of(study).adding(*found), study.cache)


def context_of(
    study: StudyFolder,
    screen: VideoText,
    key_times: Sequence[float],
    ask: Ask,
    encoder: PictureEncoder | None,
) -> Context:
    pictures = pictures_of(study, screen, encoder)
    return Context(screen, key_times, study.settings, ask, reader_of(study, screen), pictures)
