"""A chapter for each board: the panels that its task declares, and the reasons for its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from reeltext.evaluation.results.boards import Board, Grid
from reeltext.evaluation.results.figures import figure, title_of
from reeltext.evaluation.results.summary import OVERALL, Standing, summarise_cells
from reeltext.evaluation.sweeps import Sweep
from reeltext.tasks.panel import ScorePanel
from reeltext.tasks.task import Metric
from reeltext.web.report import scores
from reeltext.web.report.causes import causes_panel
from reeltext.web.report.costs import costs_panel
from reeltext.web.report.names import board_slug, questions_link
from reeltext.web.report.published import published, source_of
from reeltext.web.report.sweeps import sweep_panel
from reeltext.web.report.table import Cell, Chapter, Panel, Tab, Table
from reeltext.web.report.trials import Facet, facets

_BY_TAG = "An item counts under each of its tags. The list of questions can combine them."


def chapter(board: Board, trials: pl.DataFrame, sweeps: Sequence[Sweep]) -> Chapter:
    by_tag = [tab for metric in board.listed if (tab := _by_tag(board, metric)).tables]
    panels = [
        *_public_set(board),
        *_declared(board, trials),
        Panel("By tag", _BY_TAG, by_tag, opens_on=title_of(board.first)),
        causes_panel(board, trials),
        costs_panel(board),
        *(sweep_panel(board, sweep) for sweep in sweeps),
    ]
    return Chapter(
        slug=board_slug(board.task.name, board.dataset),
        title=board.title,
        about=board.task.about,
        panels=[panel for panel in panels if panel.tabs],
    )


def _public_set(board: Board) -> Iterator[Panel]:
    """A set on which a paper has published figures."""
    if board.dataset and (source := source_of(board.dataset)):
        ours = _overall(board, board.metrics, "official", "the set's own rules")
        theirs = [table for metric in board.metrics for table in published(board.dataset, metric)]
        about = "Scored by the set's official rules, on the questions that were imported."
        yield Panel("By the set's own rules", about, [Tab("", [ours, *theirs])], source)


def _declared(board: Board, trials: pl.DataFrame) -> Iterator[Panel]:
    shown: set[str] = set()

    def beside(declared: ScorePanel, metrics: Sequence[Metric]) -> list[Table]:
        """The papers' splits are of their own videos, and each stands beside one table only."""
        if not declared.published or (declared.by and (board.dataset or _is_on_pictures(trials))):
            return []
        theirs = [
            t for m in metrics for t in published(declared.published, m) if t.slug not in shown
        ]
        shown.update(table.slug for table in theirs)
        return theirs

    for declared in board.task.panels():
        by_name = {metric.name: metric for metric in board.metrics}
        metrics = [by_name[name] for name in declared.metrics if name in by_name]
        metrics = metrics if declared.metrics else board.listed
        tabs = []
        if declared.by is None and metrics:
            slug = declared.published or "-".join(metric.name for metric in metrics)
            ours = _overall(board, metrics, slug, declared.title[0].lower() + declared.title[1:])
            tabs = [Tab("", [ours, *beside(declared, metrics)])]
        elif declared.by:
            for metric in metrics:
                if not (tab := _split(board, trials, declared, metric)):
                    continue
                theirs = beside(declared, [metric])
                if theirs or not _has_one_value(trials, declared.by):
                    tabs.append(replace(tab, tables=[*tab.tables, *theirs]))
        source = "" if board.dataset and declared.by == "domain" else declared.source
        yield Panel(declared.title, declared.about, tabs, source, title_of(board.first))


def _is_on_pictures(trials: pl.DataFrame) -> bool:
    """Whether no request had more than one frame, so that figures on videos say nothing of it."""
    return trials["n_frames"].max() == 1


def _has_one_value(trials: pl.DataFrame, column: str) -> bool:
    """Whether a table that is split by this column would only repeat the leaderboard."""
    return trials[column].n_unique() == 1


def _overall(board: Board, metrics: Sequence[Metric], slug: str, title: str) -> Table:
    columns = [title_of(metric) for metric in metrics]
    return scores.score_table(board, board.overall(metrics), columns, slug, title)


def _split(board: Board, trials: pl.DataFrame, declared: ScorePanel, metric: Metric) -> Tab | None:
    by, name = str(declared.by), title_of(metric)
    if by == "domain":
        return Tab(name, [_by_domain(board, metric)])
    facet = facets(board.task)[by]
    grid = board.split(metric, by) if facet.column == "axis" else _grid(board, trials, by, metric)
    if not grid.lines:
        return None
    link, columns = _linker(board, facet), [facet.label(column) for column in grid.columns]
    slug, title = f"{metric.name}-by-{by}", f"{name} by {facet.noun}"
    return Tab(
        name,
        [scores.score_table(board, grid, columns, slug, title, link)],
        plots=scores.curves(grid, columns, facet.noun, link) if declared.chart == "curves" else (),
        bars=scores.bars(grid, columns, link) if declared.chart == "bars" else (),
    )


def _linker(board: Board, facet: Facet) -> scores.Linker:
    def link(cell: Standing, column: object) -> str:
        value = str(column).lower() if isinstance(column, bool) else column  # As Polars spells it.
        return questions_link(board, cell.model, metric=cell.metric, **{facet.column: value})

    return link


def _grid(board: Board, trials: pl.DataFrame, by: str, metric: Metric) -> Grid:
    """A split that the leaderboard table does not hold."""
    rows = trials.drop_nulls(by).with_columns(split=by)
    cells = {}
    for fields in summarise_cells([metric], rows, ["model", "split"]):
        column = fields.pop("split")
        cells[fields["model"], column] = Standing(task=board.task.name, domain=OVERALL, **fields)
    return board.grid(cells, sorted({column for _model, column in cells}))


def _by_domain(board: Board, metric: Metric) -> Table:
    grid, title = board.split(metric, "domain"), f"{title_of(metric)} by domain"
    table = scores.score_table(board, grid, grid.columns, f"{metric.name}-by-domain", title)
    means = {
        row.model: Cell(
            figure(row, row.domain_mean),
            link=questions_link(board, row.model, metric=metric.name, mean="domains"),
            value=row.domain_mean,
            style="mean",
        )
        for row in board.standings
        if row.overall and row.metric == metric.name
    }
    rows = [replace(row, cells=[*row.cells, means.get(row.label, Cell(""))]) for row in table.rows]
    return replace(table, columns=[*table.columns, "domain mean"], rows=rows)


def _by_tag(board: Board, metric: Metric) -> Tab:
    whole = {(row.model, row.metric): row.n for row in board.standings if row.overall}
    telling = {
        row.tag for row in board.standings if row.tag and row.n < whole[row.model, row.metric]
    }
    prefixes = (prefix for prefix, tags in board.tags.items() if telling.intersection(tags))
    tables = (scores.tag_table(board, metric, prefix) for prefix in prefixes)
    return Tab(title_of(metric), [table for table in tables if table])
