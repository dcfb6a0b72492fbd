"""The tables of items other than questions: changing values, frames' text, and tasks' own."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.asking.request import Ask
from reeltext.files import content_key, read_cached, write_cached
from reeltext.ingest.timeline import engine_of
from reeltext.questions.dynamics import second_look
from reeltext.questions.dynamics.counters import Counter
from reeltext.questions.dynamics.dynamics import dynamics_references
from reeltext.questions.dynamics.values.references import followed_references
from reeltext.questions.inputs import reader_of
from reeltext.questions.transcriptions import (
    drafted_references,
    exact_references,
    timeline_references,
)
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import key_times, screens, truth_of
from reeltext.review.decisions import write_reviewed
from reeltext.study.folder import StudyFolder
from reeltext.study.records import DynamicsReference, FrameReference
from reeltext.study.tables import DYNAMICS_REFERENCES, FRAME_REFERENCES, QUESTIONS, ItemType
from reeltext.tasks.catalog import TASKS


def find_dynamics(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each clip over which an on-screen value changes."""
    found = []
    for screen in screens(study, domain):
        found += dynamics_of(study, screen)
    return write_reviewed(study, domain, DYNAMICS_REFERENCES, found)


def collect_frame_references(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each frame whose whole text is known. Imports spare a frame its draft."""
    times, imported = key_times(study, domain), imported_frames(study)
    found = []
    for screen in screens(study, domain):
        found += frame_references(study, screen, times[screen.video.video_id], imported, ask)
    return write_reviewed(study, domain, FRAME_REFERENCES, found)


def generate_items(study: StudyFolder, domain: str, item_type: ItemType[Any]) -> pl.DataFrame:
    """Write the items that the tasks of a type of their own generate."""
    tasks = [task for task in TASKS.values() if task.items is item_type]
    questions = defaultdict(list)
    for question in study.read(QUESTIONS, domain=domain):
        questions[question.video_id].append(question)
    found = (
        item
        for screen in screens(study, domain)
        for task in tasks
        for item in task.generate(screen, questions[screen.video.video_id], study.settings)
    )
    return write_reviewed(study, domain, item_type, found)


def dynamics_of(study: StudyFolder, screen: VideoText) -> list[DynamicsReference]:
    if study.settings.builder == 1:
        return dynamics_references(screen, study.settings, partial(_look_again, study, screen))
    return followed_references(screen, study.settings, reader_of(study, screen))


def imported_frames(study: StudyFolder) -> set[tuple[str, float]]:
    return {(each.video_id, each.time) for each in study.imported(FRAME_REFERENCES)}


def frame_references(
    study: StudyFolder,
    screen: VideoText,
    times: Sequence[float],
    imported: set[tuple[str, float]],
    ask: Ask,
) -> list[FrameReference]:
    settings, video = study.settings.frame_ocr, screen.video
    if truth := truth_of(study, video):
        exact = exact_references(video, truth, settings.frames_per_video)
        return [each for each in exact if (each.video_id, each.time) not in imported]
    unknown = [time for time in times if (video.video_id, time) not in imported]
    if study.settings.builder > 1 and not settings.drafter:
        return timeline_references(screen, unknown, settings.frames_per_video)
    return drafted_references(video, screen.file, unknown, settings, ask)


def _look_again(study: StudyFolder, screen: VideoText, counter: Counter) -> Counter:
    choice, stored = engine_of(study), TypeAdapter(Counter)
    key = content_key(
        second_look.VERSION, screen.video.key, choice.fingerprint(), stored.dump_python(counter)
    )
    entry = study.cache / "counters" / f"{key}.json"
    with suppress(ValidationError):
        return stored.validate_python(read_cached(entry))
    counter = second_look.look_again(counter, screen, choice.load())
    write_cached(entry, stored.dump_python(counter, mode="json"))
    return counter
