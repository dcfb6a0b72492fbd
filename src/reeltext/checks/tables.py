"""Checks on a study's tables, as plain functions. Each returns what it finds wrong."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from reeltext.evaluation.results.quality import reasons_for_none
from reeltext.questions.verifiers import gates
from reeltext.steps.inventory import TABLES
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS, VIDEOS, Table
from reeltext.training.instructions.example import INSTRUCTION_SET
from reeltext.training.instructions.leaks import find_leaks, split_overlaps


def all_readable(study: StudyFolder, domain: str) -> list[str]:
    """Every video could be fetched and read whole."""
    videos = study.read(VIDEOS, domain=domain)
    return [f"{v.source}: {v.cause}" for v in videos if v.status not in {"ok", "duplicate"}]


def evidence_inside_video(study: StudyFolder, domain: str) -> list[str]:
    """Every question's evidence lies within its video."""
    videos = study.usable_videos(domain=domain)
    return [
        question.id
        for question in study.read(QUESTIONS, domain=domain)
        if not (video := videos.get(question.video_id))
        or not gates.evidence_inside(question, video.duration)
    ]


def answer_not_in_question(study: StudyFolder, domain: str) -> list[str]:
    """No question gives its answer away."""
    questions = study.read(QUESTIONS, domain=domain)
    return [row.id for row in questions if gates.answer_in_question(row.question, row.answers)]


def every_video_has_questions(study: StudyFolder, domain: str) -> list[str]:
    """Every video that was read gave a question."""
    counts = dict.fromkeys(study.column(QUESTIONS, "video_id", domain=domain), 1)
    bare = reasons_for_none(study, domain, counts)
    return [f"{video.video_id} has no question: {why}." for video, why in bare]


def no_train_test_overlap(study: StudyFolder) -> list[str]:
    """No video is in both training and test: not the same file, source or footage."""
    return sorted({*split_overlaps(study), *find_leaks(study, study.read(INSTRUCTION_SET))})


def schemas_hold(study: StudyFolder) -> list[str]:
    """Every table opens, and has its declared columns and types."""
    return [problem for table in TABLES.values() for problem in _schema_problems(study, table)]


def _schema_problems(study: StudyFolder, table: Table[Any]) -> Iterator[str]:
    for file in sorted(study.root.glob(str(study.table_file(table).relative_to(study.root)))):
        name = file.relative_to(study.root)
        try:
            stored = table.with_defaults(pl.read_parquet(file, glob=False, n_rows=0)).schema
        except (OSError, pl.exceptions.PolarsError):
            yield f"{name} is damaged"
            continue
        for column, kind in table.schema.items():
            if stored.get(column) != kind:
                yield f"{name}: {column} is {stored.get(column, 'missing')}, not {kind}"
