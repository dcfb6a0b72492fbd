"""Loads the text of a domain's videos from a study's tables."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import polars as pl

from reeltext.questions.video_text import VideoText
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.tables import FRAMES, TEXT_SPANS, Row, Table
from reeltext.text.span import Sample, Span
from reeltext.video.render import Truth, load_truth


def built_videos(study: StudyFolder, domain: str) -> list[Video]:
    """The domain's videos that are read, and get generated items."""
    return [video for video in study.usable_videos(domain=domain).values() if video.build]


def video_texts(study: StudyFolder, domain: str) -> Iterator[VideoText]:
    """Each video's text, one at a time: spans take far more memory as objects than as a table."""
    return map(text_loader(study, domain), built_videos(study, domain))


def text_loader(study: StudyFolder, domain: str) -> Callable[[Video], VideoText]:
    """A function that gives the text of any of the domain's videos, from its tables."""

    @cache
    def by_video(table: Table[Row]) -> dict[tuple[object, ...], pl.DataFrame]:
        return study.frame(table, domain=domain).partition_by("video_id", as_dict=True)

    def rows(table: Table[Row], video: Video) -> list[Row]:
        frame = by_video(table).get((video.video_id,))
        return [] if frame is None else table.rows(frame)

    return lambda video: video_text(study, video, rows(FRAMES, video), rows(TEXT_SPANS, video))


def video_text(
    study: StudyFolder, video: Video, samples: Sequence[Sample], spans: Sequence[Span]
) -> VideoText:
    """A video's `VideoText`, from its timeline."""
    return VideoText(video, study.file_of(video), samples, spans, reader_name(study, video))


def reader_name(study: StudyFolder, video: Video) -> str | None:
    """The OCR engine that reads a video; None where its exact text is known."""
    timeline = study.settings.timeline
    return None if timeline.exact and truth_of(study, video) else timeline.engine


def truth_of(study: StudyFolder, video: Video) -> Truth | None:
    """A rendered video's true text. A cut has none, since its times are not its source's."""
    is_whole = video.start is None and video.end is None
    return load_truth(study.file_of(video).path, video.source_hash) if is_whole else None
