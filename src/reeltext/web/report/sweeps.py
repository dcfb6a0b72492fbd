"""One model under several settings: its score against what each setting costs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import log

from reeltext.evaluation.results.boards import Board
from reeltext.evaluation.results.figures import title_of
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.evaluation.sweeps import Sweep
from reeltext.web.report import charts, scores
from reeltext.web.report.charts import Plot, Series
from reeltext.web.report.costs import DOLLARS, SECONDS, Cost, costs_table
from reeltext.web.report.names import slug_of
from reeltext.web.report.table import Panel, Tab

_COSTS = (
    Cost("frames a request", "{}", lambda cell: cell.frames),
    Cost("megapixels a request", "{}", lambda c: (c.frames or 0) * (c.pixels or 0) / 1e6),
    SECONDS,
    DOLLARS,
)
_ABOUT = (
    "Each line follows one setting while the others stay fixed. "
    "Times are what each setting would take alone, although settings share encoded frames."
)


def sweep_panel(board: Board, sweep: Sweep) -> Panel:
    """The panel of one sweep. It is empty if the settings make no difference to this task."""
    cells = [
        cell for role in RANKED for cell in board.ranking(role) if cell.model in sweep.settings
    ]
    varies = len({(cell.frames, cell.pixels, cell.value) for cell in cells}) > 1
    if not varies:
        return Panel("", "", [])
    plots = [plot for cost in _COSTS if (plot := _plot(board, sweep, cells, cost))]
    labelled = {sweep.label(cell.model): cell for cell in cells}
    table = costs_table(board, labelled, f"sweep-{slug_of(sweep.base)}", f"sweep of {sweep.base}")
    return Panel(f"Sweep of {sweep.base}", _ABOUT, [Tab("", [table], plots)])


def _plot(board: Board, sweep: Sweep, cells: Sequence[Standing], cost: Cost) -> Plot | None:
    xs = {cell: x for cell in cells if (x := cost.of(cell))}
    if len(set(xs.values())) < 2:
        return None
    # The lines follow the setting that moves this cost the most.
    lines = max(
        (_lines(sweep, xs, key) for key in sweep.keys),
        key=lambda found: sum(log(xs[own[-1]] / xs[own[0]]) for own in found.values()) / len(found),
    )
    link = scores.linker(board)
    series = [
        Series(name, own[0].role, [scores.point(xs[cell], cell, link(cell, None)) for cell in own])
        for name, own in lines.items()
    ]
    return charts.scatter(series, cost.tick, cost.title, title_of(board.first))


def _lines(sweep: Sweep, xs: Mapping[Standing, float], along: str) -> dict[str, list[Standing]]:
    """The cells that differ in one key alone, in ascending order, by what the other keys are."""
    lines = defaultdict(list)
    for cell in sorted(xs, key=xs.__getitem__):
        settings = sweep.settings[cell.model]
        fixed = (key for key in sweep.keys if key != along and key in settings)
        name = ", ".join(f"{key.rpartition('.')[2]} {settings[key]}" for key in fixed)
        lines[name or sweep.base].append(cell)
    return lines
