"""The difference between two systems that were scored on the same items."""

from dataclasses import dataclass

import numpy as np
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

    @property
    def real(self) -> bool:
        """Whether the interval leaves out zero."""
        if self.ci_low is None or self.ci_high is None:
            return False
        return self.ci_low > 0 or self.ci_high < 0


def paired_difference(
    first: ArrayLike, second: ArrayLike, videos: ArrayLike, top: float | None
) -> Difference:
    """A t interval on the differences of at least one item, clustered by video.

    Where `top` is a full win, the variance is at least that of independent items with
    one more full win for each side (Bonett and Price 2012). Otherwise a few items that happen to
    agree would give an interval of no width.
    """
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    mean = float(gaps.mean())
    count, variance = clustered_variance(gaps, videos)
    if count < MIN_CLUSTERS:
        return Difference(mean, len(gaps), count, None, None)
    if top is not None:
        padded = np.append(gaps, [top, -top])
        variance = max(variance, float(padded.var()) / len(padded))
    margin = t_quantile(count) * variance**0.5
    limit = np.inf if top is None else max(float(top), float(np.abs(gaps).max()))
    return Difference(mean, len(gaps), count, max(mean - margin, -limit), min(mean + margin, limit))
