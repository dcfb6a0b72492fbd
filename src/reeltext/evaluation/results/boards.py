"""Lays the long-form leaderboard out as tables, for the terminal and for the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import inf
from typing import Any

from reeltext.evaluation.results.citations import citation_text
from reeltext.evaluation.results.figures import figure, metric_of, title_of
from reeltext.evaluation.results.summary import OVERALL, RANKED, Standing
from reeltext.study.tables import QUESTIONS
from reeltext.study.tags import ORIGINS
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.task import Metric

GROUPS = ("protocol", "guided", "agent", "human", "reference")
"""Rows are ranked within the first three, and never across them."""


@dataclass(frozen=True)
class Line:
    """One model's row of a table."""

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
        if lead.spread is not None:
            deviation = f"{title_of(metric_of(lead))} SD {figure(lead, lead.spread)}"
            remarks.append(f"mean of {lead.repeats} runs, {deviation}")
        for cell in cells:
            scope = f"{title_of(metric_of(cell))}: " if cell.judge or cell.n < lead.n else ""
            if cell.coverage < 1:
                remarks.append(f"{scope}{int(cell.coverage * 100)}% scored")
            if cell.judge:
                remarks.append(f"judged by {cell.judge}")
            remarks += cell.notes
        return list(dict.fromkeys(remarks))


@dataclass(frozen=True)
class Grid:
    """A table of standings, with a line for each model."""

    columns: list[Any]
    lines: list[Line]

    @property
    def groups(self) -> dict[str, list[Line]]:
        return {name: list(own) for name, own in groupby(self.lines, lambda x: group_of(x.lead))}

    @property
    def shared_remarks(self) -> list[str]:
        """The remarks that hold for every line, and so need saying only once."""
        first, *others = (line.remarks for line in self.lines)
        return [remark for remark in first if others and all(remark in own for own in others)]

    @property
    def chances(self) -> list[Standing]:
        """For each column, the cell whose chance level stands for all."""
        columns = zip(*(line.cells for line in self.lines), strict=True)
        return [max(filter(None, cells), key=_chance_priority) for cells in columns]


