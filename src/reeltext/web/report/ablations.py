"""TextVidBench's Tables 6 and 7 on this study."""

from collections.abc import Iterator, Sequence
from math import isclose

from reeltext.evaluation.results.boards import Board
from reeltext.evaluation.results.figures import metric_of, title_of
from reeltext.study.experiments import Ablation, Arm
from reeltext.tasks.catalog import TASKS
from reeltext.web.report.names import questions_link
from reeltext.web.report.published import published, source_of
from reeltext.web.report.scores import INTERVALS, gap_cell, metric_terms, score_cell
from reeltext.web.report.table import Cell, Panel, Row, Tab, Table

_ARMS: dict[Arm, str] = {
    "full": "the full method",
    "no_it_rope": "without IT-RoPE",
    "no_time_prompt": "without the time prompt",
    "no_nupi": "without NUPI",
}
_ABOUT = "Under each arm is its paired difference from the full method."


def ablation_panels(cells: Sequence[Ablation], boards: Sequence[Board]) -> Iterator[Panel]:
    for task in (TASKS[name] for name in dict.fromkeys(cell.task for cell in cells)):
        key, title = "nupi", "NUPI on long inputs"
        if task.asks_for_time:
            key, title = "time", "IT-RoPE and the time prompt"
        theirs = [table for metric in task.metrics for table in published(key, metric)]
        own = [cell for cell in cells if cell.task == task.name]
        tabs = [
            Tab(name, [_table([c for c in own if c.ablation == name], boards, title), *theirs])
            for name in dict.fromkeys(cell.ablation for cell in own)
        ]
        yield Panel(title, _ABOUT, tabs, source_of(key) or "")


def _table(cells: Sequence[Ablation], boards: Sequence[Board], title: str) -> Table:
    columns = {_column(cell): cell for cell in cells}
    found = {(cell.arm, _column(cell)): cell for cell in cells}
    rows = []
    for arm, label in _ARMS.items():
        line = [found.get((arm, column)) for column in columns]
        if (first := next(filter(None, line), None)) is None:
            continue
        unparsed = "" if first.unparsed is None else f"; {first.unparsed:.0%} unparsed"
        scores = [score_cell(c, _link(c, boards)) if c else Cell() for c in line]
        rows.append(Row(label, scores, remarks=f"{first.model}{unparsed}"))
        if arm != "full":
            gaps = [_difference(cell) for cell in line]
            rows.append(Row("difference", gaps, "difference"))
    chances = [
        Cell("–" if c.chance is None else f"{c.chance:.3f}", f"n = {c.n:,}", value=c.chance)
        for c in columns.values()
    ]
    name, task = cells[0].ablation, cells[0].task
    return Table(
        slug=f"ablation-{name}-{task}",
        title=f"{name}: {title}",
        about=TASKS[task].about,
        terms=metric_terms(dict.fromkeys(map(metric_of, cells))),
        columns=list(columns),
        rows=[*rows, Row("chance", chances, "chance")],
        caption=f"{INTERVALS} Up to {max(cell.frames for cell in cells)} frames a request.",
    )


def _column(cell: Ablation) -> str:
    name = title_of(metric_of(cell))
    return f"{name}, {cell.window_minutes} min" if cell.window_minutes else name


def _difference(cell: Ablation | None) -> Cell:
    if cell is None or cell.difference is None:
        return Cell()
    low, high = cell.difference_low, cell.difference_high
    real = low is not None and high is not None and not low <= 0 <= high
    return gap_cell(cell, cell.difference, low, high, real=real)


def _link(cell: Ablation, boards: Sequence[Board]) -> str | None:
    """A link to the questions behind a cell; None unless the leaderboard holds this very score."""
    for board in boards:
        for row in board.standings:
            place = (row.task, row.model, row.metric, row.place, row.domain, row.n)
            wanted = (cell.task, cell.model, cell.metric, cell.window_minutes, "all", cell.n)
            if place == wanted and isclose(row.value, cell.value):
                return questions_link(
                    board, cell.model, metric=cell.metric, axis=row.window_minutes
                )
    return None
