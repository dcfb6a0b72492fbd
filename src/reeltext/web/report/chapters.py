"""A chapter for each board: the papers' tables on this study, and the reasons for its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from reeltext.evaluation.summary import OVERALL, Standing, summarise_cells
from reeltext.tasks.task import Metric
from reeltext.web.boards import Board, figure
from reeltext.web.report import names, scores
from reeltext.web.report.causes import causes_card
from reeltext.web.report.costs import costs_card
from reeltext.web.report.published import published
from reeltext.web.report.table import Cell, Chapter, Panel, Tab, Table

_BY_DOMAIN = {"needle": "TextVidBench, Table 3", "grounding": "TextVidBench, Table 4"}


def chapter(board: Board, trials: pl.DataFrame) -> Chapter:
    cards = [
        *_public_set(board),
        *_along_axis(board),
        *(_by_place(board, trials) if board.task.name == "needle" else ()),
        _by_domain(board),
        causes_card(board, trials),
        costs_card(board),
    ]
    return Chapter(
        slug=names.board_slug(board.task.name, board.dataset),
        title=names.board_title(board),
        about=board.task.about,
        cards=[card for card in cards if card.tabs],
    )


def _name(board: Board, metric: Metric) -> str:
    return names.metric_name(board.task.name, metric.name)


def _public_set(board: Board) -> Iterator[Panel]:
    def overall(metrics: Sequence[Metric], slug: str, title: str) -> Table:
        columns = [_name(board, metric) for metric in metrics]
        return scores.score_table(board, board.overall(metrics), columns, slug, title)

    if board.dataset == "m4-vitevqa":
        ours = overall(board.metrics, "official", "the set's own rules")
        theirs = [
            replace(table, title=f"{table.title}: {_name(board, metric)}")
            for metric in board.metrics
            for table in published(board.dataset, metric.name)
        ]
        about = "Scored by the set's official rules, on the questions that were imported."
        yield Panel("M4-ViteVQA", about, [Tab("", [ours, *theirs])], "TextVidBench, Table 1")
    if board.task.name == "frame_ocr":
        by_name = {metric.name: metric for metric in board.metrics}
        metrics = [by_name[f"{name}_videodb"] for name in ("cer", "wer", "accuracy")]
        tables = [
            overall(metrics, "videodb", "VideoDB's rules"),
            *published("videodb", "cer_videodb"),
        ]
        about = "As in VideoDB's code, a frame without text counts as wrong whatever the reply."
        yield Panel("Error rates by VideoDB's rules", about, [Tab("", tables)], "VideoDB, Table 1")


def _along_axis(board: Board) -> Iterator[Panel]:
    axis, link, tabs = board.task.axis, scores.linker(board), []
    if axis is None:
        return
    for metric in scores.own_metrics(board):
        grid, name = board.split(metric, axis), _name(board, metric)
        if not grid.lines:
            continue
        lengths = axis == "window_minutes"
        columns = [f"{column} min" if lengths else column for column in grid.columns]
        noun = "window length" if lengths else axis
        table = scores.score_table(
            board, grid, columns, f"{metric.name}-by-{axis}", f"{name} by {noun}"
        )
        tabs.append(
            Tab(
                name,
                [table, *_beside(board, axis, metric)],
                plots=scores.curves(grid, columns, "window length", link) if lengths else (),
                panels=scores.panels(grid, link) if axis == "category" else (),
            )
        )
    title, about, after = {
        "window_minutes": (
            "By window length",
            "Only questions that were asked at every length count here.",
            "TextVidBench, Table 2",
        ),
        "subdomain": (
            "By sub-domain",
            "The paper's figures stand beside the judge's score, where a judge has run.",
            "TextVidBench, Table 5",
        ),
        "category": (
            "By category",
            "The mean over each category's frames.",
            "VideoDB, Figures 3 to 7",
        ),
    }[axis]
    yield Panel(title, about, tabs, after)


def _by_place(board: Board, trials: pl.DataFrame) -> Iterator[Panel]:
    def link(cell: Standing, place: object) -> str:
        return names.questions_link(board, cell.model, metric=cell.metric, place=place)

    found: dict[str, dict[tuple[str, int], Standing]] = {m.name: {} for m in board.metrics}
    for fields in summarise_cells(board.metrics, trials.drop_nulls("place"), ["model", "place"]):
        place = fields.pop("place")
        cell = Standing(task=board.task.name, domain=OVERALL, **fields)
        found[cell.metric][cell.model, place] = cell
    tabs = []
    for metric in (metric for metric in board.metrics if found[metric.name]):
        cells, name = found[metric.name], _name(board, metric)
        grid = board.grid(cells, sorted({place for _model, place in cells}))
        columns = [names.PLACES[place] for place in grid.columns]
        slug, title = f"{metric.name}-by-place", f"{name} by the needle's place"
        table = scores.score_table(board, grid, columns, slug, title, link)
        tabs.append(Tab(name, [table], scores.curves(grid, columns, "place in the window", link)))
    about = "Where the evidence lies in its window, over all lengths."
    yield Panel("By the needle's place", about, tabs)


def _by_domain(board: Board) -> Panel:
    tabs = []
    for metric in scores.own_metrics(board):
        grid, name = board.split(metric, "domain"), _name(board, metric)
        table = scores.score_table(
            board, grid, grid.columns, f"{metric.name}-by-domain", f"{name} by domain"
        )
        means = {
            row.model: Cell(
                figure(row, row.domain_mean),
                link=scores.linker(board)(row, None),
                value=row.domain_mean,
            )
            for row in board.standings
            if row.overall and row.metric == metric.name
        }
        rows = [
            replace(row, cells=[*row.cells, means.get(row.label, Cell(""))]) for row in table.rows
        ]
        table = replace(table, columns=[*table.columns, "domain mean"], rows=rows)
        # Without sub-domains, the domains are what is left of the paper's table of dynamics.
        unsplit = board.task.axis == "subdomain" and not board.split(metric, "subdomain").lines
        tabs.append(
            Tab(name, [table, *_beside(board, "subdomain" if unsplit else "domain", metric)])
        )
    about = (
        "The domain mean counts each domain alike, while the leaderboard counts each item alike."
    )
    return Panel(
        "By domain", about, tabs, "" if board.dataset else _BY_DOMAIN.get(board.task.name, "")
    )


def _beside(board: Board, card: str, metric: Metric) -> list[Table]:
    """TextVidBench's own tables go with a study's own video questions."""
    own = board.dataset is None and board.task.name != "frame_ocr"
    return published(card, metric.name) if own else []