@dataclass(frozen=True)
class Board:
    """The standings of one task on one dataset."""

    task: AnyTask
    dataset: str | None
    standings: Sequence[Standing]

    @property
    def title(self) -> str:
        return f"{self.task.title} on {self.dataset}" if self.dataset else self.task.title

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics that have values: the listed ones in their natural order, then the rest."""
        present = {row.metric for row in self.standings}
        ordered = dict.fromkeys([*self.task.listed_metrics(), *self.task.metrics])
        return [metric for metric in ordered if metric.name in present]

    @property
    def listed(self) -> list[Metric]:
        """The columns of its leaderboard."""
        listed = [*self.task.listed_metrics(), self.first]
        return [metric for metric in self.metrics if metric in listed]

    @property
    def first(self) -> Metric:
        """The metric that orders its rows."""
        return self.headline or self.metrics[0]

    @property
    def warning(self) -> str:
        """Why the board ranks nobody. It is empty if the board has a headline metric."""
        if self.headline:
            return ""
        remedy = " Longer videos would tell more: see `join.minutes`." * (
            self.task.items is QUESTIONS
        )
        return f"Not ranked: a guess earns over half marks on every metric.{remedy}"

    @cached_property
    def headline(self) -> Metric | None:
        """The first metric on which a guess earns at most half marks. Short clips may have none."""
        overall = sorted((row for row in self.standings if row.overall), key=_chance_priority)
        chances = {row.metric: row.chance or 0.0 for row in overall}
        telling = (
            metric
            for metric in self.task.metrics
            if metric.name in chances
            and (metric.sign < 0 or chances[metric.name] <= (metric.top or inf) / 2)
        )
        return next(telling, None)

    @cached_property
    def models(self) -> list[str]:
        """The rows' names by group, and within a group from best to worst."""
        first = self.first
        overall = sorted(
            (row for row in self.standings if row.overall),
            key=lambda row: (row.metric != first.name, -first.sign * row.value, row.model),
        )
        overall.sort(key=lambda row: GROUPS.index(group_of(row)))
        return list(dict.fromkeys(row.model for row in overall))

    def ranking(
        self, role: str, metric: Metric | None = None, tag: str | None = None
    ) -> list[Standing]:
        """The overall rows of one role, or its rows for a tag, from best to worst."""
        by = metric or self.first
        rows = (
            row
            for row in self.standings
            if (row.role, row.metric) == (role, by.name)
            and (row.tag == tag if tag else row.overall)
        )
        return sorted(rows, key=lambda row: (-by.sign * row.value, row.model))

    def why_passed(self, model: str) -> str:
        """Why a model can stand above a `ceiling` row. Empty unless that row is passed."""
        first = self.first
        row = next((row for row in self.ranking("ceiling") if row.model == model), None)
        rivals = self.ranking("protocol") + self.ranking("guided") * bool(row and row.reference_to)
        if row and row.reference_to:
            is_real = any(model in rival.beats for rival in rivals)
            return "the model does better with all its frames, by a real gap" if is_real else ""
        if row and any(first.sign * (rival.value - row.value) > 0 for rival in rivals):
            return "it never guesses, so a model that guesses right can pass it"
        return ""

    def overall(self, metrics: Sequence[Metric] | None = None) -> Grid:
        cells = {(row.model, row.metric): row for row in self.standings if row.overall}
        return self.grid(cells, [metric.name for metric in metrics or self.listed])

    def split(self, metric: Metric, by: str) -> Grid:
        """One metric by `domain`, or along the task's axis."""
        cells = {
            (row.model, column): row
            for row in self.standings
            if row.metric == metric.name
            and (column := row.domain if by == "domain" else row.place) is not None
            and (by, column) != ("domain", OVERALL)
        }
        return self.grid(cells, sorted({column for _model, column in cells}, key=_natural))

    @cached_property
    def tags(self) -> dict[str, list[str]]:
        """The tags by prefix: the origins, then the tags with no prefix, then the others."""
        found = sorted({row.tag for row in self.standings if row.tag})
        grouped: dict[str, list[str]] = {"origin": [tag for tag in ORIGINS if tag in found], "": []}
        for tag in (tag for tag in found if tag not in ORIGINS):
            grouped.setdefault(tag.partition(":")[0] if ":" in tag else "", []).append(tag)
        return {prefix: tags for prefix, tags in grouped.items() if tags}

    @property
    def citation(self) -> str:
        """The sentences that name its benchmark, and any departures from it."""
        row = next(row for row in self.standings if row.overall)
        return citation_text(row.benchmark, row.departures)

    @property
    def pooled(self) -> list[str]:
        """The origins of the board's items, if there are several."""
        origins = self.tags.get("origin", [])
        return origins if len(origins) > 1 else []

    def tagged(self, metric: Metric, tags: Sequence[str]) -> Grid:
        cells = {(r.model, r.tag): r for r in self.standings if r.tag and r.metric == metric.name}
        return self.grid(cells, [tag for tag in tags if tag in {tag for _model, tag in cells}])

    def grid(self, cells: Mapping[tuple[str, Any], Standing], columns: list[Any]) -> Grid:
        """Lay out cells that are keyed by model and column, in the board's order."""
        lines = [Line(model, [cells.get((model, c)) for c in columns]) for model in self.models]
        return Grid(columns, [line for line in lines if any(line.cells)])


def boards(standings: Sequence[Standing]) -> Iterator[Board]:
    for name, dataset in dict.fromkeys((row.task, row.dataset) for row in standings):
        rows = [row for row in standings if (row.task, row.dataset) == (name, dataset)]
        yield Board(TASKS[name], dataset, rows)


def group_of(row: Standing) -> str:
    return row.role if row.role in GROUPS else "reference"


def _chance_priority(row: Standing) -> tuple[bool, int]:
    """A sort key that prefers a ranked row's chance level, since it may be on a sample."""
    return row.role in RANKED, row.n


def _natural(column: object) -> tuple[float, str]:
    """A sort key that orders numbers, although a plug-in's axis stores them as text."""
    try:
        return float(str(column)), ""
    except ValueError:
        return inf, str(column)
