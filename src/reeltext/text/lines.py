"""A line's outline: mending the detector's, and cutting it out of its frame."""

import math
import re
from collections.abc import Sequence

import cv2
import numpy as np
from rapidocr.utils.process_img import get_rotate_crop_image

from reeltext.text.boxes import around, height, same_row, width
from reeltext.text.engine import Picture, Quad, Reading, box_of, quad_of
from reeltext.text.reading.change import pixels_of
from reeltext.text.span import Box

_MIN_COMB_RATIO = 1.3
"""Neighbouring rows that differ this many times more than every other row are two fields."""
_MIN_COLUMN_RATIO = 1.5
_MIN_TWO_ROW_PIXELS = 24
_MIN_ROW_INK_SHARE, _MAX_LOOSE_SHARE = 0.15, 0.5


def size_of(quad: Quad) -> tuple[float, float]:
    """A line's length and its thickness, whichever way it runs."""
    sides = math.dist(quad[0], quad[1]), math.dist(quad[1], quad[2])
    return max(sides), min(sides)


def is_column(quad: Quad) -> bool:
    return math.dist(quad[1], quad[2]) >= _MIN_COLUMN_RATIO * math.dist(quad[0], quad[1])


def crop_of(frame: Picture, quad: Quad) -> Picture:
    """The line laid level, with a column's top at the left. If interlaced, from one field.

    The decoder deinterlaces only what is flagged, and the flag is often lost in re-encoding.
    """
    left, top = np.maximum(quad.min(axis=0) - 2, 0).astype(int)
    right, bottom = np.ceil(quad.max(axis=0) + 2).astype(int)
    region = frame[top:bottom, left:right]
    if len(region) > 8:
        near, far = (cv2.norm(region[2:], region[2 - n : -n], cv2.NORM_L1) for n in (1, 2))
        if near > _MIN_COMB_RATIO * far:
            region = np.asarray(cv2.resize(region[::2], region.shape[1::-1]))
    crop: Picture = get_rotate_crop_image(region, quad - np.array([left, top], np.float32))
    return crop


def without_overlaps(quads: Sequence[Quad]) -> list[Quad]:
    """Level pieces of one row that overlap are made one, or a letter would be read in both."""
    level: list[tuple[Box, Quad]] = []
    slanted = []
    for box, quad in sorted(((box_of(quad), quad) for quad in quads), key=lambda pair: pair[0]):
        if height(box) > 1.15 * size_of(quad)[1]:
            slanted.append(quad)
            continue
        for place, (other, _quad) in enumerate(level):
            small, large = sorted((height(box), height(other)))
            if other[2] - box[0] > 0.35 * small and large < 1.25 * small and same_row(box, other):
                level[place] = (both := around([box, other])), quad_of(both)
                break
        else:
            level.append((box, quad))
    return [quad for _box, quad in level] + slanted


def tightened(grey: Picture, box: Box) -> Box | None:
    """A lower box, if a line's strokes fill only a little of its height.

    The detector outlines small text loosely in a shrunken frame, and its letters then get lost.
    """
    crop = grey[pixels_of(box)]
    if min(crop.shape) < 4 or width(box) < 2 * height(box):
        return None
    ink = cv2.absdiff(crop[:, 1:], crop[:, :-1]).mean(axis=1)
    rows = np.flatnonzero(ink > _MIN_ROW_INK_SHARE * ink.max())
    if not rows.size or (tall := int(rows[-1] + 1 - rows[0])) > _MAX_LOOSE_SHARE * len(crop):
        return None
    top, margin = box[1] + int(rows[0]), 0.3 * tall
    return box[0], top - margin, box[2], top + tall + margin


def two_rows(picture: Picture, line: Reading) -> list[Box]:
    """The two halves of a line that has a clear gap near its middle, or else none.

    Of narrow lines, only two digits are split: a scoreboard has one above the other.
    """
    left, top, right, bottom = line.box
    crop, rows = picture[pixels_of(line.box)], round(bottom - top)
    if rows >= _MIN_COLUMN_RATIO * width(line.box) and re.fullmatch(r"\d ?\d", line.text):
        margin, middle = width(line.box) / 6, top + rows / 2
        return [(left, top + margin, right, middle), (left, middle, right, bottom - margin)]
    if rows < _MIN_TWO_ROW_PIXELS or width(line.box) < 1.5 * rows:
        return []
    ink = np.maximum.reduce(cv2.split(cv2.absdiff(crop[:, 1:], crop[:, :-1]))).mean(axis=1)
    gap = int(0.35 * rows) + int(ink[int(0.35 * rows) : int(0.65 * rows)].argmin())
    if ink[gap] > 0.45 * min(ink[:gap].max(), ink[gap:].max()):
        return []
    overlap = rows // 20
    return [(left, top, right, top + gap + overlap + 1), (left, top + gap - overlap, right, bottom)]
