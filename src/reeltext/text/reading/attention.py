"""Deciding where, and how often, a coarse scan looks for new text."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from reeltext.text.boxes import core, covered, height, padded
from reeltext.text.engine import Picture
from reeltext.text.reading.change import Mask, pixels_of
from reeltext.text.reading.regions import Grid, Region, legible_scale
from reeltext.text.span import Box

_FINE_PIXELS, _ROUGH_PIXELS = 750_000, 200_000
"""What the detector would be given of a whole frame: for small text, and for any other."""
_MAX_ENLARGEMENT = 1.3
MIN_NEW_SHARE = 0.04
"""Of a cell's pixels. Fewer new strokes are a codec's noise."""
_MIN_UPRIGHT_LEVELS, _MIN_TEXT_SHARE = 14, 0.14
"""Small text has upright strokes of this contrast, on this share of the pixels of a few cells."""
_MIN_PAGE_TEXT_SHARE = 0.05
_MIN_CALM_SHARE = 0.8
_SWEEP_SAMPLES, _IDLE_SWEEP_SAMPLES = 2, 3
"""Moving strokes are looked at every so many samples: after a find, and while nothing shows."""
_MAX_SWEPT_MISSES = 4
_MAX_WAIT_SAMPLES = 8
"""Where the same scene has shown no text time after time, looks come this far apart."""
_MIN_CUT_SHARE = 0.3
"""A sample of which more has changed is a new scene, where earlier misses say nothing."""


class Attention:
    """Chooses the regions of each sample that go to the detector.

    New strokes that hold still are looked at straight away, and those that move in a sweep every
    few samples. Each look that finds nothing doubles the wait in its cells, so a webcam, a
    presenter or a pointer soon costs little.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.grid, self._shape = Grid(shape), shape
        self._fine = min(_MAX_ENLARGEMENT, math.sqrt(_FINE_PIXELS / math.prod(shape)))
        self._rough = min(self._fine, math.sqrt(_ROUGH_PIXELS / math.prod(shape)))
        self._misses = np.zeros(self.grid.shape, np.int64)
        self._waited = np.zeros(self.grid.shape, np.int64)
        self._until_sweep = 0
        self._overlooked: Mask = np.zeros(self.grid.shape, np.bool_)

    def tick(self, change: float) -> None:
        """Begin a sample, of which the share `change` differs from the last."""
        self._waited += 1
        self._until_sweep -= 1
        if change > _MIN_CUT_SHARE:
            self._misses[:] = 0

    def regions(
        self,
        detail: Picture,
        new: Mask,
        held: Mask,
        steady: Mask,
        lines: Sequence[Box],
        *,
        is_page: bool,
    ) -> list[Region]:
        """Where to look among the `new` strokes.

        `held` ones last half a step to one side of the sample, and `steady` ones to both sides.
        `lines` are the known ones, whose size tells that of new text beside them. On a page,
        whose text is small, even a lone faint line is looked at closely.
        """
        grid = self.grid
        upright = cv2.absdiff(detail, np.roll(detail, 2, axis=1)) > _MIN_UPRIGHT_LEVELS
        text, loose = (cv2.blur(grid.shares(upright & x), (3, 1)) for x in (held, new & ~held))
        least = _MIN_PAGE_TEXT_SHARE if is_page else _MIN_TEXT_SHARE
        is_text = (text > least) & (text > 2 * loose)
        shares = grid.shares(new)
        wait = np.minimum(2 ** np.minimum(self._misses, _MAX_SWEPT_MISSES), _MAX_WAIT_SAMPLES)
        others = (shares > MIN_NEW_SHARE) & (self._waited >= wait) & ~is_text
        if self._until_sweep > 0:
            others &= cv2.blur(grid.shares(steady), (5, 3)) > _MIN_CALM_SHARE * cv2.blur(
                shares, (5, 3)
            )
        is_text &= 4 * self._waited >= wait
        self._overlooked = (text + loose > least) & ~is_text
        return [
            *(Region(box, self._scale_among(box, lines)) for box in grid.boxes(is_text)),
            *(Region(box, self._rough) for box in grid.boxes(others)),
        ]

    def settled_by(self, regions: Sequence[Region]) -> Mask:
        """The pixels that these looks account for: not what may be too small for a rough one."""
        looked = np.zeros(self._shape, np.bool_)
        for region in regions:
            looked[pixels_of(region.box)] = True
        return looked & ~self.grid.pixels(self._overlooked, self._shape)

    def region_of(self, line: Box) -> Region:
        """Where to look for what has taken a line's place."""
        box = padded(line, 2 * height(line), height(line) / 2)
        return Region(box, self._scale_among(box, [line]))

    def learn(self, regions: Sequence[Region], found: Sequence[Box]) -> None:
        """Note where the detector has looked, and the legible lines that were new there."""
        for region in regions:
            cells = self._cells(region.box)
            self._misses[cells] += self._waited[cells] > 0
            self._waited[cells] = 0
        for box in found:
            self._misses[self._cells(padded(box, 8 * height(box), 2 * height(box)))] = 0
        if self._until_sweep <= 0:
            self._until_sweep = _SWEEP_SAMPLES if found else _IDLE_SWEEP_SAMPLES

    def _scale_among(self, box: Box, lines: Sequence[Box]) -> float:
        """The scale for a region, by the smallest of the lines in it. With none, the finest."""
        needed = (legible_scale(line) for line in lines if covered(core(line), box) > 0)
        return min(self._fine, max(self._rough, max(needed, default=self._fine)))

    def _cells(self, box: Box) -> tuple[slice, slice]:
        left, top, right, bottom = (edge / self.grid.side for edge in box)
        return pixels_of((left, top, right, bottom))
