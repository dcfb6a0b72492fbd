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

from reeltext.text.boxes import is_right_to_left
from reeltext.text.engine import MIN_READ_CONFIDENCE, Picture, Quad
from reeltext.text.engines.paddle import networks
from reeltext.text.engines.paddle.skipped import skips_a_letter
from reeltext.text.lines import crop_of, is_column

_QUICK_ROWS, _QUICK_WIDTH_SHARE = 32, 5 / 6
"""A quick reading takes lower and slightly narrower lines, which nearly halves the work."""
_WIDTHS = (
    *range(64, 224, 32),
    *(224, 272, 320, 384, 448, 512, 576, 640, 704, 800, 896, 992, 1088),
    *(1344, 1600, 1920, 2304, 2816, 3456, 4224),
)
"""Lines are padded to one of these widths, since OpenVINO compiles the network for each."""
_BATCH, _MAX_BATCHED_WIDTH = 4, 320
_MIN_SPACE_CHANCE = 0.1
"""The probability from which a gap counts as a space. The network underrates narrow ones."""
_STEP_PIXELS = 8
"""The width of a step: the columns of a line for which the network gives one class."""
_NARROW_STEPS, _WIDE_STEPS = 2, 4
"""The steps to either side that a character accounts for."""
_ICON_STEPS = 4
"""The steps of unexplained ink that are allowed beside a number, for an icon."""
_MIN_EXPLAINED_SHARE = 0.9
"""The share of a line's ink that its characters must account for."""
_MIN_DOWNWARD_CONFIDENCE = 0.97
"""A column that is read downward with less confidence is also read upward."""
_SKIPPED_LETTER_FACTOR = 0.7
"""What is left of a reading's confidence when it has left out a letter."""
_MIN_LONE_LETTER_CHANCE, _CLEAR_LINE_CHANCE = 0.85, 0.97
_STRAY = re.compile(r"^ *([^\W\d_IlOo]) | ([^\W\d_IlOo]) *$", re.ASCII)
"""A letter by itself at either end of a line. I, l and O may be a misread 1 or 0, and stay."""
_LEFT_TO_RIGHT_RUN = re.compile(r"[a-zA-Z\d](?:[a-zA-Z\d :.,/%+-]*[a-zA-Z\d%])?|.")


@dataclass(frozen=True)
class _Spelled:
    """What the network made of one line."""

    text: str
    confidence: float
    classes: NDArray[np.intp]
    """The likeliest class at each step."""


