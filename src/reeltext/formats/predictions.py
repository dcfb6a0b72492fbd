"""Scores a file of anyone's predictions, with no study."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.evaluation.results.leaderboard import by_tag
from reeltext.evaluation.results.summary import Standing, by_dataset, summarise
from reeltext.evaluation.scores import judged
from reeltext.formats import columns, importers
from reeltext.formats.options import OPTIONS_COLUMN, options_in
from reeltext.formats.reading import VIDEO_COLUMN, Reading
from reeltext.metrics.reasoning import without_reasoning
from reeltext.models.protocol import UNANSWERED, Status
from reeltext.progress import say
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import (
    BadCell,
    is_blank,
    parse_answers,
    parse_reply,
    parse_text,
)
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.task import Case
from reeltext.text.likeness import letters

_OTHER_NAMES = {
    names[0]: names
    for names in (
        ("prediction", "pred", "response", "reply"),
        ("video_id", *(name for name in VIDEO_COLUMN if name not in {"video_id", "source"})),
        columns.ANSWERS_COLUMN,
        columns.ID_COLUMN,
        columns.REFERENCE_COLUMN,
        columns.TAGS_COLUMN,
        OPTIONS_COLUMN,
    )
}
_REPLIES = {"prediction", "judge_reply"}
_SAVED_NUMBER = re.compile(r"\d+(?:[.,]\d+)?[Ee][+-]\d\d?|\d+,(?:\d\d?|\d{4,})")
"""As a spreadsheet saves a number, and no model writes one."""


@dataclass(frozen=True)
class ScoredFile:
    """A file of predictions, scored row by row and summed up."""

    rows: list[dict[str, Any]]
    """For each row of the file: what was read from it, and its scores."""
    standings: list[Standing]


def score_file(path: Path, task: AnyTask, judge: tuple[str, Ask] | None = None) -> ScoredFile:
    """Score each row as a study scores a reply. One with the status `error` is unscored.

    Rows that name no video may all be of one, so they count as one in intervals.
    """
    rows = _rows(path, task)
    adapter = TypeAdapter(task.case_type)
    cases, places = [], []
    for number, row in enumerate(rows):
        try:
            places.append(_place(row, number))
            silent = {} if places[-1]["status"] in {"ok", "truncated"} else {"prediction": None}
            cases.append(adapter.validate_python(_case_fields(row, task) | silent))
        except (BadCell, ValidationError) as error:
            cause = describe_invalid(error) if isinstance(error, ValidationError) else error
            raise ReeltextError(f"{path}, line {row.line}: {cause}") from error
    cases = [_read(task, case) for case in cases]
    if judge:
        cases = judged(task, cases, judge[1], judge[0])
    models = [row.text("model") or path.stem for row in rows]
    results = _score_by_model(task, cases, [place["id"] for place in places], models)
    scored = [
        task.score_row(
            **place,
            **vars(case),
            **({} if place["status"] in {None, *UNANSWERED} else vars(result)),
            judge=judge[0] if judge else None,
        )
        for place, case, result in zip(places, cases, results, strict=True)
    ]
    table = task.scores.frame(scored).with_columns(
        domain=pl.Series([row.text("domain") or None for row in rows], dtype=pl.String),
        model=pl.Series(models),
    )
    standings = [
        standing
        for (model,), part in table.group_by("model", maintain_order=True)
        for standing in summarise(task, str(model), part)
    ]
    standings += [row for part in by_dataset(table) for row in by_tag(task, *part)]
    shown = [name for name in vars(results[0]) if not name.startswith("chance_")]
    read = [name for name in ("video_id", *vars(cases[0])) if name in rows[0].cells]
    return ScoredFile(table.select(*read, *shown).to_dicts(), standings)


def _rows(path: Path, task: AnyTask) -> Sequence[SheetRow]:
    """The rows of a file of predictions. It tells the user of any that it leaves out."""
    # Options may have a column each.
    needed = [
        f.name for f in fields(task.case_type) if f.default is MISSING and f.name != "options"
    ]
    optional = [_OTHER_NAMES[name] for name in ("video_id", "id", "tags", "options")]
    found = read_rows(path, [_OTHER_NAMES.get(name, name) for name in needed], optional)
    if not found:
        raise ReeltextError(f"{path} has no rows. Give it the columns {', '.join(needed)}.")
    reading = Reading()
    rows = columns.without_totals(found, reading.notes)
    known = {*task.scores.schema, *task.scores.partitioned_by, *columns.further_columns(rows)}
    reading.note_unused(rows, known)
    for note in reading.notes:
        say(note)
    return rows


def _score_by_model(
    task: AnyTask, cases: list[Any], ids: list[str], models: list[str]
) -> list[Any]:
    """Apart, or another model's row for the same item would be a guess that cannot miss."""
    rows_of = defaultdict(list)
    for number, model in enumerate(models):
        rows_of[model].append(number)
    results: dict[int, Any] = {}
    for numbers in rows_of.values():
        scored = task.score_all([cases[n] for n in numbers], [ids[n] for n in numbers])
        results |= zip(numbers, scored, strict=True)
    return [results[number] for number in range(len(cases))]


