"""The items that tasks generate for themselves, such as multiple-choice questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from reeltext.asking.request import Ask
from reeltext.files import content_key
from reeltext.questions.video_text import VideoText
from reeltext.review.decisions import write_reviewed
from reeltext.steps.item_writing import Batch, ItemWriter, Written, update_store
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore, Stored
from reeltext.study.records import Item, Question
from reeltext.study.tables import ITEM_TABLES, QUESTIONS, ItemType
from reeltext.tasks.catalog import ITEM_TYPES, TASKS, AnyTask


def generate_items(
    item_type: ItemType[Any], study: StudyFolder, domain: str, ask: Ask
) -> pl.DataFrame:
    """Write the table of one such type: its stored and imported items, as reviewed."""
    batch, questions = Batch.of_domain(study, domain, ask), _questions(study, domain)
    stored = update_store(OWN_ITEM_WRITERS[item_type.name], batch)
    for video in batch.videos:
        old, asked = stored[video.video_id], questions[video.video_id]
        if old.origin.questions != _contents(asked):
            new = _following_questions(study, item_type, old, batch.text_of(video), asked)
            ItemStore(study, item_type).write(video, new)
            stored[video.video_id] = new
    items = (item for file in stored.values() for item in file.rows)
    return write_reviewed(study, domain, item_type, items)


def _write(item_type: ItemType[Any], batch: Batch) -> Iterator[Written[Item]]:
    questions = _questions(batch.study, batch.domain)

    def write(text: VideoText) -> Written[Item]:
        asked = questions[text.video.video_id]
        items = _generate(batch.study, item_type, text, asked)
        return Written(text.video, items, questions=_contents(asked))

    return batch.one_by_one(write)


def _following_questions(
    study: StudyFolder,
    item_type: ItemType[Any],
    old: Stored[Item],
    text: VideoText,
    questions: Sequence[Question],
) -> Stored[Item]:
    """A video's items once its questions have been reviewed, imported or completed.

    An item whose id holds a question's id changes only with that question. Any other changes only
    if the task makes use of the questions at all.
    """
    before, now = old.origin.questions, _contents(questions)

    def source(item: Item) -> str | None:
        return max((name for name in before | now if name in item.id), key=len, default=None)

    fresh = _generate(study, item_type, text, questions)
    unnamed = [item for item in fresh if source(item) is None]
    ignores_questions = unnamed == _generate(study, item_type, text, ())

    def stays(item: Item) -> bool:
        name = source(item)
        return ignores_questions if name is None else before.get(name) == now.get(name)

    items = [*filter(stays, old.rows), *(item for item in fresh if not stays(item))]
    places = {item.id: place for place, item in enumerate(fresh)}
    items.sort(key=lambda item: places.get(item.id, len(places)))
    return Stored(items, replace(old.origin, questions=now))


def _generate(
    study: StudyFolder, item_type: ItemType[Any], text: VideoText, questions: Sequence[Question]
) -> list[Item]:
    tasks = _tasks_of(item_type)
    return [item for task in tasks for item in task.generate(text, questions, study.settings)]


def _questions(study: StudyFolder, domain: str) -> dict[str, list[Question]]:
    by_video = defaultdict(list)
    for question in study.read(QUESTIONS, domain=domain):
        by_video[question.video_id].append(question)
    return by_video


def _contents(questions: Sequence[Question]) -> dict[str, str]:
    """A hash of what each question says. These hashes are stored, so the recipe must not change."""
    return {q.id: content_key(q.question, q.answers, q.time, q.start, q.tags) for q in questions}


def _tasks_of(item_type: ItemType[Any]) -> list[AnyTask]:
    return [task for task in TASKS.values() if task.items is item_type]


OWN_ITEM_WRITERS: dict[str, ItemWriter[Any]] = {
    item_type.name: ItemWriter(
        table=item_type,
        settings=("timeline", "seed", *(f"tasks.{task.name}" for task in _tasks_of(item_type))),
        write=partial(_write, item_type),
    )
    for item_type in ITEM_TYPES.values()
    if item_type not in ITEM_TABLES
}
