"""How often a whole leaderboard claims what is not so, and finds what is, on seeded scores."""

import numpy as np
import pytest

from benchmarks.verdicts import VIDEOS, answers, guess_is_above_chance, leaderboard, table
from reeltext.evaluation.results.figures import against_chance
from reeltext.evaluation.results.gaps import corrected
from reeltext.metrics.holm import ALPHA, adjusted_p_values
from reeltext.metrics.paired import paired_difference


def real_pairs(scores, videos=VIDEOS):
    """The pairs of models with a real gap, where `scores` is by board, metric, model and item."""
    tests = {
        (board, metric, a, b): paired_difference(rows[a], rows[b], videos, 1).p_value
        for board, metrics in enumerate(scores)
        for metric, rows in enumerate(metrics)
        for b in range(len(rows))
        for a in range(b)
    }
    adjusted = corrected([((str(b), None), m == 0, p) for (b, m, *_), p in tests.items()])
    return {test for test, p in zip(tests, adjusted, strict=True) if p < ALPHA}


def test_holm_s_correction_matches_a_worked_example():
    adjusted = adjusted_p_values([0.01, 0.04, 0.03, 0.005], [1] * 4)
    assert adjusted == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 10])
def test_eight_equal_models_seldom_show_any_real_gap(count):
    draw, videos = np.random.default_rng(0), VIDEOS[: 20 * count]
    reports = ([[answers(draw, [0.5] * 8, videos)]] for _ in range(300))
    assert np.mean([bool(real_pairs(report, videos)) for report in reports]) <= 0.05


def test_more_tasks_and_metrics_bring_no_more_false_gaps():
    draw = np.random.default_rng(1)
    reports = ([[answers(draw, [0.5] * 8) for _ in "ab"] for _ in "xy"] for _ in range(100))
    assert np.mean([bool(real_pairs(report)) for report in reports]) <= 0.05


def test_a_true_gap_of_a_fifth_is_found_in_most_reports():
    draw = np.random.default_rng(2)
    reports = ([[answers(draw, [0.6, 0.4]) for _ in "abcd"] for _ in "xy"] for _ in range(200))
    assert np.mean([(0, 0, 0, 1) in real_pairs(report) for report in reports]) > 0.7


@pytest.mark.slow
def test_the_leaderboard_applies_the_correction():
    draw = np.random.default_rng(3)
    boards = [
        leaderboard(table(dict(zip("abcdefgh", answers(draw, [0.5] * 8), strict=True))))
        for _ in range(20)
    ]
    assert sum(any(row.beats for row in board.values()) for board in boards) <= 1
    better = leaderboard(table(dict(zip("ab", answers(draw, [0.7, 0.3]), strict=True))))["a"]
    assert (better.beats, better.gap_p < ALPHA) == (("b",), True)


def test_a_guess_is_seldom_above_chance_whatever_its_name():
    draw = np.random.default_rng(4)
    assert sum(guess_is_above_chance(draw) for _ in range(40)) <= 2


def test_one_right_of_five_is_no_different_from_chance():
    rows = leaderboard(table({"one": [1, 0, 0, 0, 0], "all": [1] * 5}, videos=np.arange(5)))
    assert rows["one"].ci_low > rows["one"].chance
    assert against_chance(rows["one"]) == "no different from chance"
    assert against_chance(rows["all"]) == "above chance"


def test_replicates_give_one_row_whose_interval_counts_runs_that_shift():
    draw = np.random.default_rng(5)
    shifting = draw.random((3, 200)) < np.array([[0.2], [0.5], [0.8]])
    rows = leaderboard(table({"shifting": shifting, "steady": draw.permuted(shifting, axis=0)}))
    shifts, steady = rows["shifting"], rows["steady"]
    assert (shifts.n, shifts.repeats, shifts.value) == (200, 3, pytest.approx(steady.value))
    assert shifts.spread == pytest.approx(shifting.mean(axis=1).std(ddof=1))
    assert shifts.ci_high - shifts.ci_low > 3 * (steady.ci_high - steady.ci_low)
