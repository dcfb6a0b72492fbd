"""Tesseract as a recogniser of lines that another detector has found."""

from collections.abc import Sequence

import cv2
import numpy as np

from reeltext.text.engine import Picture, Quad
from reeltext.text.engines.scripts.languages import Language
from reeltext.text.engines.scripts.tesseract_process import read_page
from reeltext.text.lines import crop_of, is_column

_HEIGHT, _MARGIN, _MAX_WIDTH = 52, 8, 6000
_BORDER_ROWS = np.r_[2:7, -7:-2]
_THICKEST_STROKE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
_PLAUSIBLE_CONFIDENCE, _SURE_CONFIDENCE = 0.45, 0.88
_MIN_PAPER_LIGHTNESS = 0.3
_HEADROOM_SHARE = 0.1
"""Of a line's height, above and below: the detector cuts off accents and vowel marks."""


class Tesseract:
    """One language pack. It expects ink on paper, so each line is first made to look like that."""

    def __init__(self, language: Language, *, quick: bool = False) -> None:
        """If `quick`, a line that is surely read at the first try gets no other."""
        self._pack, self._script, self._quick = language.tesseract, language.script, quick

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        return [self._read(_grey(crop_of(frame, _with_headroom(quad)))) for quad in quads]

    def _read(self, line: Picture) -> tuple[str, float]:
        # A busy background needs the strokes alone, of either shade.
        pages = _levelled(line), _strokes(line), _strokes(~line)
        tries = []
        for page in pages:
            tries.append((read_page(page, self._pack), page))
            if self._quick and tries[-1][0][1] >= _SURE_CONFIDENCE:
                break
        best, page = max(tries, key=lambda each: _worth(*each[0]))
        # A Latin word needs English, which also turns a hard word into a Latin one.
        if _PLAUSIBLE_CONFIDENCE <= best[1] < _SURE_CONFIDENCE:
            mixed = read_page(page, f"{self._pack}+eng")
            if mixed[1] >= max(_SURE_CONFIDENCE, best[1] + 0.08) and self._script.fits(mixed[0]):
                return mixed
        return best


def _worth(text: str, confidence: float) -> float:
    """Confidence weighted by length, since a reading that skips hard words is sure of the rest."""
    return float(confidence * sum(map(str.isalnum, text)) ** 0.3)


def _with_headroom(quad: Quad) -> Quad:
    down = (quad[3] - quad[0]) * _HEADROOM_SHARE * (not is_column(quad))
    return quad + np.array([-down, -down, down, down], np.float32)


def _grey(crop: Picture) -> Picture:
    size = min(max(1, round(crop.shape[1] * _HEIGHT / len(crop))), _MAX_WIDTH), _HEIGHT
    method = cv2.INTER_AREA if len(crop) > _HEIGHT else cv2.INTER_CUBIC
    return np.asarray(
        cv2.cvtColor(cv2.resize(crop, size, interpolation=method), cv2.COLOR_RGB2GRAY)
    )


def _levelled(line: Picture) -> Picture:
    """Dark on white, taking the shade of the top and bottom rows for the background's."""
    if line[14:-14].mean() > line[_BORDER_ROWS].mean():
        line = ~line
    ink, (middle, _binary) = np.percentile(line, 3), cv2.threshold(line, 0, 255, cv2.THRESH_OTSU)
    lightness = (line - ink) / max(1.0, 1.2 * (middle - ink))
    # An outline is further from the ink than the background is, which would then stay grey.
    paper = np.clip(np.percentile(lightness[_BORDER_ROWS], 25), _MIN_PAPER_LIGHTNESS, 1)
    return _page(lightness / paper)


def _strokes(line: Picture) -> Picture:
    """What is thin and darker than its surroundings."""
    depth = cv2.morphologyEx(line, cv2.MORPH_BLACKHAT, _THICKEST_STROKE)
    return _page(1 - (depth / max(1.0, float(np.percentile(depth, 97))) - 0.25) / 0.65)


def _page(lightness: np.ndarray) -> Picture:
    """A line's picture for Tesseract: with a margin, and without parts of other lines."""
    page = (lightness.clip(0, 1) * 255).astype(np.uint8)
    _count, shapes, extents, _centres = cv2.connectedComponentsWithStats(
        (page < 200).view(np.uint8)
    )
    top, rows = extents[:, cv2.CC_STAT_TOP], extents[:, cv2.CC_STAT_HEIGHT]
    intrudes = ((top == 0) | (top + rows == _HEIGHT)) & (rows < _HEIGHT / 3)
    page[intrudes[shapes]] = 255
    return np.pad(page, _MARGIN, constant_values=255)
