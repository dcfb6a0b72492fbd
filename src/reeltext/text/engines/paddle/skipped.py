"""Noticing an accented letter that the recogniser has left out, as in "Hi Phòng" for "Hải Phòng".

The network is sure of such a reading, and one letter is too little ink for it to be missed. So the
line's shapes are counted, and compared with its characters.
"""

import unicodedata

import cv2
import numpy as np
import regex

from reeltext.text.engine import Picture

_LATIN_WORDS = regex.compile(r"(?=.*\p{Ll})[\p{Latin}\d\p{P} ]+")
_PLAIN = regex.compile(r"[A-Za-hk-z\d.,()/-]")
"""A character of one piece. Any other may look like a letter with a mark."""
_MIN_LETTER_HEIGHT, _MAX_MARK_GAP = 0.25, 0.16
"""As shares of the picture's height."""
_MIN_MARK_PIXELS = 6
_MAX_SHAPES_PER_CHARACTER = 1.6
"""With more, the shapes are those of a busy background."""


def skips_a_letter(line: Picture, text: str) -> bool:
    """Whether a level line has more letters than its Latin reading, and more with a mark too."""
    if not _LATIN_WORDS.fullmatch(text):
        return False
    characters = unicodedata.normalize("NFC", text).replace(" ", "")
    shapes = _shapes(line)
    is_tall = shapes[:, 3] >= _MIN_LETTER_HEIGHT * len(line)
    bodies, marks = shapes[is_tall], shapes[~is_tall]
    tall = sum(character not in ".,:;-_'\"" for character in characters)
    if not tall < len(bodies) <= _MAX_SHAPES_PER_CHARACTER * tall + 1:
        return False
    left, top, columns, rows = bodies.T[:4, :, None]
    across = marks[:, 0] + marks[:, 2] / 2
    gap = np.maximum(top - marks[:, 1] - marks[:, 3], marks[:, 1] - top - rows)
    is_its_mark = (left <= across) & (across <= left + columns) & (gap >= 0)
    marked = (is_its_mark & (gap <= _MAX_MARK_GAP * len(line))).any(axis=1)
    return bool(marked.sum() > sum(not _PLAIN.match(character) for character in characters))


def _shapes(line: Picture) -> np.ndarray:
    """Left, top, width, height and area of each piece of ink that is clear of the line's sides."""
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY)
    darkest, paper, lightest = np.percentile(grey[::2, ::2], [2, 50, 98])
    is_light = lightest - paper > paper - darkest
    ink = grey > (paper + lightest) / 2 if is_light else grey < (paper + darkest) / 2
    shapes = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:]
    is_inside = (shapes[:, 1] > 0) & (shapes[:, 1] + shapes[:, 3] < len(line))
    return np.asarray(shapes[is_inside & (shapes[:, 4] >= _MIN_MARK_PIXELS)])
