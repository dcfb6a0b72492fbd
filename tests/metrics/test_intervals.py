import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reeltext.metrics.intervals import clustered_interval

VIDEOS = np.repeat(np.arange(10), 20).astype(str).tolist()


@pytest.mark.parametrize("rate", [0.03, 0.2, 0.5])
def test_ten_clustered_videos_are_covered(rate):
    draw, covered = np.random.default_rng(0), 0
    for _ in range(600):
        rates = np.repeat(draw.beta(rate * 19, (1 - rate) * 19, 10), 20)
        low, high = clustered_interval((draw.random(200) < rates).tolist(), VIDEOS, 1)
        covered += low <= rate <= high
    assert 0.92 <= covered / 600 < 1


def test_scores_that_agree_within_videos_widen_the_interval():
    bunched = clustered_interval([1] * 100 + [0] * 100, VIDEOS, 1)
    spread = clustered_interval([1, 0] * 100, VIDEOS, 1)
    assert bunched[1] - bunched[0] > 3 * (spread[1] - spread[0])


def test_independent_unbounded_values_get_students_interval():
    values = [3.0, -1.0, 8.0, 2.5, 40.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert clustered_interval(values, list("abcde"), None) == pytest.approx(tuple(expected))


def test_all_misses_still_leave_room_above():
    low, high = clustered_interval([0] * 200, VIDEOS, 1)
    assert low == 0 < high < 0.05


@given(st.lists(st.floats(0, 10), min_size=3, max_size=30))
def test_an_interval_holds_its_mean_and_stays_in_bounds(values):
    low, high = clustered_interval(values, [str(i % 3) for i in range(len(values))], 10)
    assert 0 <= low <= np.mean(values) + 1e-9
    assert np.mean(values) - 1e-9 <= high <= 10


def test_three_perfect_frames_prove_little_and_stay_in_range():
    assert clustered_interval([100] * 3, list("abc"), 100) == pytest.approx((29.2, 100), abs=0.1)
    low, high = clustered_interval([100, 5, 20], list("abc"), 100)
    assert 0 < low < high < 100


@pytest.mark.parametrize("videos", [3, 10])
def test_error_rates_with_rambling_replies_are_covered(videos):
    draw, covered = np.random.default_rng(0), 0
    clusters = np.repeat(np.arange(videos), 10)
    for _ in range(400):
        usual = draw.beta(1, 9, videos)[clusters]
        rates = np.where(draw.random(len(clusters)) < 0.05, draw.uniform(1, 5, len(usual)), usual)
        low, high = clustered_interval(rates, clusters, 1)
        covered += 0 <= low <= 0.95 * 0.1 + 0.05 * 3 <= high
    assert covered / 400 >= 0.9
