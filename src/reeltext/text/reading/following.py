"""Finding known lines again in a later frame, in place or scrolled, with no OCR."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2

from reeltext.text.boxes import core, covered, height, width
from reeltext.text.engine import Picture, Reading
from reeltext.text.reading.change import Mask, changed, pixels_of, same_strokes

_MAX_SEARCHES = 5
"""A frame is searched for so many lost lines. The others are tried at their shifts."""
_SEARCHED_HEIGHTS, _SIDEWAYS_HEIGHTS = 6, 2
"""In a line's heights: how much of its beginning is sought, and how far to either side."""
_MIN_SOUGHT_CHARACTERS = 4

Shift = tuple[int, int]


@dataclass(frozen=True, eq=False)
class KnownLine:
    """A reading, with the strokes that it was read from."""

    reading: Reading
    look: Picture

    @classmethod
    def of(cls, reading: Reading, detail: Picture) -> "KnownLine":
        return cls(reading, detail[pixels_of(core(reading.box))].copy())

    @cached_property
    def area(self) -> tuple[slice, slice]:
        return pixels_of(core(self.reading.box))

    def shifted(self, shift: Shift) -> "KnownLine":
        (left, top, right, bottom), (across, down) = self.reading.box, shift
        box = left + across, top + down, right + across, bottom + down
        return KnownLine(replace(self.reading, box=box), self.look)

    def overlaps(self, other: "KnownLine") -> bool:
        """Whether either of the two lies mostly within the other."""
        own, box = self.reading.box, other.reading.box
        is_level = box[1] < own[3] and own[1] < box[3]
        return is_level and max(covered(core(own), box), covered(core(box), own)) > 0.5

    def shows_in(self, detail: Picture) -> bool:
        now = detail[self.area]
        if now.shape != self.look.shape or not now.size:
            return False
        has_digits = any(map(str.isdecimal, self.reading.text))
        return not changed(self.look, now).any() or same_strokes(self.look, now, digits=has_digits)


def follow(
    lines: Sequence[KnownLine], detail: Picture, touched: Mask
) -> tuple[list[KnownLine], list[KnownLine]]:
    """The lines that a frame still shows, at their new places; and those that left their place."""
    kept, gone = list[KnownLine](), list[KnownLine]()
    for line in lines:
        (gone if touched[line.area].any() and not line.shows_in(detail) else kept).append(line)
    shifts, searches = list[Shift](), 0
    for line in sorted(gone, key=lambda line: -width(line.reading.box)):
        moved = next((x for x in map(line.shifted, shifts) if x.shows_in(detail)), None)
        is_distinctive = len(line.reading.text) >= _MIN_SOUGHT_CHARACTERS
        if not moved and is_distinctive and searches < _MAX_SEARCHES:
            searches += 1
            if (shift := _likeliest_shift(line, detail)) and line.shifted(shift).shows_in(detail):
                shifts.append(shift)
                moved = line.shifted(shift)
        if moved and not any(covered(core(moved.reading.box), x.reading.box) > 0.5 for x in kept):
            kept.append(moved)
    return kept, gone


def _likeliest_shift(line: KnownLine, detail: Picture) -> Shift | None:
    """Where the line's beginning fits best, anywhere above or below and a little to the side."""
    rows, columns = line.area
    size = round(height(line.reading.box))
    beginning = line.look[:, : _SEARCHED_HEIGHTS * size]
    left = max(0, columns.start - _SIDEWAYS_HEIGHTS * size)
    strip = detail[:, left : columns.start + beginning.shape[1] + _SIDEWAYS_HEIGHTS * size]
    if not beginning.size or strip.shape[1] < beginning.shape[1]:
        return None
    x, y = cv2.minMaxLoc(cv2.matchTemplate(strip, beginning, cv2.TM_SQDIFF))[2]
    return left + x - columns.start, y - rows.start
