"""Which of the frames that a model saw are pictured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reeltext.text.span import Box
from reeltext.web.report.pictures import Thumbnail

_LARGEST_SIDE = 1920
ALL_PICTURED = 32
"""Up to this many frames, each has a picture."""
_SPREAD_FRAMES = 16
_NEAR_FRAMES = 2


@dataclass(frozen=True, eq=False)
class Strip:
    """The frames of one request, which the questions and models that were given them share."""

    times: NDArray[np.float64]
    crops: Sequence[Box]
    max_side: int | None

    def shots(self, evidence: float | None) -> list[Thumbnail]:
        """An even spread, and the frames on either side of the evidence."""
        places = set(self._spread)
        if evidence is not None:
            after = int(np.searchsorted(self.times, evidence))
            places.update(
                range(max(after - _NEAR_FRAMES, 0), min(after + _NEAR_FRAMES, len(self.times)))
            )
        side = self.max_side or _LARGEST_SIDE
        return [
            Thumbnail(float(self.times[place]), side, self.crops[place] if self.crops else None)
            for place in sorted(places)
        ]

    @cached_property
    def _spread(self) -> list[int]:
        if len(self.times) <= ALL_PICTURED:
            return list(range(len(self.times)))
        # The first frame in each stretch of a power of two seconds, counted from the video's
        # start: windows of any length and offset then choose the same few frames.
        span = max(self.times[-1] - self.times[0], 1)
        stretches = self.times // 2 ** math.ceil(math.log2(span / _SPREAD_FRAMES))
        return (np.flatnonzero(np.diff(stretches)) + 1).tolist()
