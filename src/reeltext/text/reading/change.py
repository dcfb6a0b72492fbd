"""Where a frame has changed in a way that could be text. Pictures may be RGB or grey."""

import math
from collections.abc import Iterable
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from reeltext.text.engine import Band, Picture
from reeltext.text.span import Box

Mask = NDArray[np.bool_]

BLANK_DETAIL = 128
HALO_PIXELS = 7
"""How far around a stroke its detail is not blank."""
_MIN_CHANGE_LEVELS = 7
"""The least change of detail that counts, in half levels: below it lies a codec's noise."""
_MIN_CHANGE_SHARE = 0.35
"""The least change as a share of the contrast nearby, since codecs ring around sharp edges."""
_MIN_STROKE_LEVELS = 10
"""The least contrast of a stroke, in half levels."""
_MIN_VISIBLE_LEVELS = 16
"""The least change of a pixel that counts towards a sample's score, in levels."""
_MAX_DIFFERING_SHARE, _MIN_COMPARED_PIXELS = 0.04, 20
"""In a line of at least so many pixels, any other digit changes more of the strokes around it."""
_BAND_MARGIN_PIXELS, _BAND_GRID_PIXELS = 16, 32


def detail_of(frame: Picture) -> Picture:
    """Strokes without the light behind them: half a band-pass of each channel, around 128."""
    fine, coarse = cv2.blur(frame, (2, 2)), cv2.blur(frame, (2 * HALO_PIXELS + 1,) * 2)
    return cast(Picture, cv2.addWeighted(fine, 0.5, coarse, -0.5, BLANK_DETAIL))


def changed(old: Picture, new: Picture) -> Mask:
    """The pixels at which two details differ. One is enough, so no digit is averaged away."""
    difference = _strongest(cv2.absdiff(old, new))
    mask: Mask = difference > _MIN_CHANGE_LEVELS
    left, top, columns, rows = cv2.boundingRect(mask.view(np.uint8))
    if rows:
        area = np.s_[max(top - 2, 0) : top + rows + 2, max(left - 2, 0) : left + columns + 2]
        grey = np.full_like(old[area], BLANK_DETAIL)
        strokes = _strongest(cv2.max(cv2.absdiff(old[area], grey), cv2.absdiff(new[area], grey)))
        contrast = cv2.dilate(strokes, np.ones((5, 5), np.uint8))
        mask[area] &= difference[area] > cv2.convertScaleAbs(contrast, alpha=_MIN_CHANGE_SHARE)
    return mask


def inked(detail: Picture) -> Mask:
    """The pixels that could be part of a stroke."""
    lowest, highest = ((BLANK_DETAIL + sign * _MIN_STROKE_LEVELS,) * 4 for sign in (-1, 1))
    flat = cv2.inRange(detail, lowest, highest)
    mask: Mask = flat == 0
    return mask


def same_strokes(old: Picture, new: Picture, *, digits: bool = True) -> bool:
    """Whether two details of a line share their strong strokes, whatever moves behind them.

    A thin line that may have `digits` never does, since a changed one could pass unseen.
    """
    if digits and min(old.shape[:2]) < _MIN_COMPARED_PIXELS:
        return False
    grey = np.full_like(old, BLANK_DETAIL)
    contrast = _strongest(cv2.max(cv2.absdiff(old, grey), cv2.absdiff(new, grey)))
    strong = contrast > max(_MIN_CHANGE_LEVELS, 0.45 * strong_level(contrast[::2, ::2]))
    differing = strong & (_strongest(cv2.absdiff(old, new)) > 0.7 * contrast)
    return bool(strong.any()) and densest(differing, strong) < _MAX_DIFFERING_SHARE


def resembles(old: Picture, new: Picture) -> bool:
    """Whether two details of one size are more alike than not."""
    return old.size > 0 and bool(cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED)[0, 0] > 0.5)


def strong_level(contrast: NDArray[Any]) -> float:
    """The contrast that a line's strokes reach: all but the top 3% are below it."""
    place = int(0.97 * (contrast.size - 1))
    return float(np.partition(contrast, place, axis=None)[place])


def densest(some: Mask, strokes: Mask) -> float:
    """The greatest share of a line's strokes that are in `some`, within a square window."""
    axis = int(len(strokes) > strokes.shape[1])
    window = np.ones(strokes.shape[axis])
    among, had = (np.convolve(mask.sum(axis), window, "valid") for mask in (some, strokes))
    return float((among / np.maximum(had, max(1.0, had.max() / 2))).max())


def changed_share(old: Picture, new: Picture) -> float:
    """The share of pixels that differ visibly."""
    return np.count_nonzero(_strongest(cv2.absdiff(old, new)) > _MIN_VISIBLE_LEVELS) / math.prod(
        old.shape[:2]
    )


def _strongest(channels: cv2.typing.MatLike) -> Picture:
    if channels.ndim == 2:
        return cast(Picture, channels)
    red, green, blue = cv2.split(channels)
    return cast(Picture, cv2.max(cv2.max(red, green), blue))


def pixels_of(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    return np.s_[top:bottom, left:right]


def bands_around(rows: Mask, boxes: Iterable[Box]) -> list[Band]:
    """Bands that hold the marked rows and the boxes, with room around them."""
    wanted = rows.copy()
    for box in boxes:
        wanted[pixels_of(box)[0]] = True
    bands: list[Band] = []
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
    for first, after in edges.reshape(-1, 2).tolist():
        top = max(0, (first - _BAND_MARGIN_PIXELS) // _BAND_GRID_PIXELS * _BAND_GRID_PIXELS)
        bottom = min(
            len(rows), -(-(after + _BAND_MARGIN_PIXELS) // _BAND_GRID_PIXELS) * _BAND_GRID_PIXELS
        )
        if bands and top <= bands[-1][1]:
            top = bands.pop()[0]
        bands.append((top, bottom))
    return bands
