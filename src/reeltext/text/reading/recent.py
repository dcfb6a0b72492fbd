"""Lines read lately, known again by their look wherever they turn up."""

import math
from collections import deque
from dataclasses import dataclass, replace

import cv2

from reeltext.text.boxes import core, height, width
from reeltext.text.engine import Picture, Reading
from reeltext.text.reading.change import changed, pixels_of, same_strokes
from reeltext.text.span import Box

_MAX_LINES = 512
_MAX_LINE_PIXELS = 150_000
"""The most pixels of a line that is kept, which bounds the memory."""
_MAX_TRIES = 6
_SURE_CONFIDENCE, _MAX_READINGS = 0.98, 3


@dataclass(eq=False)
class _Known:
    """A line's look, with the clearest of its readings."""

    reading: Reading
    look: Picture
    size: tuple[float, float]
    readings: int = 1


class RecentLines:
    """A cache of readings, looked up by a line's pixels.

    It spares recognition when a page scrolls, a cursor blinks or a pointer moves off a line; and,
    once a line is surely read, when the picture behind it changes.
    """

    def __init__(self, sure_confidence: float = _SURE_CONFIDENCE) -> None:
        self._sure = sure_confidence
        self._lines: deque[_Known] = deque(maxlen=_MAX_LINES)
        self._unsure: dict[Box, _Known] = {}

    def add(self, reading: Reading, detail: Picture) -> Reading:
        """Returns the clearest reading of that line so far."""
        if known := self._unsure.pop(reading.box, None):
            known.readings += 1
            known.reading = max(known.reading, reading, key=lambda each: each.confidence)
            return replace(known.reading, box=reading.box)
        look, size = detail[pixels_of(core(reading.box))], (width(reading.box), height(reading.box))
        if 0 < math.prod(look.shape[:2]) <= _MAX_LINE_PIXELS:
            self._lines.appendleft(_Known(reading, look.copy(), size))
        return reading

    def find(self, box: Box, detail: Picture) -> Reading | None:
        """The reading of a line that has the size and look of `box`. If None, `add` one."""
        # Boxes vary by a few pixels, but a quarter of their height cannot hide a character.
        slack = max(2.0, height(box) / 4)
        left, top, right, bottom = core(box)
        around = detail[pixels_of((left - slack, top - slack, right + slack, bottom + slack))]
        across, down = width(box), height(box)
        alike = [
            known
            for known in self._lines
            if abs(known.size[0] - across) <= slack
            and abs(known.size[1] - down) <= slack
            and known.look.shape[0] <= around.shape[0]
            and known.look.shape[1] <= around.shape[1]
        ]
        for known in alike[:_MAX_TRIES]:
            look = known.look
            misfit = cv2.matchTemplate(_green(around), _green(look), cv2.TM_SQDIFF)
            x, y = cv2.minMaxLoc(misfit)[2]
            now = around[y : y + look.shape[0], x : x + look.shape[1]]
            if not changed(look, now).any():
                return replace(known.reading, box=box)
            if same_strokes(look, now):
                if known.reading.confidence >= self._sure or known.readings >= _MAX_READINGS:
                    return replace(known.reading, box=box)
                self._unsure[box] = known
                break
        return None


def _green(detail: Picture) -> Picture:
    return detail[..., 1] if detail.ndim == 3 else detail
