"""Lines read lately, known again by their look wherever they turn up."""

from collections import deque
from dataclasses import dataclass, replace

import cv2

from reeltext.text.boxes import core, height, width
from reeltext.text.engine import Picture, Reading
from reeltext.text.reading.change import changed, pixels_of, same_strokes
from reeltext.text.span import Box

_LINES = 256
_LARGEST = 150_000
"""The most pixels of a line that is kept, which bounds the memory."""
_TRIES = 6
_SURE, _MOST_READINGS = 0.98, 3


@dataclass(eq=False)
class _Known:
    """A line's look, with the clearest of its readings."""

    reading: Reading
    look: Picture
    readings: int = 1


class RecentLines:
    """Spares recognition when a page scrolls, a cursor blinks or a pointer moves off a line.

    If `lenient`, also when the picture behind a line changes, once the line is surely read.
    """

    def __init__(self, *, lenient: bool = False) -> None:
        self._lenient = lenient
        self._lines: deque[_Known] = deque(maxlen=_LINES)
        self._unsure: dict[Box, _Known] = {}

    def add(self, reading: Reading, detail: Picture) -> Reading:
        """Returns the clearest reading of that line so far."""
        if known := self._unsure.pop(reading.box, None):
            known.readings += 1
            known.reading = max(known.reading, reading, key=lambda each: each.confidence)
            return replace(known.reading, box=reading.box)
        look = detail[pixels_of(core(reading.box))]
        if (reading.text or self._lenient) and 0 < look[..., 0].size <= _LARGEST:
            self._lines.appendleft(_Known(reading, look.copy()))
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
            if abs(width(known.reading.box) - across) <= slack
            and abs(height(known.reading.box) - down) <= slack
            and known.look.shape[0] <= around.shape[0]
            and known.look.shape[1] <= around.shape[1]
        ]
        for known in alike[:_TRIES]:
            look = known.look
            misfit = cv2.matchTemplate(around[..., 1], look[..., 1], cv2.TM_SQDIFF)
            x, y = cv2.minMaxLoc(misfit)[2]
            now = around[y : y + look.shape[0], x : x + look.shape[1]]
            if not changed(look, now).any():
                return replace(known.reading, box=box)
            if self._lenient and same_strokes(look, now):
                if known.reading.confidence >= _SURE or known.readings >= _MOST_READINGS:
                    return replace(known.reading, box=box)
                self._unsure[box] = known
                break
        return None
