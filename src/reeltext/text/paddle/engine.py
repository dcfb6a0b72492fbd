"""RapidOCR 3 on OpenVINO, without the angle classifier.

The networks and their post-processing are RapidOCR's. Its pipeline is not used, because it
enlarges a band as if it were a whole frame, and gives nearly every call a new shape, which
costs OpenVINO more than reading a line does.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from rapidocr import ModelType, OCRVersion
from rapidocr.ch_ppocr_det.utils import DBPostProcess
from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode
from rapidocr.utils.model_resolver import route_to_model_key
from rapidocr.utils.process_img import get_rotate_crop_image
from rapidocr.utils.typings import TaskType

from reeltext.errors import ReeltextError
from reeltext.text.engine import Band, Picture, Quad
from reeltext.text.paddle import networks

_SHORT_SIDE, _LONG_SIDE = 576, 2000
"""For detection, a frame is enlarged to the first, then shrunk to the second."""
_RIM = 8
"""Rows added above and below a frame: text that touches the edge is otherwise often missed."""
_STRIDE = 32
_THINNEST = 4
_LINE_HEIGHT = 48
_WIDTHS = (96, 160, 224, 320, 448, 576, 704, 896, 1088, 1344, 1600, 1920, 2304, 2816, 3456, 4224)
_BATCH, _WIDEST_BATCHED = 4, 320
_MIN_CONFIDENCE = 0.5
_SPACE = 0.1
"""The chance at which a gap counts as a space. The network underrates narrow ones."""


class RapidEngine:
    def __init__(self, languages: Sequence[str], precision: str | None = None) -> None:
        """`precision` is OpenVINO's name for one. By default it is the processor's fastest."""
        for language in languages:
            try:
                route_to_model_key(TaskType.REC, OCRVersion.PPOCRV6, language, ModelType.SMALL)
            except ValueError as error:
                raise ReeltextError(
                    f"rapidocr does not read the language {language!r}. It reads Chinese (zh), "
                    "Japanese (ja) and Latin scripts (en, fr, de…); for others, use easyocr."
                ) from error
        self._detector = networks.detector(precision)
        self._recogniser, alphabet = networks.recogniser(precision)
        self._outline = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
        self._spell = CTCLabelDecode(alphabet)

    def detect(self, frame: Picture, bands: Sequence[Band]) -> list[Quad]:
        sides = frame.shape[:2]
        scale = min(max(1.0, _SHORT_SIDE / min(sides)), _LONG_SIDE / max(sides))
        rows, columns = (max(1, round(side * scale)) for side in sides)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        scaled = cv2.resize(frame, (columns, rows), interpolation=method)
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
        chances = self._detector(cv2.cvtColor(band, cv2.COLOR_RGB2BGR)[None])[0]
        own = chances[:, :, top % _STRIDE :][:, :, : bottom - top, :columns]
        quads, _scores = self._outline(own, own.shape[2:])
        return [quad + np.array([0, top - _RIM], np.float32) for quad in quads]

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = [_straighten(frame, quad) for quad in quads]
        results = {}
        for batch in _batches([line.shape[1] for line in lines]):
            outputs = self._recogniser(np.stack([lines[index] for index in batch])).to_tuple()
            chances, classes, spaces = (output[..., 0] for output in outputs)
            classes[(classes == 0) & (spaces > _SPACE)] = self._spell.dict[" "]
            spelled, _words = self._spell.decode(classes, chances, remove_duplicate=True)
            for index, (text, confidence) in zip(batch, spelled, strict=True):
                results[index] = (text if confidence >= _MIN_CONFIDENCE else "", confidence)
        return [results[index] for index in range(len(lines))]


def _straighten(frame: Picture, quad: Quad) -> Picture:
    """A line in BGR, padded with grey to a width that its neighbours have no say in."""
    crop = get_rotate_crop_image(frame, quad)
    columns = min(math.ceil(crop.shape[1] * _LINE_HEIGHT / crop.shape[0]), _WIDTHS[-1])
    line = np.full((_LINE_HEIGHT, min(w for w in _WIDTHS if w >= columns), 3), 128, np.uint8)
    line[:, :columns] = cv2.resize(crop, (columns, _LINE_HEIGHT))[..., ::-1]
    return line


def _batches(widths: Sequence[int]) -> list[list[int]]:
    """Indices by width: full batches of short lines, and the rest alone, to keep shapes few."""
    by_width = defaultdict(list)
    for index, width in enumerate(widths):
        by_width[width].append(index)
    batches = []
    for width, indices in by_width.items():
        batched = len(indices) // _BATCH * _BATCH if width <= _WIDEST_BATCHED else 0
        batches += [indices[first : first + _BATCH] for first in range(0, batched, _BATCH)]
        batches += [[index] for index in indices[batched:]]
    return batches
