"""Tables and curves of scores, in which every cell leads to its questions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from reeltext.evaluation.results.boards import Board, Grid, Line, group_of
from reeltext.evaluation.results.figures import (
    Score,
    against_chance,
    figure,
    interval,
    metric_of,
    title_of,
    verdict,
)
from reeltext.evaluation.results.summary import OVERALL, RANKED, Standing
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.study.terms import TAG_PREFIXES, TAG_TERMS, Term, prefix_label, tag_label
from reeltext.tasks.task import Metric
from reeltext.web.report import charts
from reeltext.web.report.charts import Bar, Bars, Plot, Point, Scale, Series, Track
from reeltext.web.report.names import questions_link, slug_of, table_slug
from reeltext.web.report.table import Cell, Row, Table

INTERVALS = "With each score is its 95% interval, clustered by video."
Linker = Callable[[Standing, object], str]
"""Gives the address of the questions behind a cell, which is in the named column."""


def linker(board: Board) -> Linker:
    def link(cell: Standing, _column: object) -> str:
        domain = None if cell.domain == OVERALL else cell.domain
        return questions_link(board, cell.model, metric=cell.metric, domain=domain, tags=cell.tag)

    return link


def score_table(
    board: Board,
    grid: Grid,
    columns: Sequence[str],
    slug: str,
    title: str,
    link: Linker | None = None,
) -> Table:
    """A row a model, over a row of chance levels and counts. One metric, split up, is tinted."""
    link = link or linker(board)
    cells = [cell for line in grid.lines for cell in line.cells if cell]
    metrics = list(dict.fromkeys(map(metric_of, cells)))
    tint = Scale.around([max(cell.value, 0) for cell in cells])
    tinted = len(grid.columns) > 1 and len(metrics) == 1
    chances = grid.chances

    def shaded(cell: Standing, column: object, usual_n: int) -> Cell:
        plain = score_cell(cell, link(cell, column))
        detail = plain.detail + (f", n = {cell.n:,}" if cell.n != usual_n else "")
        return replace(plain, detail=detail, shade=tinted * tint.share(cell.value))

    def row(line: Line) -> Row:
        shown = [
            shaded(cell, column, most.n) if cell else Cell()
            for cell, column, most in zip(line.cells, grid.columns, chances, strict=True)
        ]
        return Row(line.model, shown, group_of(line.lead))

    too_few = f" An interval needs {MIN_CLUSTERS} videos." * any(c.ci_low is None for c in cells)
    levels = [Cell(figure(c, c.chance), f"n = {c.n:,}", value=c.chance) for c in chances]
    return Table(
        slug=table_slug(board, slug),
        title=f"{board.title}: {title}",
        about=board.task.about,
        columns=columns,
        rows=[*map(row, grid.lines), Row("chance", levels, "chance")],
        caption=f"{INTERVALS}{too_few} {direction(metrics)}".strip(),
        terms=metric_terms(metrics),
    )


def metric_terms(metrics: Iterable[Metric]) -> list[Term]:
    return [Term(title_of(metric), metric.about) for metric in metrics if metric.about]


def direction(metrics: Sequence[Metric]) -> str:
    lower = " and ".join(title_of(metric) for metric in metrics if metric.lower_is_better)
    return f"Lower is better for {lower}." if lower else ""


def tag_table(board: Board, metric: Metric, prefix: str) -> Table | None:
    """One metric under the tags that share a prefix."""
    grid = board.tagged(metric, board.tags[prefix])
    if not grid.lines:
        return None
    slug = f"{metric.name}-by-tag" + (f"-{slug_of(prefix)}" if prefix else "")
    title = f"{title_of(metric)} by {prefix_label(prefix)}"
    table = score_table(board, grid, [tag_label(tag) for tag in grid.columns], slug, title)
    return replace(
        table,
        heading=title,
        terms=[*table.terms, *tag_terms(prefix, grid.columns)],
        csv_columns=[tag.removeprefix(f"{prefix}:") for tag in grid.columns],
    )


def tag_terms(prefix: str, tags: Iterable[str]) -> list[Term]:
    """What a prefix means, and then each of these tags, where reeltext gave them."""
    return [term for term in (TAG_PREFIXES.get(prefix), *map(TAG_TERMS.get, tags)) if term]


def curves(grid: Grid, columns: Sequence[str], x_title: str, link: Linker) -> list[Plot]:
    """The ranked models along a grid's columns; no plot for a single column."""
    if len(grid.columns) < 2:
        return []
    numeric = all(isinstance(column, int | float) for column in grid.columns)
    xs = grid.columns if numeric else list(range(len(columns)))
    series = [
        Series(
            line.model,
            line.lead.role,
            [
                point(x, cell, link(cell, column))
                for x, column, cell in zip(xs, grid.columns, line.cells, strict=True)
                if cell
            ],
        )
        for line in grid.lines
        if line.lead.role in RANKED
    ]
    chances = zip(xs, grid.chances, strict=True)
    levels = [Point(x, c.chance) for x, c in chances if c.chance is not None]
    series += [Series("chance", "chance", levels)] if levels else []
    ticks = dict(zip(xs, columns, strict=True))
    return [charts.curves(series, ticks, x_title, title_of(metric_of(grid.lines[0].lead)))]


def point(x: float, cell: Standing, link: str) -> Point:
    tip = f"{cell.model}: {figure(cell, cell.value)} ({interval(cell)}), n = {cell.n:,}"
    return Point(x, cell.value, cell.ci_low, cell.ci_high, link, tip)


def bars(grid: Grid, titles: Sequence[str], link: Linker) -> list[Bars]:
    """A chart of the models for each column, all on one scale."""
    scale = track_scale([cell for line in grid.lines for cell in line.cells if cell])
    columns = zip(*(line.cells for line in grid.lines), strict=True)
    return [
        Bars(
            title,
            f"n = {most.n:,}",
            [
                Bar(c.model, figure(c, c.value), track_of(scale, c), link(c, column))
                for c in cells
                if c
            ],
        )
        for title, column, most, cells in zip(
            titles, grid.columns, grid.chances, columns, strict=True
        )
    ]


def score_cell(cell: Score, link: str | None) -> Cell:
    more = {name: getattr(cell, name) for name in ("ci_low", "ci_high", "n", "chance")}
    return Cell(
        text=figure(cell, cell.value),
        detail=interval(cell),
        link=link,
        value=cell.value,
        more=more | {"verdict": against_chance(cell)},
        style=f"score {verdict(cell) or ''}".strip(),
    )


def gap_cell(cell: Score, gap: float, low: float | None, high: float | None, *, real: bool) -> Cell:
    proof = "real" if real else "unproven"
    ends = f"{figure(cell, low, '+')} to {figure(cell, high, '+')}"
    return Cell(
        text=f"{figure(cell, gap, '+')} {proof}",
        detail="no interval" if low is None else ends,
        value=gap,
        more={"ci_low": low, "ci_high": high, "real": real},
        style=proof,
    )


def track_scale(cells: Sequence[Standing]) -> Scale:
    ends = [end for c in cells for end in (c.value, c.ci_high, c.chance) if end is not None]
    # One reply that rambles makes an accuracy of minus thousands, which would flatten the rest.
    return Scale.around([max(end, -max(ends) / 5) for end in ends])


def track_of(scale: Scale, cell: Standing) -> Track:
    return Track.on(scale, cell.value, cell.ci_low, cell.ci_high, cell.chance)
