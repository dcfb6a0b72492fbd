"""Finding lines of text."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from reeltext.text.engine import Band, Picture, Quad
from reeltext.text.engines.paddle import networks

_SHORT_SIDE, _LONG_SIDE = 576, 2000
"""For detection, a frame is enlarged to the first, then shrunk to the second."""
_RIM = 8
"""Rows added above and below a frame: text that touches the edge is otherwise often missed."""
_STRIDE = 32
_THINNEST = 4


class Detector:
    """The bundled detector, on bands of a frame."""

    def __init__(self, precision: str | None, *, as_shipped: bool = False) -> None:
        """The first two builders keep the network `as_shipped`, to round as it always has."""
        self._network = networks.detector(precision, as_shipped=as_shipped)
        self._outline = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        sides = frame.shape[:2]
        scale = min(max(1.0, _SHORT_SIDE / min(sides)), _LONG_SIDE / max(sides))
        if pixels:
            scale = min(scale, math.sqrt(pixels / math.prod(sides)))
        rows, columns = (max(1, round(side * scale)) for side in sides)
        method = cv2.INTER_AREA if scale < 1 and not pixels else cv2.INTER_LINEAR
        # Averaging by a whole factor is many times quicker than by any other.
        factor = max(1, round(1 / scale / 1.2)) if pixels else 1
        shrunk = cv2.resize(frame, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
        scaled = cv2.resize(shrunk, (columns, rows), interpolation=method)
        rows += 2 * _RIM
        padded = cv2.copyMakeBorder(
            scaled, _RIM, _RIM + -rows % _STRIDE, 0, -columns % _STRIDE, cv2.BORDER_REPLICATE
        )
        quads = []
        for first, after in bands:
            top = round(first * scale) + _RIM if first else 0
            bottom = round(after * scale) + _RIM if after < len(frame) else rows
            quads += [quad / scale for quad in self._lines(padded, top, bottom, columns)]
        return [quad for quad in quads if min(cv2.minAreaRect(quad)[1]) >= _THINNEST]

    def _lines(self, padded: cv2.typing.MatLike, top: int, bottom: int, columns: int) -> list[Quad]:
        """Faint lines come and go with their place on the network's grid, so a band keeps it."""
        band = padded[top - top % _STRIDE : bottom + -bottom % _STRIDE]
        chances = self._network(cv2.cvtColor(band, cv2.COLOR_RGB2BGR)[None])[0]
        own = chances[:, :, top % _STRIDE :][:, :, : bottom - top, :columns]
        quads, _scores = self._outline(own, own.shape[2:])
        return [quad + np.array([0, top - _RIM], np.float32) for quad in quads]
