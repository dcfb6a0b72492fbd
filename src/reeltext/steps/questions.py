"""The `key_frames`, `draft_questions` and `questions` tables, and their funnels."""

from collections.abc import Iterable, Iterator

import polars as pl

from reeltext.asking.request import Ask
from reeltext.questions.inputs import context_of
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.video_text import VideoText
from reeltext.questions.writing import write_questions
from reeltext.review.decisions import write_reviewed
from reeltext.steps import designing
from reeltext.steps.item_writing import Batch, ItemWriter, Written, is_settled, update_store
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore, Stored
from reeltext.study.records import FunnelCount, KeyFrame, Question, Video
from reeltext.study.tables import (
    DRAFT_QUESTIONS,
    FRAME_FUNNEL,
    KEY_FRAMES,
    QUESTION_FUNNEL,
    QUESTIONS,
    Row,
    Table,
)


def _write_key_frames(batch: Batch) -> Iterator[Written[KeyFrame]]:
    def write(text: VideoText) -> Written[KeyFrame]:
        times, funnel = choose_key_frames(text, batch.study.settings, batch.ask)
        frames = [KeyFrame(video_id=text.video.video_id, time=time) for time in times]
        return Written(text.video, frames, funnel)

    return batch.one_by_one(write)


def _write_questions(batch: Batch) -> Iterator[Written[Question]]:
    study = batch.study
    if study.settings.questions.designer:
        stored = {video: stored_key_times(study, video) for video in batch.videos}
        final = {video: times for video, (times, are_final) in stored.items() if are_final}
        return designing.write_questions(batch, final)

    def write(text: VideoText) -> Written[Question]:
        times, are_final = stored_key_times(study, text.video)
        questions, funnel = write_questions(context_of(study, text, times, batch.ask))
        return Written(text.video, questions, funnel, finished=are_final)

    return batch.one_by_one(write)


QUESTION_WRITER = ItemWriter(
    table=DRAFT_QUESTIONS,
    settings=("timeline", "questions"),
    write=_write_questions,
    models=lambda settings: (
        settings.questions.designer,
        settings.questions.checker,
        settings.questions.blind_gate,
    ),
)
KEY_FRAME_WRITER = ItemWriter(
    table=KEY_FRAMES,
    settings=(
        "timeline",
        "questions.filter",
        "questions.ocr_gate",
        "questions.per_minute",
        "questions.per_video",
    ),
    write=_write_key_frames,
    models=lambda settings: (settings.questions.filter,),
    serves=(QUESTION_WRITER,),
)


def stored_key_times(study: StudyFolder, video: Video) -> tuple[list[float], bool]:
    """The times of a video's key frames, and whether they are final."""
    times = [frame.time for frame in ItemStore(study, KEY_FRAMES).rows(video)]
    return times, is_settled(KEY_FRAME_WRITER, study, [video])


def select_key_frames(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each frame that questions may be written from."""
    stored = update_store(KEY_FRAME_WRITER, Batch.of_domain(study, domain, ask))
    return _write_tables(study, domain, stored.values(), KEY_FRAMES, FRAME_FUNNEL)


def draft_questions(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each generated question, as the item store holds it."""
    stored = update_store(QUESTION_WRITER, Batch.of_domain(study, domain, ask))
    return _write_tables(study, domain, stored.values(), DRAFT_QUESTIONS, QUESTION_FUNNEL)


def finish_questions(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each question of the benchmark: drafts and imports, as reviewed."""
    drafts = study.read(DRAFT_QUESTIONS, domain=domain)
    return write_reviewed(study, domain, QUESTIONS, drafts)


def _write_tables(
    study: StudyFolder,
    domain: str,
    stored: Iterable[Stored[Row]],
    table: Table[Row],
    funnel: Table[FunnelCount],
) -> pl.DataFrame:
    files = list(stored)
    study.write(funnel, (count for file in files for count in file.origin.funnel), domain=domain)
    return study.write(table, (row for file in files for row in file.rows), domain=domain)
