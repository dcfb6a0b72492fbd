"""Which parts of a frame are worth the detector's time, and running it on those alone."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from reeltext.text.boxes import around, covered, height, width
from reeltext.text.engine import Engine, Picture, Quad, box_in, box_of
from reeltext.text.lines import without_overlaps
from reeltext.text.reading.change import Mask
from reeltext.text.span import Box

_CELLS_DOWN = 45
"""A frame's short side has so many cells, each about as tall as small text."""
_WIDTHS = (96, 128, 192, 256, 320, 384, 480, 608, 736, 896, 1184, 2000)
_HEIGHTS = (48, 80, 112, 144, 208, 272, 336, 432, 528, 656, 1168, 2000)
"""A region is grown to one of these sizes, since the detector is compiled for each."""
_LEGIBLE_HEIGHT_PIXELS = 16
_CALL_PIXELS = 18_000
"""What one more call to the detector costs, in pixels of its input."""


class Grid:
    """A frame divided into square cells."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.side = max(4, round(min(shape[:2]) / _CELLS_DOWN))
        self.shape = max(1, shape[0] // self.side), max(1, shape[1] // self.side)

    def shares(self, mask: Mask) -> NDArray[np.float32]:
        """The share of each cell's pixels that are set."""
        rows, columns = self.shape
        whole = mask[: rows * self.side, : columns * self.side].view(np.uint8) * np.uint8(255)
        small = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
        return np.asarray(small / 255, np.float32)

    def pixels(self, cells: Mask, shape: tuple[int, ...]) -> Mask:
        """The set cells as a mask of a frame's pixels."""
        grown = cv2.resize(cells.view(np.uint8), shape[1::-1], interpolation=cv2.INTER_NEAREST)
        return np.asarray(grown, np.uint8).view(np.bool_)

    def boxes(self, cells: Mask) -> list[Box]:
        """A box around each group of set cells, with a margin that spans the gaps between words."""
        grown = cv2.dilate(cells.view(np.uint8), np.ones((3, 7), np.uint8))
        groups = cv2.connectedComponentsWithStats(grown)[2][1:, :4] * self.side
        return [(x, y, x + columns, y + rows) for x, y, columns, rows in groups.tolist()]


@dataclass(frozen=True)
class Region:
    """A part of a frame, and the factor by which it is scaled for the detector."""

    box: Box
    scale: float

    @property
    def cost(self) -> float:
        """The detector's work on this region, in pixels of its input."""
        return width(self.box) * height(self.box) * self.scale**2 + _CALL_PIXELS

    def joined(self, other: "Region") -> "Region":
        return Region(around([self.box, other.box]), max(self.scale, other.scale))


def merged(regions: Iterable[Region]) -> list[Region]:
    """The regions, with any two made one where that costs the detector no more."""
    left = list(regions)
    while True:
        pairs = combinations(left, 2)
        pair = next(((a, b) for a, b in pairs if a.joined(b).cost <= a.cost + b.cost), None)
        if pair is None:
            return left
        left = [pair[0].joined(pair[1]), *(each for each in left if each not in pair)]


def detect_in(
    engine: Engine, frame: Picture, regions: Sequence[Region], is_wanted: Callable[[Box], bool]
) -> list[Quad]:
    """The wanted lines that lie in any of the regions, each once and whole."""
    found: dict[Box, Quad] = {}

    def is_found(box: Box) -> bool:
        return any(covered(box, other) > 0.6 for other in found)

    def keep(quads: Sequence[Quad]) -> None:
        boxes = map(box_of, quads)
        found.update({box: x for box, x in zip(boxes, quads, strict=True) if not is_found(box)})

    cut_lines = []
    for region in sorted(regions, key=lambda region: -region.scale):
        quads, cut = _detect(engine, frame, region)
        keep(quads)
        cut_lines += [(box, min(region.scale, legible_scale(box))) for box in cut]
    rows = (
        Region((0, box[1] - height(box) / 2, frame.shape[1], box[3] + height(box) / 2), scale)
        for box, scale in cut_lines
        if not is_found(box) and is_wanted(box)
    )
    for row in merged(rows):
        keep(_detect(engine, frame, row)[0])
    return [x for x in without_overlaps(list(found.values())) if is_wanted(box_in(frame, x))]


def legible_scale(line: Box) -> float:
    """The factor that makes a line as small as the detector still finds it reliably."""
    return _LEGIBLE_HEIGHT_PIXELS / max(1.0, height(line))


def _detect(engine: Engine, frame: Picture, region: Region) -> tuple[list[Quad], list[Box]]:
    """The region's whole lines, and the boxes of those that run out of the crop."""
    left, right = _extent(region.box[::2], frame.shape[1], _WIDTHS, region.scale)
    top, bottom = _extent(region.box[1::2], len(frame), _HEIGHTS, region.scale)
    crop = frame[top:bottom, left:right]
    pixels = math.ceil(crop[..., 0].size * region.scale**2)
    # Only the crop's own edges cut a line, and not the frame's.
    inner = (
        left + 3 if left else -math.inf,
        top + 1 if top else -math.inf,
        right - 3 if right < frame.shape[1] else math.inf,
        bottom - 1 if bottom < len(frame) else math.inf,
    )
    whole, cut = [], []
    for own in engine.detect(crop, [(0, len(crop))], pixels):
        box = box_of(quad := own + np.array([left, top], np.float32))
        if covered(box, inner) > 0.9999:
            whole.append(quad)
        elif covered(box, region.box) > 0.5 and width(box) > 1.5 * height(box):
            cut.append(box)
    return whole, cut


def _extent(
    wanted: Sequence[float], limit: int, sizes: Sequence[int], scale: float
) -> tuple[int, int]:
    """A range of the next size up, around the wanted one and within the frame."""
    first, last = max(0.0, wanted[0]), min(limit, wanted[1])
    size = min(limit, next((int(x / scale) for x in sizes if x / scale >= last - first), limit))
    start = min(max(0, round((first + last - size) / 2)), limit - size)
    return start, start + size
