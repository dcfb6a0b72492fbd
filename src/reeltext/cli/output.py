"""Data on standard output: tables for people, JSON for programs."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reeltext.evaluation.summary import RANKED, Standing
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.web.boards import Grid, boards, decimals, figure, interval

if TYPE_CHECKING:
    from reeltext.evaluation.comparison import Comparison, Flip

_METRICS_SHOWN = 4
_FLIPS_SHOWN = 5
_PIPED_WIDTH = 200


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_record(record: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print_json(record)
    else:
        for name, value in record.items():
            print(
                f"{name}: {json.dumps(value) if isinstance(value, dict | list) else _cell(value)}"
            )


def print_rows(rows: Sequence[Mapping[str, Any]], *, as_json: bool = False) -> None:
    if as_json:
        print_json(rows)
    elif rows:
        table = _table([name.replace("_", " ") for name in rows[0]])
        for row in rows:
            table.add_row(*(_cell(value) for value in row.values()))
        _console().print(table)


def print_standings(standings: Sequence[Standing], *, as_json: bool) -> None:
    if as_json:
        print_json([asdict(row) for row in standings])
        return
    console = _console()
    for board in boards(standings):
        grid = board.overall()
        console.print(_leaderboard(board.title, grid))
        if board.warning:
            console.print(board.warning)
        for remark, models in _remarks(grid).items():
            who = "all" if 1 < len(models) == len(grid.lines) else ", ".join(models)
            console.print(f"{who}: {remark}", style="dim")
        console.print()
    if any(row.gap_real for row in standings):
        console.print("* a real gap to the next best: the paired 95% interval leaves out zero.")
    elif any(row.next_model for row in standings):
        console.print("No gap between neighbours is real: chance could explain each of them.")


def print_comparisons(comparisons: Sequence["Comparison"], *, as_json: bool) -> None:
    if as_json:
        print_json([asdict(comparison) for comparison in comparisons])
        return
    console = _console()
    console.print(f"A is {comparisons[0].a}, and B is {comparisons[0].b}.")
    for comparison in comparisons:
        console.print()
        console.print(_gaps(comparison))
        for side, model in (("A", comparison.a), ("B", comparison.b)):
            flips = [flip for flip in comparison.flipped if flip.right == model]
            # A question is shown once, at however many window lengths it flipped.
            shown = list({flip.id: flip for flip in flips}.values())[:_FLIPS_SHOWN]
            more = "; --json lists all" * (len(shown) < len(flips))
            requests = f"{len(flips)} request{'s' * (len(flips) != 1)}"
            console.print(f"Only {side} is right on {requests}{more}", style="bold")
            for line in (line for flip in shown for line in _flip(flip)):
                console.print(line, no_wrap=True, overflow="ellipsis")


def _leaderboard(title: str, grid: Grid) -> Table:
    table = _table([title, "n", *grid.columns[:_METRICS_SHOWN]])
    for column in table.columns[1:]:
        column.no_wrap = True
    for group, lines in grid.groups.items():
        if group != "protocol":
            table.add_row(f"{group}:", style="italic")
        for line in lines:
            cells = line.cells[:_METRICS_SHOWN]
            scores = (_score(cell) if cell else "" for cell in cells)
            name = line.model if group == "protocol" else f"  {line.model}"
            table.add_row(name, str(line.lead.n), *scores)
    chances = (figure(cell, cell.chance) for cell in grid.chances[:_METRICS_SHOWN])
    videos = grid.chances[0].n_videos
    table.add_row(f"chance ({videos} video{'s' * (videos != 1)})", "", *chances, style="dim")
    return table


def _score(cell: Standing) -> Text:
    """The score over its interval. A reference takes one line, with the interval left to JSON."""
    score = Text(figure(cell, cell.value) + " *" * bool(cell.gap_real))
    if cell.role in RANKED and cell.ci_low is not None:
        # Without leading zeros, four scores and a long name fit in 80 columns.
        score.append("\n" + re.sub(r"\b0(?=\.\d{3})", "", interval(cell)), style="dim")
    return score


def _remarks(grid: Grid) -> dict[str, list[str]]:
    """What all lines share is said once, and the rest together for the models that agree."""
    shared = grid.shared_remarks
    remarks = defaultdict(list, {"; ".join(shared): [line.model for line in grid.lines]})
    for line in grid.lines:
        remarks["; ".join(r for r in line.remarks if r not in shared)].append(line.model)
    return {remark: models for remark, models in remarks.items() if remark}


def _gaps(comparison: "Comparison") -> Table:
    title = comparison.task + (f" on {comparison.dataset}" if comparison.dataset else "")
    table = _table([title, "n", "A", "B", "A - B", "95% interval", "gap"])
    for gap in comparison.gaps:
        places = decimals(comparison.task, gap.metric)
        ends, verdict = "", f"under {MIN_CLUSTERS} videos"
        if gap.ci_low is not None:
            ends = f"{gap.ci_low:+z.{places}f}..{gap.ci_high:+z.{places}f}"
            verdict = {comparison.a: "A is better", comparison.b: "B is better"}.get(
                gap.better or "", "could be chance"
            )
        means = (f"{mean:z.{places}f}" for mean in (gap.a, gap.b))
        table.add_row(
            gap.metric, str(gap.n), *means, f"{gap.difference:+z.{places}f}", ends, verdict
        )
    return table


def _flip(flip: "Flip") -> list[str]:
    window = f", {flip.window_minutes} min" if flip.window_minutes else ""
    expected, a, b = (_brief(text, 19) for text in (flip.expected, flip.a_reply, flip.b_reply))
    return [
        f"  {_brief(flip.video_id, 24)}{window}: {_brief(flip.question, _PIPED_WIDTH)}",
        f"    expected {expected} | A {a} | B {b}",
    ]


def _brief(text: str, width: int) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    plain = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return plain if len(plain) <= width else f"{plain[: width - 1]}…"


def _table(columns: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in columns:
        table.add_column(name, overflow="fold")
    return table


def _console() -> Console:
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{round(value, 4):g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)
