"""The tables of changing values and of frames' text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from reeltext.asking.request import Ask
from reeltext.questions.dynamics.references import dynamics_references
from reeltext.questions.inputs import reader_of
from reeltext.questions.transcriptions import (
    drafted_references,
    exact_references,
    timeline_references,
)
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import truth_of
from reeltext.review.decisions import write_reviewed
from reeltext.steps import designing
from reeltext.steps.item_writing import Batch, ItemWriter, Written, update_store
from reeltext.steps.questions import stored_key_times
from reeltext.study.folder import StudyFolder
from reeltext.study.records import DynamicsReference, FrameReference
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES


def _write_dynamics(batch: Batch) -> Iterator[Written[DynamicsReference]]:
    if batch.study.settings.questions.designer:
        return designing.write_dynamics(batch)
    return batch.one_by_one(lambda text: Written(text.video, dynamics_of(batch.study, text)))


def _write_frame_references(batch: Batch) -> Iterator[Written[FrameReference]]:
    imported = _imported_frames(batch.study)

    def write(text: VideoText) -> Written[FrameReference]:
        times, are_final = stored_key_times(batch.study, text.video)
        references = frame_references(batch.study, text, times, imported, batch.ask)
        return Written(text.video, references, finished=are_final)

    return batch.one_by_one(write)


DYNAMICS_WRITER = ItemWriter(
    table=DYNAMICS_REFERENCES,
    settings=(
        "timeline",
        "questions.designer",
        "questions.language",
        "questions.per_minute",
        "questions.per_video",
        "dynamics.max_seconds",
    ),
    write=_write_dynamics,
    models=lambda settings: (settings.questions.designer,),
)
FRAME_REFERENCE_WRITER = ItemWriter(
    table=FRAME_REFERENCES,
    settings=(
        "timeline",
        "questions.filter",
        "questions.ocr_gate",
        "frame_ocr.drafter",
        "frame_ocr.frames_per_video",
    ),
    write=_write_frame_references,
    models=lambda settings: (settings.frame_ocr.drafter,),
)


def find_dynamics(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each clip over which an on-screen value changes."""
    stored = update_store(DYNAMICS_WRITER, Batch.of_domain(study, domain, ask))
    found = (row for file in stored.values() for row in file.rows)
    return write_reviewed(study, domain, DYNAMICS_REFERENCES, found)


def collect_frame_references(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each frame whose whole text is known. An import replaces its frame's."""
    batch, imported = Batch.of_domain(study, domain, ask), _imported_frames(study)
    stored = update_store(FRAME_REFERENCE_WRITER, batch)
    found = (
        # A draft's category is its video's subdomain, which the manifest may since have changed.
        row if row.generator == "exact" else replace(row, category=video.subdomain)
        for video in batch.videos
        for row in stored[video.video_id].rows
        if (row.video_id, row.time) not in imported
    )
    return write_reviewed(study, domain, FRAME_REFERENCES, found)


def dynamics_of(study: StudyFolder, text: VideoText) -> list[DynamicsReference]:
    return dynamics_references(text, study.settings, reader_of(study, text))


def _imported_frames(study: StudyFolder) -> set[tuple[str, float]]:
    return {(each.video_id, each.time) for each in study.imported(FRAME_REFERENCES)}


def frame_references(
    study: StudyFolder,
    text: VideoText,
    times: Sequence[float],
    imported: set[tuple[str, float]],
    ask: Ask,
) -> list[FrameReference]:
    settings, video = study.settings.frame_ocr, text.video
    if truth := truth_of(study, video):
        return exact_references(video, truth, settings.frames_per_video)
    unknown = [time for time in times if (video.video_id, time) not in imported]
    if not settings.drafter:
        return timeline_references(text, unknown, settings.frames_per_video)
    return drafted_references(video, text.file, unknown, settings, ask)