class PaddleRecogniser:
    """A recogniser network, whose confidence is lowered where a reading passes over ink.

    The network skips the letters that it lacks, and is sure of those that are left.
    """

    def __init__(
        self, file: Path = networks.RECOGNISER, precision: str | None = None, *, quick: bool = False
    ) -> None:
        self._rows = _QUICK_ROWS if quick else networks.LINE_ROWS
        self._pitch = networks.LINE_ROWS * (_QUICK_WIDTH_SHARE if quick else 1)
        """The columns that a square part of a line is given."""
        self._network, self.alphabet = networks.recogniser(file, precision, self._rows)
        self._decoder = CTCLabelDecode(list(self.alphabet))

    def _spell(self, lines: Sequence[Picture]) -> list[_Spelled]:
        """Run the network on lines, and decode its output."""
        padded, results = [_padded(line) for line in lines], {}
        for batch in _batches([line.shape[1] for line in padded]):
            # Sharing saves copying out 18,710 chances for every step.
            every = self._network(np.stack([padded[i] for i in batch]), share_outputs=True)[0]
            classes = every.argmax(axis=2)
            chances = np.take_along_axis(every, classes[..., None], axis=2)[..., 0]
            classes[(classes == 0) & (every[..., -1] > _MIN_SPACE_CHANCE)] = self._decoder.dict[" "]
            spelled, _words = self._decoder.decode(classes, chances, remove_duplicate=True)
            for index, result, steps, own in zip(batch, spelled, classes, every, strict=True):
                text = self._without_symbols(result[0], steps, own)
                results[index] = _Spelled(text, result[1], steps)
        return [results[index] for index in range(len(lines))]

    def _without_symbols(
        self, text: str, classes: NDArray[np.intp], chances: NDArray[np.float32]
    ) -> str:
        """The text without a doubtful lone letter at the end of a clear line.

        That is what the network makes of a note, a bullet or an icon.
        """
        steps = np.flatnonzero((classes != 0) & (classes != self._decoder.dict[" "]))

        def judged(match: re.Match[str]) -> str:
            letter, step = (match[1], steps[0]) if match[1] else (match[2], steps[-1])
            cases = [self._decoder.dict.get(x, classes[step]) for x in (letter, letter.swapcase())]
            chance = chances[max(step - 1, 0) : step + 2, cases].sum()
            is_clear = np.median(chances[steps, classes[steps]]) >= _CLEAR_LINE_CHANCE
            return "" if is_clear and chance < _MIN_LONE_LETTER_CHANCE else match[0]

        return _STRAY.sub(judged, text)

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = [self._fitted(crop_of(frame, quad)) for quad in quads]
        results = self._read_checked(lines)
        columns = [
            i
            for i, quad in enumerate(quads)
            if is_column(quad) and results[i][1] < _MIN_DOWNWARD_CONFIDENCE
        ]
        upward = self._read_checked([lines[index][::-1, ::-1] for index in columns])
        for index, result in zip(columns, upward, strict=True):
            if len(result[0]) > 2:
                results[index] = max(results[index], result, key=lambda each: each[1])
        return [(text if sure >= MIN_READ_CONFIDENCE else "", sure) for text, sure in results]

    def _fitted(self, crop: Picture) -> Picture:
        """A line's crop, resized to the network's height."""
        columns = min(math.ceil(crop.shape[1] * self._pitch / crop.shape[0]), _WIDTHS[-1])
        return np.asarray(cv2.resize(crop, (columns, self._rows)))

    def _read_checked(self, lines: Sequence[Picture]) -> list[tuple[str, float]]:
        """Each line's text and confidence, which is lowered where the reading skips some ink."""
        results = []
        for line, each in zip(lines, self._spell(lines), strict=True):
            confidence = each.confidence * self._explained(line, each.classes)
            if skips_a_letter(line, each.text):
                confidence *= _SKIPPED_LETTER_FACTOR
            results.append((_in_reading_order(each.text), confidence))
        return results

    def _explained(self, line: Picture, classes: NDArray[np.intp]) -> float:
        """The share of a line's ink that its characters account for, scaled so that enough is 1."""
        inked = _inked_steps(line)
        explained = np.zeros(len(classes), np.bool_)
        steps = np.flatnonzero((classes != 0) & (classes != self._decoder.dict[" "]))
        pitches = np.diff(steps)[np.diff(classes[steps]) != 0]
        usual = (
            np.clip(pitches.min() // 2 + 1, _NARROW_STEPS, _WIDE_STEPS)
            if pitches.size > 1
            else _NARROW_STEPS + 1
        )
        for step in steps:
            character = self._decoder.character[classes[step]][0]
            is_wide = character in "MWmw%@—" or unicodedata.east_asian_width(character) == "W"
            reach = _WIDE_STEPS if is_wide else usual
            explained[max(0, step - reach) : step + reach + 1] = True
        # A number often stands by an icon.
        is_number = not any(self._decoder.character[kind].isalpha() for kind in classes[steps])
        share = explained[inked].sum() + _ICON_STEPS * (is_number and steps.size > 0)
        return min(1.0, float(share / inked.size) / _MIN_EXPLAINED_SHARE) if inked.size else 1.0


def _inked_steps(line: Picture) -> NDArray[np.intp]:
    """The steps that hold ink: those with edges over half as strong as the line's clearest."""
    middle = line[len(line) // 4 : -len(line) // 4]
    edges = np.maximum.reduce(cv2.split(np.abs(cv2.Sobel(middle, cv2.CV_16S, 1, 0)))).mean(axis=0)
    steps = (
        edges[: len(edges) // _STEP_PIXELS * _STEP_PIXELS].reshape(-1, _STEP_PIXELS).mean(axis=1)
    )
    clearest = np.sort(steps)[round(0.8 * (steps.size - 1))] if steps.size else 0
    return np.flatnonzero(steps > clearest / 2)


def _in_reading_order(text: str) -> str:
    """The text with right-to-left scripts reversed, since the network spells from the left."""
    return "".join(_LEFT_TO_RIGHT_RUN.findall(text)[::-1]) if is_right_to_left(text) else text


def _padded(line: Picture) -> Picture:
    """The line in BGR, padded with grey to a width that does not depend on its batch."""
    columns = line.shape[1]
    padded = np.full((len(line), min(w for w in _WIDTHS if w >= columns), 3), 128, np.uint8)
    padded[:, :columns] = line[..., ::-1]
    return padded


def _batches(widths: Sequence[int]) -> list[list[int]]:
    """Indices by width: full batches of short lines, and the rest alone, to keep shapes few."""
    by_width = defaultdict(list)
    for index, width in enumerate(widths):
        by_width[width].append(index)
    batches = []
    for width, indices in by_width.items():
        batched = len(indices) // _BATCH * _BATCH if width <= _MAX_BATCHED_WIDTH else 0
        batches += [indices[first : first + _BATCH] for first in range(0, batched, _BATCH)]
        batches += [[index] for index in indices[batched:]]
    return batches
