"""The difference between two systems that were scored on the same items."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from reeltext.metrics.intervals import MIN_CLUSTERS, clustered_variance, t_quantile


@dataclass(frozen=True)
class Difference:
    """A paired difference, with its interval."""

    value: float
    """The mean of the first system's score less the second's."""
    n: int
    n_videos: int
    ci_low: float | None
    ci_high: float | None
    """The 95% interval, which is None with too few videos."""
    p_value: float | None = None
    """Two-sided, and before any correction for other tests."""

    @property
    def real(self) -> bool:
        """Whether the interval leaves out zero, which is the verdict of this test alone."""
        if self.ci_low is None or self.ci_high is None:
            return False
        return self.ci_low > 0 or self.ci_high < 0


def paired_difference(
    first: ArrayLike,
    second: ArrayLike,
    videos: ArrayLike,
    top: float | None,
    run_variance: float = 0.0,
) -> Difference:
    """A t interval on the differences of at least one item, clustered by video.

    Where `top` is a full win, the interval is at least as wide as that of independent items with
    one more full win for each side (Bonett and Price 2012). Otherwise a few items that happen to
    agree would give an interval of no width. `run_variance` is as in `clustered_interval`.
    """
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    mean = float(gaps.mean())
    count, variance = clustered_variance(gaps, videos)
    if count < MIN_CLUSTERS:
        return Difference(mean, len(gaps), count, None, None)
    errors = [((variance + run_variance) ** 0.5, count)]
    if top is not None:
        padded = np.append(gaps, [top, -top])
        errors.append(((float(padded.var()) / len(padded) + run_variance) ** 0.5, len(gaps)))
    margin = max(error * t_quantile(size) for error, size in errors)
    p_value = max(_p_value(mean, error, size) for error, size in errors)
    limit = np.inf if top is None else max(float(top), float(np.abs(gaps).max()))
    low, high = max(mean - margin, -limit), min(mean + margin, limit)
    return Difference(mean, len(gaps), count, low, high, p_value)


def _p_value(mean: float, error: float, size: int) -> float:
    if not error:
        return float(not mean)
    return 2 * float(scipy.special.stdtr(size - 1, -abs(mean) / error))
