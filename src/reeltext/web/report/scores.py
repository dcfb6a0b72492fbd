"""Tables and curves of scores, in which every cell leads to its questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reeltext.evaluation.summary import OVERALL, RANKED, Standing
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.study.experiments import Ablation
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.task import Metric
from reeltext.web.boards import Board, Grid, Line, figure, group_of, interval
from reeltext.web.report import charts
from reeltext.web.report.charts import Bar, Bars, Plot, Point, Scale, Series, Track
from reeltext.web.report.names import board_slug, board_title, metric_name, questions_link
from reeltext.web.report.table import Cell, Row, Table

INTERVALS = "With each score is its 95% interval, clustered by video."
Linker = Callable[[Standing, object], str]
"""Gives the address of the questions behind a cell, which is in the named column."""


def linker(board: Board) -> Linker:
    def link(cell: Standing, _column: object) -> str:
        domain = None if cell.domain == OVERALL else cell.domain
        axis = getattr(cell, board.task.axis) if board.task.axis else None
        return questions_link(board, cell.model, metric=cell.metric, domain=domain, axis=axis)

    return link


def own_metrics(board: Board) -> list[Metric]:
    """Without the columns kept for VideoDB's rules, which have a table of their own."""
    return [metric for metric in board.metrics if not metric.name.endswith("_videodb")]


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
    tint = Scale.around([max(cell.value, 0) for cell in cells])
    tinted = len(grid.columns) > 1 and len({cell.metric for cell in cells}) == 1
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

    too_few = f" An interval needs {MIN_CLUSTERS} videos."
    levels = [Cell(figure(c, c.chance), f"n = {c.n:,}", value=c.chance) for c in chances]
    return Table(
        slug=f"{board_slug(board.task.name, board.dataset)}-{slug}",
        title=f"{board_title(board)}: {title}",
        columns=columns,
        rows=[*map(row, grid.lines), Row("chance", levels, "chance")],
        caption=INTERVALS + too_few * any(cell.ci_low is None for cell in cells),
    )


def curves(grid: Grid, columns: Sequence[str], x_title: str, link: Linker) -> list[Plot]:
    """The ranked models along a grid's numeric columns; no plot for a single column."""
    if len(grid.columns) < 2:
        return []
    series = [
        Series(
            line.model,
            line.lead.role,
            [point(x, c, link(c, x)) for x, c in zip(grid.columns, line.cells, strict=True) if c],
        )
        for line in grid.lines
        if line.lead.role in RANKED
    ]
    chances = zip(grid.columns, grid.chances, strict=True)
    series.append(Series("chance", "chance", [Point(x, c.chance or 0) for x, c in chances]))
    lead = grid.lines[0].lead
    ticks = dict(zip(grid.columns, columns, strict=True))
    return [charts.curves(series, ticks, x_title, metric_name(lead.task, lead.metric))]


def point(x: float, cell: Standing, link: str) -> Point:
    tip = f"{cell.model}: {figure(cell, cell.value)} ({interval(cell)}), n = {cell.n:,}"
    return Point(x, cell.value, cell.ci_low, cell.ci_high, link, tip)


def panels(grid: Grid, link: Linker) -> list[Bars]:
    """A chart of the models for each column, all on one scale."""
    scale = track_scale([cell for line in grid.lines for cell in line.cells if cell])
    columns = zip(*(line.cells for line in grid.lines), strict=True)
    return [
        Bars(
            str(column),
            f"n = {most.n:,}",
            [
                Bar(c.model, figure(c, c.value), track_of(scale, c), link(c, column))
                for c in cells
                if c
            ],
        )
        for column, most, cells in zip(grid.columns, grid.chances, columns, strict=True)
    ]


def score_cell(cell: Standing | Ablation, link: str | None) -> Cell:
    sign = next(metric.sign for metric in TASKS[cell.task].metrics if metric.name == cell.metric)
    shown = figure(cell, cell.value)
    worse = cell.chance is not None and sign * (cell.value - cell.chance) < 0
    return Cell(
        text=shown,
        detail=interval(cell),
        link=link,
        value=cell.value,
        more={name: getattr(cell, name) for name in ("ci_low", "ci_high", "n", "chance")},
        style="below" if worse and shown != figure(cell, cell.chance) else "score",
    )


def gap_cell(
    cell: Standing | Ablation, gap: float, low: float | None, high: float | None, *, real: bool
) -> Cell:
    verdict = "real" if real else "unproven"
    ends = f"{figure(cell, low, '+')} to {figure(cell, high, '+')}"
    return Cell(
        text=f"{figure(cell, gap, '+')} {verdict}",
        detail="no interval" if low is None else ends,
        value=gap,
        more={"ci_low": low, "ci_high": high, "real": real},
        style=verdict,
    )


def track_scale(cells: Sequence[Standing]) -> Scale:
    ends = [end for c in cells for end in (c.value, c.ci_high, c.chance) if end is not None]
    # One reply that rambles makes an accuracy of minus thousands, which would flatten the rest.
    return Scale.around([max(end, -max(ends) / 5) for end in ends])


def track_of(scale: Scale, cell: Standing) -> Track:
    return Track.on(scale, cell.value, cell.ci_low, cell.ci_high, cell.chance)
