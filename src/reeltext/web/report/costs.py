"""What each model's score cost, in time and in money, and what the model was given."""

from collections.abc import Callable

from reeltext.evaluation.summary import RANKED, Standing
from reeltext.web.boards import Board, figure, interval
from reeltext.web.report import charts, scores
from reeltext.web.report.charts import Plot, Series
from reeltext.web.report.names import board_slug, board_title, metric_name
from reeltext.web.report.table import Cell, Panel, Row, Tab, Table

_ABOUT = "Requests that share frames share their time. A model with no prices has no cost."


def costs_card(board: Board) -> Panel:
    lines = board.overall().lines
    leads = [line.cells[0] for line in lines if line.cells[0] and line.lead.role in RANKED]
    name, link = metric_name(board.task.name, board.metrics[0].name), scores.linker(board)

    def plot(measure: Callable[[Standing], float | None], unit: str, title: str) -> list[Plot]:
        series = [
            Series(cell.model, cell.role, [scores.point(x, cell, link(cell, None))])
            for cell in leads
            if (x := measure(cell))
        ]
        return [charts.scatter(series, unit, f"{title}, log scale", name)] if series else []

    plots = [
        *plot(lambda cell: cell.seconds_per_request, "{} s", "time a request"),
        *plot(_usd_a_thousand, "${}", "cost of 1,000 items"),
    ]
    columns = ["frames", "megapixels", "s a request", "tokens in", "tokens out", "USD", "refused"]
    table = Table(
        slug=f"{board_slug(board.task.name, board.dataset)}-costs",
        title=f"{board_title(board)}: cost and time",
        columns=[name, *columns],
        rows=[Row(cell.model, _cells(cell, link(cell, None)), cell.role) for cell in leads],
        caption="Frames, their size and seconds are means. Tokens and USD are totals.",
    )
    return Panel("Cost and time", _ABOUT, [Tab("", [table], plots)] if leads else [])


def _usd_a_thousand(cell: Standing) -> float:
    return 1000 * cell.usd / cell.n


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
    ends = {"ci_low": cell.ci_low, "ci_high": cell.ci_high}
    return [
        Cell(figure(cell, cell.value), interval(cell), link, cell.value, ends, "score"),
        *(Cell() if x is None else Cell(format(x, form), "", link, x) for x, form in figures),
    ]
