"""Tests the gaps between the rows of a leaderboard, all of them as one family."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import polars as pl

from reeltext.evaluation.results.boards import Board, boards
from reeltext.evaluation.results.pairing import by_model, difference
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.metrics.holm import ALPHA, adjusted_p_values
from reeltext.metrics.paired import Difference
from reeltext.study.tags import tagged
from reeltext.tasks.task import Metric

BoardKey = tuple[str, str | None]
"""A task's name and a dataset."""

_HEADLINE_SHARE = 0.8
"""The part of a board's error rate that goes to the metric that ranks it."""


@dataclass(frozen=True)
class _Pair:
    """Two rows of one table, the one with the better mean first."""

    upper: Standing
    lower: Standing
    metric: Metric
    gap: Difference
    is_headline: bool
    is_adjacent: bool = False


def corrected(tests: Sequence[tuple[BoardKey, bool, float | None]]) -> list[float | None]:
    """The p-values after Holm's correction, and None for a gap that cannot be tested.

    Each test comes with its board, and with whether it is on the metric that ranks that board.
    The boards share the error rate equally, and within each that metric has four fifths of it.
    """
    testable = [
        (place, board, is_headline, p_value)
        for place, (board, is_headline, p_value) in enumerate(tests)
        if p_value is not None
    ]
    sizes = Counter((board, is_headline) for _, board, is_headline, _ in testable)
    weights = [
        (_HEADLINE_SHARE if is_headline else 1 - _HEADLINE_SHARE) / sizes[board, is_headline]
        for _, board, is_headline, _ in testable
    ]
    adjusted = adjusted_p_values([p for *_, p in testable], weights)
    by_place = {place: p for (place, *_), p in zip(testable, adjusted, strict=True)}
    return [by_place.get(place) for place in range(len(tests))]


def mark_gaps(
    standings: Sequence[Standing], scores: Mapping[BoardKey, pl.DataFrame]
) -> list[Standing]:
    """The standings, each with its gap to the next best and the rows that it really beats."""
    found = [(board, scores[board.task.name, board.dataset]) for board in boards(standings)]
    pairs = [pair for board, rows in found for pair in _pairs(board, rows)]
    tests = [((p.upper.task, p.upper.dataset), p.is_headline, p.gap.p_value) for p in pairs]
    beats, marked = defaultdict(list), {}
    for pair, p_value in zip(pairs, corrected(tests), strict=True):
        # On the items that two models share, the lower of them can be the better.
        real = p_value is not None and p_value < ALPHA and pair.metric.sign * pair.gap.value > 0
        if real:
            beats[pair.upper].append(pair.lower.model)
        if pair.is_adjacent:
            marked[pair.upper] = replace(
                pair.upper,
                next_model=pair.lower.model,
                gap=pair.gap.value,
                gap_ci_low=pair.gap.ci_low,
                gap_ci_high=pair.gap.ci_high,
                gap_p=p_value,
                gap_real=real,
            )
    return [
        replace(marked.get(row, row), beats=tuple(beats[row]))
        if row in beats or row in marked
        else row
        for row in standings
    ]


def _pairs(board: Board, scores: pl.DataFrame) -> Iterator[_Pair]:
    """Every two models of one role, overall and on each origin of items that is pooled."""
    for tag in (None, *board.pooled):
        rows = by_model(scores.filter(tagged([tag])) if tag else scores)
        for metric, role in product(board.metrics, RANKED):
            ranking = board.ranking(role, metric, tag)
            is_headline = tag is None and metric == board.first
            for (i, upper), (j, lower) in combinations(enumerate(ranking), 2):
                if gap := difference(metric, rows[upper.model], rows[lower.model]):
                    yield _Pair(upper, lower, metric, gap, is_headline, is_adjacent=j == i + 1)
        if tag is None:
            yield from _against_own_evidence(board, rows)


def _against_own_evidence(board: Board, rows: Mapping[str, pl.DataFrame]) -> Iterator[_Pair]:
    models = {row.model: row for role in RANKED for row in board.ranking(role)}
    for control in board.ranking("ceiling"):
        model = models.get(control.reference_to or "")
        if model and (gap := difference(board.first, rows[model.model], rows[control.model])):
            yield _Pair(model, control, board.first, gap, is_headline=False)
