"""Lays the long-form leaderboard out as tables, for the terminal and for the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import inf
from typing import Any

from reeltext.evaluation.summary import OVERALL, RANKED, Standing
from reeltext.study.experiments import Ablation
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.task import Metric

GROUPS = ("protocol", "guided", "reference")
"""Rows are ranked within the first two, and never across them."""


@dataclass(frozen=True)
class Line:
    model: str
    cells: list[Standing | None]

    @property
    def lead(self) -> Standing:
        return next(cell for cell in self.cells if cell)

    @property
    def remarks(self) -> list[str]:
        """What a reader must know before trusting this line."""
        lead, cells = self.lead, [cell for cell in self.cells if cell]
        counts = {
            "unparsed": lead.n_unparsed,
            "refused": lead.n_refused,
            "truncated": lead.n_truncated,
            "overflowed": lead.n_overflow,
        }
        remarks = [f"{count} {name}" for name, count in counts.items() if count]
        for cell in cells:
            scope = f"{cell.metric}: " if cell.judge else ""
            if cell.coverage < 1:
                remarks.append(f"{scope}{int(cell.coverage * 100)}% scored")
            if cell.judge:
                remarks.append(f"judged by {cell.judge}")
            remarks += cell.notes
        return list(dict.fromkeys(remarks))


@dataclass(frozen=True)
class Grid:
    columns: list[Any]
    lines: list[Line]

    @property
    def groups(self) -> dict[str, list[Line]]:
        return {name: list(own) for name, own in groupby(self.lines, lambda x: group_of(x.lead))}

    @property
    def shared_remarks(self) -> list[str]:
        """Those that hold for each of several lines, and need saying only once."""
        first, *others = (line.remarks for line in self.lines)
        return [remark for remark in first if others and all(remark in own for own in others)]

    @property
    def chances(self) -> list[Standing]:
        """For each column, the cell with the most items, whose chance level stands for all."""
        columns = zip(*(line.cells for line in self.lines), strict=True)
        return [max(filter(None, cells), key=lambda cell: cell.n) for cells in columns]


@dataclass(frozen=True)
class Board:
    """One task on one dataset."""

    task: AnyTask
    dataset: str | None
    standings: Sequence[Standing]

    @property
    def title(self) -> str:
        return f"{self.task.name} on {self.dataset}" if self.dataset else self.task.name

    @property
    def metrics(self) -> list[Metric]:
        """Those that have values, the headline first. The first orders the board."""
        present = {row.metric for row in self.standings}
        listed = [metric for metric in self.task.metrics if metric.name in present]
        return sorted(listed, key=lambda metric: metric != self.headline)

    @property
    def warning(self) -> str:
        """Empty unless the board has no headline, and so ranks nobody."""
        if self.headline:
            return ""
        remedy = " Longer videos would tell more: see `join.minutes`." * (
            self.task.items is QUESTIONS
        )
        return f"Not ranked: a guess earns over half marks on every metric.{remedy}"

    @cached_property
    def headline(self) -> Metric | None:
        """The first metric on which a guess earns at most half marks. Short clips may have none."""
        overall = sorted((row for row in self.standings if row.overall), key=lambda row: row.n)
        chances = {row.metric: row.chance or 0.0 for row in overall}
        telling = (
            metric
            for metric in self.task.metrics
            if metric.name in chances
            and (metric.sign < 0 or chances[metric.name] <= (metric.top or inf) / 2)
        )
        return next(telling, None)

    @property
    def models(self) -> list[str]:
        """By group, and within it from best to worst."""
        first = self.metrics[0].name
        overall = sorted(
            (row for row in self.standings if row.overall),
            key=lambda row: (row.metric != first, -row.value, row.model),
        )
        overall.sort(key=lambda row: GROUPS.index(group_of(row)))
        return list(dict.fromkeys(row.model for row in overall))

    def overall(self, metrics: Sequence[Metric] | None = None) -> Grid:
        cells = {(row.model, row.metric): row for row in self.standings if row.overall}
        return self.grid(cells, [metric.name for metric in metrics or self.metrics])

    def split(self, metric: Metric, by: str) -> Grid:
        """One metric by `domain`, or along the task's axis."""
        cells = {
            (row.model, getattr(row, by)): row
            for row in self.standings
            if row.metric == metric.name
            and (
                row.domain not in (OVERALL, None)
                if by == "domain"
                else getattr(row, by) is not None
            )
        }
        return self.grid(cells, sorted({column for _model, column in cells}))

    def grid(self, cells: Mapping[tuple[str, Any], Standing], columns: list[Any]) -> Grid:
        """Lay out cells that are keyed by model and column, in the board's order."""
        lines = [Line(model, [cells.get((model, c)) for c in columns]) for model in self.models]
        return Grid(columns, [line for line in lines if any(line.cells)])


def boards(standings: Sequence[Standing]) -> Iterator[Board]:
    for name, dataset in dict.fromkeys((row.task, row.dataset) for row in standings):
        rows = [row for row in standings if (row.task, row.dataset) == (name, dataset)]
        yield Board(TASKS[name], dataset, rows)


def group_of(row: Standing) -> str:
    return row.role if row.role in RANKED else "reference"


def decimals(task: str, metric: str) -> int:
    """Three for a fraction, and two for points or percent."""
    in_percent = task == "frame_ocr" and metric.startswith("accuracy")
    return 2 if in_percent or metric in {"judge_score", "judge_rating"} else 3


def figure(cell: Standing | Ablation, value: float | None, sign: str = "") -> str:
    """A value on the scale of a cell's metric; with the sign `+`, a difference."""
    return "–" if value is None else f"{value:{sign}z.{decimals(cell.task, cell.metric)}f}"


def interval(cell: Standing | Ablation) -> str:
    if cell.ci_low is None:
        return "no interval"
    between = " to " if cell.ci_low < 0 else "–"
    return f"{figure(cell, cell.ci_low)}{between}{figure(cell, cell.ci_high)}"
