"""Geometry of upright boxes."""

from collections.abc import Iterable
from typing import Protocol

from reeltext.text.span import Box


class Line(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def box(self) -> Box: ...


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
    across = min(box[2], by[2]) - max(box[0], by[0])
    down = min(box[3], by[3]) - max(box[1], by[1])
    return across * down / (width(box) * height(box)) if across > 0 and down > 0 else 0.0


def same_place(one: Box, other: Box) -> bool:
    """Whether most of either box lies inside the other."""
    return max(covered(one, other), covered(other, one)) > 0.6


def same_row(one: Box, other: Box) -> bool:
    return abs(shift(one, other)[1]) < min(height(one), height(other)) / 2


def text_of(lines: Iterable[Line]) -> str:
    """The text in reading order: rows from the top, each from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if rows and same_row(rows[-1][0].box, line.box):
            rows[-1].append(line)
        else:
            rows.append([line])
    ordered = (sorted(row, key=lambda line: line.box[0]) for row in rows)
    return "\n".join(" ".join(line.text for line in row) for row in ordered)