def _read(task: AnyTask, case: Case) -> Case:
    if not case.prediction:
        return case
    case = replace(case, prediction=without_reasoning(case.prediction, case.references))
    trimmed: Case = task.as_replied(case)
    return trimmed


def _case_fields(row: SheetRow, task: AnyTask) -> dict[str, object]:
    return {
        field.name: _cell(row, field.name, task)
        for field in fields(task.case_type)
        if field.default is MISSING or not is_blank(row.cells.get(field.name))
    }


def _cell(row: SheetRow, name: str, task: AnyTask) -> object:
    match name:
        case "answers":
            has_options = "options" in task.scores.schema
            return columns.answers_of(row, options_in(row) if has_options else ())
        case "options":
            return options_in(row)
        case "values":
            return row.parse(name, columns.parse_values)
        case "dataset":
            return _dataset(row.text(name))
        case "prediction" if row.cells.get(name) is None:
            return None
        case "prediction" if task.asks_for_time and _is_saved_number(row.cells[name]):
            return f"{row.time(name):f}".rstrip("0").rstrip(".")
    if task.scores.schema[name] == pl.Float64:
        return row.time(name)
    if task.scores.schema[name] == pl.List:
        return row.parse(name, parse_answers)
    return row.parse(name, parse_reply if name in _REPLIES else parse_text)


def _is_saved_number(cell: object) -> bool:
    return _SAVED_NUMBER.fullmatch(str(cell).strip()) is not None


@cache
def _dataset(written: str) -> str:
    """A public set's name in its usual spelling: `m4-vitevqa` for `M4-ViteVQA` or `m4_vitevqa`."""
    if name := {letters(name): name for name in importers.built_in()}.get(letters(written)):
        return name
    say(f"No rules are known for the dataset {written[:60]!r}, so reeltext's own apply.")
    return written


def _status(row: SheetRow) -> str | None:
    """A row's status; None if it was never asked, and so has a null status and prediction."""
    if row.cells.get("status", "") is None and row.cells.get("prediction") is None:
        return None
    if (status := row.text("status").lower() or "ok") not in get_args(Status):
        raise BadCell(f"status: {status[:40]!r} is unknown. Write {', '.join(get_args(Status))}")
    return status


def _place(row: SheetRow, number: int) -> dict[str, Any]:
    """Which item a row is, and which video. Only window lengths and replicates share an item."""
    video, minutes = row.text("video_id"), row.time("window_minutes")
    replicate = row.time("replicate")
    named = (minutes is not None or replicate is not None) and row.text("id")
    if replicate and not named:
        raise BadCell("replicate: it needs an `id` column, which says what is repeated")
    return {
        "id": f"{video}/{named}" if named else str(number),
        "video_id": video,
        "source_hash": row.text("source_hash") or video,
        "window_minutes": None if minutes is None else round(minutes),
        "replicate": round(replicate or 0),
        "subdomain": row.text("subdomain") or None,
        "status": _status(row),
        "tags": columns.tags_in(row),
    }
