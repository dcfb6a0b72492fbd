"""Finding lines of text."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from reeltext.text.engine import Band, Picture, Quad
from reeltext.text.engines.paddle import networks

_SHORT_SIDE, _LONG_SIDE = 576, 2000
"""For detection, a frame is enlarged to the first, then shrunk to the second.

A long strip, such as a whole web page, is shrunk as if it were twice as long as it is wide.
"""
_TILE_PIXELS, _OVERLAP_PIXELS = 2048, 128
"""The network takes a longer picture in tiles, which bounds its memory."""
_MAX_LINES = 20_000
_RIM_PIXELS = 8
"""Rows added above and below a frame: text that touches the edge is otherwise often missed."""
_STRIDE_PIXELS = 32
_MIN_THICKNESS_PIXELS = 4


class Detector:
    """The bundled detector, on bands of a frame."""

    def __init__(self, precision: str | None) -> None:
        self._network = networks.detector(precision)
        self._outline = DBPostProcess(
            box_thresh=0.5, unclip_ratio=1.6, use_dilation=True, max_candidates=_MAX_LINES
        )

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        sides = frame.shape[:2]
        short, long = sorted(sides)
        enlarged = max(1.0, min(_SHORT_SIDE / short, _LONG_SIDE / long))
        scale = min(enlarged, _LONG_SIDE / min(long, 2 * short))
        if pixels:
            scale = min(scale, math.sqrt(pixels / math.prod(sides)))
        rows, columns = (max(1, round(side * scale)) for side in sides)
        method = cv2.INTER_AREA if scale < 1 and not pixels else cv2.INTER_LINEAR
        # Averaging by a whole factor is many times quicker than by any other.
        factor = max(1, round(1 / scale / 1.2)) if pixels else 1
        shrunk = cv2.resize(frame, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        scaled = cv2.resize(shrunk, (columns, rows), interpolation=method)
        rows += 2 * _RIM_PIXELS
        padded = cv2.copyMakeBorder(
            scaled,
            _RIM_PIXELS,
            _RIM_PIXELS + -rows % _STRIDE_PIXELS,
            0,
            -columns % _STRIDE_PIXELS,
            cv2.BORDER_REPLICATE,
        )
        quads = []
        for first, after in bands:
            top = round(first * scale) + _RIM_PIXELS if first else 0
            bottom = round(after * scale) + _RIM_PIXELS if after < len(frame) else rows
            quads += [quad / scale for quad in self._lines(padded, top, bottom, columns)]
        return [quad for quad in quads if min(cv2.minAreaRect(quad)[1]) >= _MIN_THICKNESS_PIXELS]

    def _lines(self, padded: cv2.typing.MatLike, top: int, bottom: int, columns: int) -> list[Quad]:
        """The lines of a band. It keeps its place on the network's grid, which sways faint ones."""
        band = padded[top - top % _STRIDE_PIXELS : bottom + -bottom % _STRIDE_PIXELS]
        chances = self._chances(np.asarray(cv2.cvtColor(band, cv2.COLOR_RGB2BGR)))[None, None]
        own = chances[:, :, top % _STRIDE_PIXELS :][:, :, : bottom - top, :columns]
        quads, _scores = self._outline(own, own.shape[2:])
        return [quad + np.array([0, top - _RIM_PIXELS], np.float32) for quad in quads]

    def _chances(self, picture: Picture) -> NDArray[np.float32]:
        """Each pixel's chance of being text."""
        axis = int(picture.shape[1] > len(picture))
        length = picture.shape[axis]
        if length <= _TILE_PIXELS:
            return np.asarray(self._network(np.ascontiguousarray(picture)[None])[0][0, 0])
        parts, kept = [], _TILE_PIXELS - 2 * _OVERLAP_PIXELS
        for first in range(0, length, kept):
            start = min(max(first - _OVERLAP_PIXELS, 0), length - _TILE_PIXELS)
            tile = self._chances(picture.take(range(start, start + _TILE_PIXELS), axis))
            parts.append(tile.take(range(first - start, min(first + kept, length) - start), axis))
        return np.concatenate(parts, axis)
