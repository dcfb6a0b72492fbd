"""Cutting a line of text out of its frame."""

import math

import cv2
import numpy as np
from rapidocr.utils.process_img import get_rotate_crop_image

from reeltext.text.engine import Picture, Quad

_COMBED = 1.3
"""Neighbouring rows that differ this many times more than every other row are two fields."""
_COLUMN = 1.5


def size_of(quad: Quad) -> tuple[float, float]:
    """A line's length and its thickness, whichever way it runs."""
    sides = math.dist(quad[0], quad[1]), math.dist(quad[1], quad[2])
    return max(sides), min(sides)


def is_column(quad: Quad) -> bool:
    return math.dist(quad[1], quad[2]) >= _COLUMN * math.dist(quad[0], quad[1])


def crop_of(frame: Picture, quad: Quad) -> Picture:
    """The line laid level, with a column's top at the left. If interlaced, from one field.

    The decoder deinterlaces only what is flagged, and the flag is often lost in re-encoding.
    """
    left, top = np.maximum(quad.min(axis=0) - 2, 0).astype(int)
    right, bottom = np.ceil(quad.max(axis=0) + 2).astype(int)
    region = frame[top:bottom, left:right]
    if len(region) > 8:
        near, far = (cv2.norm(region[2:], region[2 - n : -n], cv2.NORM_L1) for n in (1, 2))
        if near > _COMBED * far:
            region = np.asarray(cv2.resize(region[::2], region.shape[1::-1]))
    crop: Picture = get_rotate_crop_image(region, quad - np.array([left, top], np.float32))
    return crop
