"""Geometry of upright boxes."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from reeltext.text.span import Box


class Line(Protocol):
    """A text at a place."""

    @property
    def text(self) -> str: ...

    @property
    def box(self) -> Box: ...

    @property
    def slant(self) -> float: ...


AnyLine = TypeVar("AnyLine", bound=Line)
_MIN_SLANT_DEGREES = 1.0
"""Below this, a slant is the detector's own unsteadiness."""


def width(box: Box) -> float:
    return box[2] - box[0]


def height(box: Box) -> float:
    return box[3] - box[1]


def core(box: Box) -> Box:
    """A box without the padding above and below, into which the next lines reach."""
    padding = height(box) / 8
    return box[0], box[1] + padding, box[2], box[3] - padding


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def around(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def padded(box: Box, across: float, down: float) -> Box:
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def shift(old: Box, new: Box) -> tuple[float, float]:
    """How far the centre moves, rightward and downward."""
    return (new[0] + new[2] - old[0] - old[2]) / 2, (new[1] + new[3] - old[1] - old[3]) / 2


def covered(box: Box, by: Box) -> float:
    """The share of `box` that lies inside `by`."""
    if box[3] <= by[1] or by[3] <= box[1]:  # Most pairs, and a page has thousands.
        return 0.0
    across = min(box[2], by[2]) - max(box[0], by[0])
    down = min(box[3], by[3]) - max(box[1], by[1])
    return across * down / (width(box) * height(box)) if across > 0 and down > 0 else 0.0


def same_place(one: Box, other: Box) -> bool:
    """Whether most of either box lies inside the other."""
    return max(covered(one, other), covered(other, one)) > 0.6


def same_row(one: Box, other: Box) -> bool:
    return abs(shift(one, other)[1]) < min(height(one), height(other)) / 2


def is_right_to_left(text: str) -> bool:
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def is_vertical(line: Line) -> bool:
    """Whether it is a column of Chinese, Japanese or Korean."""
    square = sum(unicodedata.east_asian_width(character) == "W" for character in line.text)
    return square > max(1, len(line.text) / 2) and height(line.box) > 1.5 * width(line.box)


def turned(box: Box) -> Box:
    """A box on a page that is turned, so that columns from the right become rows from the top."""
    return box[1], -box[2], box[3], -box[0]


def page_slant(lines: Iterable[Line]) -> float:
    """The degrees by which most of the lines' length is turned clockwise, or 0 for a level page."""
    ordered = sorted(lines, key=lambda line: line.slant)
    left = sum(width(line.box) for line in ordered) / 2
    for line in ordered:
        if (left := left - width(line.box)) <= 0:
            return line.slant if abs(line.slant) >= _MIN_SLANT_DEGREES else 0.0
    return 0.0


def levelled(box: Box, slant: float) -> Box:
    """A line's box once a page with that slant has been sheared level."""
    if not slant:
        return box
    slope, (across, down) = math.tan(math.radians(slant)), centre(box)
    half = max(height(box) - abs(slope) * width(box), height(box) / 3) / 2
    return box[0], down - slope * across - half, box[2], down - slope * across + half


def rows_of(lines: Iterable[AnyLine]) -> list[list[AnyLine]]:
    """The lines in reading order: rows from the top, and then any columns from the right."""
    listed = list(lines)
    level = [line for line in listed if not is_vertical(line)]
    slant = page_slant(level)
    rows = [(levelled(line.box, slant), line) for line in level]
    columns = [(turned(line.box), line) for line in listed if is_vertical(line)]
    return [*_rows(rows), *_rows(columns)]


def text_of(lines: Iterable[Line]) -> str:
    """The lines' text in reading order, with a line break after each row."""
    return "\n".join(" ".join(line.text for line in row) for row in rows_of(lines))


def _rows(lines: Sequence[tuple[Box, AnyLine]]) -> Iterator[list[AnyLine]]:
    rows: list[list[tuple[Box, AnyLine]]] = []
    for box, line in sorted(lines, key=lambda each: each[0][1] + each[0][3]):
        if rows and same_row(rows[-1][0][0], box):
            rows[-1].append((box, line))
        else:
            rows.append([(box, line)])
    for row in rows:
        ordered = [line for _box, line in sorted(row, key=lambda each: each[0][0])]
        yield ordered[::-1] if is_right_to_left("".join(x.text for x in ordered)) else ordered
