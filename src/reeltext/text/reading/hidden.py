"""Lines that have left their place, and are known again with no OCR if they come back to it.

A presenter steps aside, a menu closes, or a tab is opened again.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from reeltext.text.boxes import padded, width
from reeltext.text.engine import Picture
from reeltext.text.reading.change import BLANK_DETAIL, HALO_PIXELS, pixels_of
from reeltext.text.reading.following import KnownLine

_MAX_LINES, _MAX_LINE_PIXELS = 600, 150_000
"""These bound the memory."""
_MAX_MISFIT_SHARE = 0.5
"""Of a line's contrast. A place that differs by more is not compared stroke by stroke."""


@dataclass(frozen=True, eq=False)
class HiddenLine:
    """A line, with the detail in and around it when it was last seen."""

    line: KnownLine
    area: tuple[slice, slice]
    surroundings: Picture
    contrast: float
    """The sum of the distances of the line's pixels from blank."""

    def may_show_in(self, detail: Picture) -> bool:
        misfit = cv2.norm(self.line.look, detail[self.line.area], cv2.NORM_L1)
        return misfit < _MAX_MISFIT_SHARE * self.contrast


class HiddenLines:
    """The latest lines to have gone."""

    def __init__(self) -> None:
        self._lines: deque[HiddenLine] = deque(maxlen=_MAX_LINES)

    def add(self, line: KnownLine, seen: Picture) -> None:
        """`seen` is the detail of the frame that last showed it."""
        area = pixels_of(padded(line.reading.box, HALO_PIXELS, HALO_PIXELS))
        if line.look.size and seen[area].size <= _MAX_LINE_PIXELS:
            contrast = cv2.norm(line.look, np.full_like(line.look, BLANK_DETAIL), cv2.NORM_L1)
            self._lines.appendleft(HiddenLine(line, area, seen[area].copy(), contrast))

    def take_shown(self, known: Sequence[KnownLine], detail: Picture) -> list[HiddenLine]:
        """Those that a frame shows again, clear of the known lines. The longest in a place wins."""
        alike = [hidden for hidden in self._lines if hidden.may_show_in(detail)]
        taken, shown = list(known), []
        for hidden in sorted(alike, key=lambda hidden: -width(hidden.line.reading.box)):
            if not any(map(hidden.line.overlaps, taken)) and hidden.line.shows_in(detail):
                taken.append(hidden.line)
                shown.append(hidden)
                self._lines.remove(hidden)
        return shown
