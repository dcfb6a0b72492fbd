"""Scores a file of anyone's predictions, with no study."""

from collections import defaultdict
from dataclasses import MISSING, dataclass, fields, replace
from pathlib import Path
from typing import Any, get_args

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.evaluation.scores import judged
from reeltext.evaluation.summary import Standing, summarise
from reeltext.metrics.reasoning import without_reasoning
from reeltext.models.protocol import Status
from reeltext.study.cells import BadCell, is_blank, parse_answers, parse_reply, parse_text
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.needle import NeedleCase, prediction_from
from reeltext.tasks.task import Case

_OTHER_NAMES = {"answers": ("answers", "answer")}
_REPLIES = {"prediction", "judge_reply"}


@dataclass(frozen=True)
class ScoredFile:
    rows: list[dict[str, Any]]
    """For each row of the file: what was read from it, and its scores."""
    standings: list[Standing]


def score_file(
    path: Path, task: AnyTask, judge: tuple[str, Ask] | None = None, *, replies: bool = False
) -> ScoredFile:
    """Rows without a `video_id` count as independent. One with the status `error` is unscored.

    With `replies`, a needle prediction also loses a final full stop, as a study's replies do.
    """
    needed = [field.name for field in fields(task.case_type) if field.default is MISSING]
    rows = read_rows(path, [_OTHER_NAMES.get(name, name) for name in needed])
    if not rows:
        raise ReeltextError(f"{path} has no rows. Give it the columns {', '.join(needed)}.")
    adapter = TypeAdapter(task.case_type)
    cases, places = [], []
    for number, row in enumerate(rows):
        try:
            places.append(_place(row, number))
            silent = {} if places[-1]["status"] in {"ok", "truncated"} else {"prediction": None}
            cases.append(adapter.validate_python(_case_fields(row, task, needed) | silent))
        except (BadCell, ValidationError) as error:
            cause = describe_invalid(error) if isinstance(error, ValidationError) else error
            raise ReeltextError(f"{path}, line {row.line}: {cause}") from error
    written = [case.prediction for case in cases]
    cases = [_read(case, replies) for case in cases]
    if judge:
        cases = judged(task, cases, judge[1], judge[0], written)
    models = [row.text("model") or path.stem for row in rows]
    results = _score_by_model(task, cases, [place["id"] for place in places], models)
    scored = [
        task.score_row(
            **place,
            **vars(case),
            **({} if place["status"] in {None, "error"} else vars(result)),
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
    shown = [name for name in vars(results[0]) if not name.startswith("chance_")]
    read = [name for name in ("video_id", *vars(cases[0])) if name in rows[0].cells]
    return ScoredFile(table.select(*read, *shown).to_dicts(), standings)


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


def _read(case: Case, replies: bool) -> Case:
    if not case.prediction:
        return case
    if replies and isinstance(case, NeedleCase):
        return replace(case, prediction=prediction_from(case.prediction, case.answers))
    return replace(case, prediction=without_reasoning(case.prediction, case.references))


def _case_fields(row: SheetRow, task: AnyTask, needed: list[str]) -> dict[str, object]:
    return {
        field.name: _cell(row, field.name)
        for field in fields(task.case_type)
        if field.name in row.cells and (field.name in needed or not is_blank(row.cells[field.name]))
    }


def _cell(row: SheetRow, column: str) -> object:
    if column in {"answers", "values"}:
        return row.parse(column, parse_answers)
    if column in {"target", "duration"}:
        return row.time(column)
    if column == "prediction" and row.cells[column] is None:
        return None
    return row.parse(column, parse_reply if column in _REPLIES else parse_text)


def _status(row: SheetRow) -> str | None:
    """None for a request that was never asked: a row with null for both status and prediction."""
    if row.cells.get("status", "") is None and row.cells.get("prediction") is None:
        return None
    if (status := row.text("status").lower() or "ok") not in get_args(Status):
        raise BadCell(f"status: {status[:40]!r} is unknown. Write {', '.join(get_args(Status))}")
    return status


def _place(row: SheetRow, number: int) -> dict[str, Any]:
    """Which item a row is, and which video. Only rows at several window lengths share an item."""
    video, minutes = row.text("video_id"), row.time("window_minutes")
    named = minutes is not None and row.text("id")
    return {
        "id": f"{video}/{named}" if named else str(number),
        "video_id": video,
        "source_hash": row.text("source_hash") or video or f"row {number}",
        "window_minutes": None if minutes is None else round(minutes),
        "subdomain": row.text("subdomain") or None,
        "status": _status(row),
    }
