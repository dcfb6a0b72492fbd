"""Reading lines of text with a PaddleOCR recogniser."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode
from rapidocr.utils.process_img import get_rotate_crop_image

from reeltext.text.boxes import is_right_to_left
from reeltext.text.engine import UNREAD, Picture, Quad
from reeltext.text.engines.paddle import networks
from reeltext.text.lines import crop_of, is_column

_LINE_HEIGHT = 48
_WIDTHS = (96, 160, 224, 320, 448, 576, 704, 896, 1088, 1344, 1600, 1920, 2304, 2816, 3456, 4224)
_FINER_WIDTHS = (*_WIDTHS, 128, 192, 272, 384, 512, 640, 800, 992)
_BATCH, _WIDEST_BATCHED = 4, 320
_MIN_CONFIDENCE = 0.5
_SPACE = 0.1
"""The chance at which a gap counts as a space. The network underrates narrow ones."""
_STEP = 8
"""The columns of a line for which the network gives one class."""
_NARROW, _WIDE = 2, 4
"""The steps to either side that a character accounts for."""
_ICON = 4
_ENOUGH = 0.9
"""The share of a line's ink that its characters must account for."""
_SURE = 0.97
_LEFT_TO_RIGHT_RUN = re.compile(r"[a-zA-Z\d](?:[a-zA-Z\d :.,/%+-]*[a-zA-Z\d%])?|.")


@dataclass(frozen=True)
class _Spelled:
    """What the network made of one line."""

    text: str
    confidence: float
    classes: NDArray[np.intp]
    """One for each step."""


class PlainRecogniser:
    """A network's own readings and confidence, which the first two builders keep."""

    _widths: Sequence[int] = _WIDTHS

    def __init__(self, file: Path = networks.RECOGNISER, precision: str | None = None) -> None:
        self._network, self.alphabet = networks.recogniser(file, precision)
        self._decoder = CTCLabelDecode(list(self.alphabet))

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = [_fitted(get_rotate_crop_image(frame, quad)) for quad in quads]
        return [
            (each.text if each.confidence >= _MIN_CONFIDENCE else "", each.confidence)
            for each in self._spell(lines)
        ]

    def _spell(self, lines: Sequence[Picture]) -> list[_Spelled]:
        padded, results = [_padded(line, self._widths) for line in lines], {}
        for batch in _batches([line.shape[1] for line in padded]):
            # Sharing saves copying out 18,710 chances for every step.
            every = self._network(np.stack([padded[i] for i in batch]), share_outputs=True)[0]
            classes = every.argmax(axis=2)
            chances = np.take_along_axis(every, classes[..., None], axis=2)[..., 0]
            classes[(classes == 0) & (every[..., -1] > _SPACE)] = self._decoder.dict[" "]
            spelled, _words = self._decoder.decode(classes, chances, remove_duplicate=True)
            for index, result, steps in zip(batch, spelled, classes, strict=True):
                results[index] = _Spelled(*result, steps)
        return [results[index] for index in range(len(lines))]


class CarefulRecogniser(PlainRecogniser):
    """Also doubts a reading that passes over ink, and reads a column both downward and upward.

    The network skips the letters that it lacks, and is sure of those that are left.
    """

    _widths = _FINER_WIDTHS

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = [_fitted(crop_of(frame, quad)) for quad in quads]
        results = self._judge(lines)
        columns = [i for i, quad in enumerate(quads) if is_column(quad) and results[i][1] < _SURE]
        upward = self._judge([lines[index][::-1, ::-1] for index in columns])
        for index, result in zip(columns, upward, strict=True):
            if len(result[0]) > 2:
                results[index] = max(results[index], result, key=lambda each: each[1])
        return [(text if sure >= UNREAD else "", sure) for text, sure in results]

    def _judge(self, lines: Sequence[Picture]) -> list[tuple[str, float]]:
        return [
            (_in_reading_order(each.text), each.confidence * self._explained(line, each.classes))
            for line, each in zip(lines, self._spell(lines), strict=True)
        ]

    def _explained(self, line: Picture, classes: NDArray[np.intp]) -> float:
        """How much of the line's ink lies by a character that was read, up to 1 for enough."""
        inked = _inked_steps(line)
        explained = np.zeros(len(classes), np.bool_)
        steps = np.flatnonzero((classes != 0) & (classes != self._decoder.dict[" "]))
        pitches = np.diff(steps)[np.diff(classes[steps]) != 0]
        usual = np.clip(pitches.min() // 2 + 1, _NARROW, _WIDE) if pitches.size > 1 else _NARROW + 1
        for step in steps:
            character = self._decoder.character[classes[step]][0]
            is_wide = character in "MWmw%@—" or unicodedata.east_asian_width(character) == "W"
            reach = _WIDE if is_wide else usual
            explained[max(0, step - reach) : step + reach + 1] = True
        # A number often stands by an icon.
        is_number = not any(self._decoder.character[kind].isalpha() for kind in classes[steps])
        share = explained[inked].sum() + _ICON * (is_number and steps.size > 0)
        return min(1.0, float(share / inked.size) / _ENOUGH) if inked.size else 1.0


def _inked_steps(line: Picture) -> NDArray[np.intp]:
    """The steps whose strokes are nearly as strong as those of the line's clearest."""
    middle = line[_LINE_HEIGHT // 4 : -_LINE_HEIGHT // 4]
    edges = np.maximum.reduce(cv2.split(np.abs(cv2.Sobel(middle, cv2.CV_16S, 1, 0)))).mean(axis=0)
    steps = edges[: len(edges) // _STEP * _STEP].reshape(-1, _STEP).mean(axis=1)
    clearest = np.sort(steps)[round(0.8 * (steps.size - 1))] if steps.size else 0
    return np.flatnonzero(steps > clearest / 2)


def _in_reading_order(text: str) -> str:
    """The network spells from the left, which for Arabic is the end."""
    return "".join(_LEFT_TO_RIGHT_RUN.findall(text)[::-1]) if is_right_to_left(text) else text


def _fitted(crop: Picture) -> Picture:
    columns = min(math.ceil(crop.shape[1] * _LINE_HEIGHT / crop.shape[0]), _WIDTHS[-1])
    return np.asarray(cv2.resize(crop, (columns, _LINE_HEIGHT)))


def _padded(line: Picture, widths: Sequence[int]) -> Picture:
    """In BGR, and with grey up to a width that its neighbours have no say in."""
    columns = line.shape[1]
    padded = np.full((_LINE_HEIGHT, min(w for w in widths if w >= columns), 3), 128, np.uint8)
    padded[:, :columns] = line[..., ::-1]
    return padded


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
