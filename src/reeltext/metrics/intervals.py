"""95% intervals for a mean whose values are correlated within clusters."""

from math import inf

import numpy as np
import scipy  # Loads `special` on first use, which commands that only list things never reach.
from numpy.typing import ArrayLike, NDArray

MIN_CLUSTERS = 3
_TAIL_SHARE = 0.025


def clustered_interval(
    values: ArrayLike, clusters: ArrayLike, top: float | None, run_variance: float = 0.0
) -> tuple[float, float] | None:
    """The 95% interval of a mean, or None if there are too few clusters to tell.

    It is Korn–Graubard for values between 0 and `top`, and a t interval where `top` is None. The
    range stretches to take in any value outside it, such as the error rate of a reply that rambles.
    `run_variance` is what replicates add to the variance of the mean.
    """
    scores = np.asarray(values, dtype=float)
    count, variance = clustered_variance(scores, clusters)
    if count < MIN_CLUSTERS:
        return None
    mean, variance = float(scores.mean()), variance + run_variance
    if top is None:
        margin = t_quantile(count) * variance**0.5
        return mean - margin, mean + margin
    bottom = min(float(scores.min()), 0.0)
    span = max(float(scores.max()), top) - bottom
    low, high = _korn_graubard((mean - bottom) / span, variance / span**2, len(scores), count)
    return bottom + low * span, bottom + high * span


def clustered_variance(values: NDArray[np.float64], clusters: ArrayLike) -> tuple[int, float]:
    """The number of clusters, and the variance of the mean, which is infinite with only one."""
    names, membership = np.unique(clusters, return_inverse=True)
    count = len(names)
    if count < 2:
        return count, inf
    residuals = np.bincount(membership, weights=values - values.mean())
    return count, count / (count - 1) * float(residuals @ residuals) / len(values) ** 2


def _korn_graubard(mean: float, variance: float, size: int, clusters: int) -> tuple[float, float]:
    """The Clopper–Pearson interval at the effective sample size, for a mean from 0 to 1."""
    effective = min(size, mean * (1 - mean) / variance) if variance > 1e-15 else size
    effective *= (t_quantile(size) / t_quantile(clusters)) ** 2
    hits, misses = effective * mean, effective * (1 - mean)
    low = float(scipy.special.betaincinv(hits, misses + 1, _TAIL_SHARE)) if hits > 0 else 0.0
    high = float(scipy.special.betaincinv(hits + 1, misses, 1 - _TAIL_SHARE)) if misses > 0 else 1.0
    return low, high


def t_quantile(count: int) -> float:
    """How many standard errors a 95% interval reaches, for the mean of `count` values."""
    return float(scipy.special.stdtrit(count - 1, 1 - _TAIL_SHARE))
