"""Data on standard output: tables for people, JSON for programs."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reeltext.errors import printable
from reeltext.evaluation.results.boards import Board, Grid, Line, boards
from reeltext.evaluation.results.citations import citation_text
from reeltext.evaluation.results.figures import (
    against_chance,
    counted,
    figure,
    interval,
    metric_named,
    metric_of,
    rounded,
    title_of,
)
from reeltext.evaluation.results.findings import findings
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.tasks.task import Metric

if TYPE_CHECKING:
    from reeltext.evaluation.results.comparison import Comparison, Flip

_METRICS_SHOWN = 4
_FLIPS_SHOWN = 5
_PIPED_WIDTH = 200
_PROSE_WIDTH = 100
_BUILDERS_TAGS = {"origin", "kind", "role", "script"}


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
        grid = _folded(board.overall(_shown_metrics(board)))
        console.print(_leaderboard(board, grid))
        for remark, models in _remarks(board, grid).items():
            who = "all" if 1 < len(models) == len(grid.lines) else ", ".join(models)
            console.print(printable(f"{who}: {remark}"), style="dim")
        if board.citation:
            console.print(printable(board.citation), style="dim")
        for table in _by_tag(board):
            console.print()
            console.print(table)
        console.print()
        console.print(printable(" ".join(findings(board))), width=min(console.width, _PROSE_WIDTH))
        console.print()
    if any(row.gap_real for row in standings):
        console.print("* a real gap to the next best, by a paired test with Holm's correction.")


def print_comparisons(comparisons: Sequence["Comparison"], *, as_json: bool) -> None:
    if as_json:
        print_json([asdict(comparison) for comparison in comparisons])
        return
    console = _console()
    console.print(printable(f"A is {comparisons[0].a}, and B is {comparisons[0].b}."))
    for comparison in comparisons:
        console.print()
        console.print(_gaps(comparison))
        citation = citation_text(comparison.benchmark, comparison.departures)
        console.print(printable(citation), style="dim")
        for side, model in (("A", comparison.a), ("B", comparison.b)):
            flips = [flip for flip in comparison.flipped if flip.right == model]
            # A question is shown once, at however many window lengths it flipped.
            shown = list({flip.id: flip for flip in flips}.values())[:_FLIPS_SHOWN]
            more = "; --json lists all" * (len(shown) < len(flips))
            requests = counted(len(flips), "request")
            console.print(f"Only {side} is right on {requests}{more}", style="bold")
            for line in (line for flip in shown for line in _flip(flip)):
                console.print(line, no_wrap=True, overflow="ellipsis")


def _shown_metrics(board: Board) -> list[Metric]:
    """The few metrics that the terminal shows, always with the ranking one and the judge's."""
    judged = next((metric for metric in board.listed if metric.judged), None)
    kept = sorted(board.listed, key=lambda m: m not in (board.first, judged))[:_METRICS_SHOWN]
    return [metric for metric in board.listed if metric in kept]


def _folded(grid: Grid) -> Grid:
    """Control rows that read the same, as those of a sweep do, become one line."""
    alike: dict[object, list[Line]] = defaultdict(list)
    for line in grid.lines:
        figures = [cell and (cell.role, cell.n, cell.value) for cell in line.cells]
        alike[(*figures, *line.remarks) if line.lead.reference_to else line.model].append(line)
    lines = [
        replace(first, model=f"{first.model} and {len(others)} more") if others else first
        for first, *others in alike.values()
    ]
    return replace(grid, lines=lines)


def _leaderboard(board: Board, grid: Grid) -> Table:
    titles = (title_of(metric_of(c)).replace(" accuracy", "\naccuracy") for c in grid.chances)
    table = _table([board.title, "n", *titles])
    for column in table.columns[1:]:
        column.no_wrap = True
    for group, lines in grid.groups.items():
        if group != "protocol":
            table.add_row(f"{group}:", style="italic")
        for line in lines:
            scores = (_score(cell) if cell else "" for cell in line.cells)
            name = Text(printable(line.model if group == "protocol" else f"  {line.model}"))
            first = line.cells[grid.columns.index(board.first.name)]
            if first and first.role in RANKED and (words := against_chance(first)):
                name.append(f"\n{words}", style="dim")
            table.add_row(name, str(line.lead.n), *scores)
    chances = (figure(cell, cell.chance) for cell in grid.chances)
    videos = grid.chances[0].n_videos
    label = f"chance ({counted(videos, 'video')})" if videos else "chance"
    table.add_row(label, "", *chances, style="dim")
    return table


def _by_tag(board: Board) -> Iterator[Table]:
    """The ranked models on each origin that is pooled, and on the tags that people gave."""
    own = (tags for prefix, tags in board.tags.items() if prefix not in _BUILDERS_TAGS)
    tags = [*board.pooled, *(tag for tags in own for tag in tags)]
    for start in range(0, len(tags), _METRICS_SHOWN):
        grid = board.tagged(board.first, tags[start : start + _METRICS_SHOWN])
        if not (lines := [line for line in grid.lines if line.lead.role in RANKED]):
            continue
        titles = (
            f"{printable(c.tag or '').removeprefix('origin:')}\nn = {c.n}" for c in grid.chances
        )
        table = _table([title_of(board.first), *titles])
        for line in lines:
            table.add_row(printable(line.model), *(_score(c) if c else "" for c in line.cells))
        yield table


def _score(cell: Standing) -> Text:
    """The score over its interval. An unranked row takes one line, without its interval."""
    score = Text(figure(cell, cell.value) + " *" * bool(cell.gap_real))
    if cell.role in RANKED and cell.ci_low is not None:
        # Without leading zeros, four scores and a long name fit in 80 columns.
        score.append("\n" + re.sub(r"\b0(?=\.\d{3})", "", interval(cell)), style="dim")
    return score


def _remarks(board: Board, grid: Grid) -> dict[str, list[str]]:
    """What all lines share is said once, and the rest together for the models that agree."""
    shared = grid.shared_remarks
    remarks = defaultdict(list, {"; ".join(shared): [line.model for line in grid.lines]})
    for line in grid.lines:
        own = [board.why_passed(line.lead.model), *(r for r in line.remarks if r not in shared)]
        remarks["; ".join(filter(None, own))].append(line.model)
    return {remark: models for remark, models in remarks.items() if remark}


def _gaps(comparison: "Comparison") -> Table:
    title = comparison.task + (f" on {comparison.dataset}" if comparison.dataset else "")
    table = _table([title, "n", "A", "B", "A - B", "95% interval", "gap"])
    labelled = [(gap.metric, gap) for gap in comparison.gaps]
    for tag, (gap, *_others) in comparison.by_origin.items():
        labelled.append((f"{gap.metric}, {tag.removeprefix('origin:')} alone", gap))
    for label, gap in labelled:
        metric = metric_named(comparison.task, gap.metric)
        ends, verdict = "", f"under {MIN_CLUSTERS} videos"
        if gap.ci_low is not None:
            ends = f"{rounded(metric, gap.ci_low, '+')}..{rounded(metric, gap.ci_high, '+')}"
            verdict = {comparison.a: "A is better", comparison.b: "B is better"}.get(
                gap.better or "", "could be chance"
            )
        means = (rounded(metric, mean) for mean in (gap.a, gap.b))
        table.add_row(
            label, str(gap.n), *means, rounded(metric, gap.difference, "+"), ends, verdict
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
    """The text on one line of at most `width`, without control characters."""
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
        return printable(", ".join(map(str, value)))
    return "" if value is None else printable(str(value))
