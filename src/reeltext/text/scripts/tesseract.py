"""Tesseract as a recogniser of lines that another detector has found."""

import csv
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.text.engine import Picture, Quad
from reeltext.text.lines import crop_of, is_column
from reeltext.text.scripts.sources import TESSERACT

_HEIGHT, _MARGIN, _WIDEST = 52, 8, 6000
_THICKEST_STROKE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (13, 13))
_PLAUSIBLE, _SURE = 0.45, 0.88
_HEADROOM = 0.1
"""Of a line's height, above and below: the detector cuts off accents and vowel marks."""
_SETTINGS = ("tessedit_do_invert=0", "tessedit_create_txt=1", "tessedit_create_tsv=1")
_BY_SYLLABLE = ("kor", "tha")
"""These take each syllable for a word, unless the spaces are kept as they were seen."""
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}"))


class Tesseract:
    """One language pack. It expects ink on paper, so each line is first made to look like that."""

    def __init__(self, pack: str) -> None:
        self._pack = pack

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = [_grey(crop_of(frame, _with_headroom(quad))) for quad in quads]
        # A busy background needs the strokes alone, of either shade.
        pages = [
            page for line in lines for page in (_levelled(line), *map(_strokes, (line, ~line)))
        ]
        tries = _read(pages, self._pack)
        best = [
            max(range(n, n + 3), key=lambda i: _worth(*tries[i])) for n in range(0, len(pages), 3)
        ]
        # A Latin word needs English, which also turns a hard word into a Latin one.
        unsure = [page for page in best if _PLAUSIBLE <= tries[page][1] < _SURE]
        mixed = _read([pages[page] for page in unsure], f"{self._pack}+eng")
        for page, (text, confidence) in zip(unsure, mixed, strict=True):
            if confidence >= max(_SURE, tries[page][1] + 0.08):
                tries[page] = text, confidence
        return [tries[page] for page in best]


def _worth(text: str, confidence: float) -> float:
    """A reading that leaves out the hard words is sure of the rest."""
    return float(confidence * sum(map(str.isalnum, text)) ** 0.3)


def _with_headroom(quad: Quad) -> Quad:
    down = (quad[3] - quad[0]) * _HEADROOM * (not is_column(quad))
    return quad + np.array([-down, -down, down, down], np.float32)


def _grey(crop: Picture) -> Picture:
    size = min(max(1, round(crop.shape[1] * _HEIGHT / len(crop))), _WIDEST), _HEIGHT
    method = cv2.INTER_AREA if len(crop) > _HEIGHT else cv2.INTER_CUBIC
    return np.asarray(
        cv2.cvtColor(cv2.resize(crop, size, interpolation=method), cv2.COLOR_RGB2GRAY)
    )


def _levelled(line: Picture) -> Picture:
    """Dark on white, taking the shade of the top and bottom rows for the background's."""
    if line[14:-14].mean() > np.concatenate([line[2:7], line[-7:-2]]).mean():
        line = ~line
    ink, (middle, _binary) = np.percentile(line, 3), cv2.threshold(line, 0, 255, cv2.THRESH_OTSU)
    return _page((line - ink) / max(1.0, 1.2 * (middle - ink)))


def _strokes(line: Picture) -> Picture:
    """What is thin and darker than its surroundings."""
    depth = cv2.morphologyEx(line, cv2.MORPH_BLACKHAT, _THICKEST_STROKE)
    return _page(1 - (depth / max(1.0, float(np.percentile(depth, 97))) - 0.25) / 0.65)


def _page(lightness: np.ndarray) -> Picture:
    """With a margin, and without what reaches in from the lines above and below."""
    page = (lightness.clip(0, 1) * 255).astype(np.uint8)
    _count, shapes, extents, _centres = cv2.connectedComponentsWithStats(
        (page < 200).view(np.uint8)
    )
    top, rows = extents[:, cv2.CC_STAT_TOP], extents[:, cv2.CC_STAT_HEIGHT]
    intrudes = ((top == 0) | (top + rows == _HEIGHT)) & (rows < _HEIGHT / 3)
    page[intrudes[shapes]] = 255
    return np.pad(page, _MARGIN, constant_values=255)


def _read(pages: Sequence[Picture], packs: str) -> list[tuple[str, float]]:
    """All in one process. A line's confidence is the mean of its words', by their lengths."""
    if not pages:
        return []
    with tempfile.TemporaryDirectory() as folder:
        first, *rest = map(Image.fromarray, pages)
        first.save(Path(folder, "lines.tif"), save_all=True, append_images=rest)
        spaces = f"preserve_interword_spaces={packs.startswith(_BY_SYLLABLE):d}"
        settings = [word for setting in (*_SETTINGS, spaces) for word in ("-c", setting)]
        run = subprocess.run(
            [TESSERACT, "lines.tif", "read", "-l", packs, "--psm", "7", *settings],
            cwd=folder,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            capture_output=True,
            text=True,
        )
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
            raise ReeltextError(f"Tesseract failed with {packs}: {cause}. Install it again.")
        texts = Path(folder, "read.txt").read_text("utf-8").split("\f")
        table = Path(folder, "read.tsv").read_text("utf-8").splitlines()
    by_letter: dict[int, list[float]] = defaultdict(list)
    for word in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
        by_letter[int(word["page_num"]) - 1] += [float(word["conf"])] * len(word["text"].strip())
    return [
        (" ".join(text.translate(_DIRECTION_MARKS).split()), fmean(by_letter[page] or [0]) / 100)
        for page, text in enumerate(texts[: len(pages)])
    ]
