"""What each model's score cost, in time and in money, and what the model was given."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from reeltext.evaluation.results.boards import Board
from reeltext.evaluation.results.figures import title_of
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.web.report import charts, scores
from reeltext.web.report.charts import Series
from reeltext.web.report.names import table_slug
from reeltext.web.report.table import Cell, Panel, Row, Tab, Table

_ABOUT = "Requests that share frames share their time. A model with no prices has no cost."
_COLUMNS = ["frames", "megapixels", "s a request", "tokens in", "tokens out", "USD", "refused"]


class Cost(NamedTuple):
    """Something that a score is plotted against."""

    title: str
    tick: str
    """The format of a tick's label."""
    of: Callable[[Standing], float | None]


SECONDS = Cost("time a request", "{} s", lambda cell: cell.seconds_per_request)
DOLLARS = Cost("cost of 1,000 items", "${}", lambda cell: 1000 * cell.usd / (cell.n * cell.repeats))


def costs_panel(board: Board) -> Panel:
    leads = {cell.model: cell for role in RANKED for cell in board.ranking(role)}
    link, plots = scores.linker(board), []
    for cost in (SECONDS, DOLLARS):
        series = [
            Series(cell.model, cell.role, [scores.point(x, cell, link(cell, None))])
            for cell in leads.values()
            if (x := cost.of(cell))
        ]
        if series:
            plots.append(charts.scatter(series, cost.tick, cost.title, title_of(board.first)))
    table = costs_table(board, leads, "costs", "cost and time")
    return Panel("Cost and time", _ABOUT, [Tab("", [table], plots)] if leads else [])


def costs_table(board: Board, cells: Mapping[str, Standing], slug: str, title: str) -> Table:
    """The table of each row's score and costs. `cells` are keyed by their rows' labels."""
    link = scores.linker(board)
    return Table(
        slug=table_slug(board, slug),
        title=f"{board.title}: {title}",
        about=board.task.about,
        columns=[title_of(board.first), *_COLUMNS],
        rows=[Row(name, _cells(cell, link(cell, None)), cell.role) for name, cell in cells.items()],
        caption=f"{scores.INTERVALS} Frames, their size and seconds are means. "
        "Tokens and USD are totals.",
    )


def _cells(cell: Standing, link: str) -> list[Cell]:
    figures = [
        (cell.frames, ",.0f"),
        (cell.pixels and cell.pixels / 1e6, ".2f"),
        (cell.seconds_per_request, ".2f"),
        (cell.input_tokens or None, ","),
        (cell.output_tokens or None, ","),
        (cell.usd or None, ",.4f"),
        (cell.refusal_rate, ".1%"),
    ]
    return [
        scores.score_cell(cell, link),
        *(Cell() if x is None else Cell(format(x, form), value=x) for x, form in figures),
    ]
