"""The costly ranking signals, which are measured only for the likeliest texts."""

from collections.abc import Sequence

import numpy as np

from reeltext.retrieval.picture_index import PictureIndex
from reeltext.retrieval.text_search import Scores
from reeltext.text.blocks import Block
from reeltext.text.lexicon import has_broken_word
from reeltext.text.likeness import is_misspelling, is_part, letters

_MAX_APART_SECONDS = 30
"""Texts further apart in time are not taken for readings of the same thing."""
_MAX_CONFIDENCE_DROP = 0.1
"""A fuller reading is still the better one if its OCR confidence is this much lower."""


def brokenness(texts: Sequence[Block]) -> Scores:
    """Each text's signs of a misreading, from 0 to 2. Only filmed text has any.

    One sign is a broken word. The other is that another of `texts` is a better reading of it.
    """

    def flaws(text: Block) -> int:
        is_bettered = any(_is_better_reading(other, text) for other in texts)
        return has_broken_word(text.text, text.lines[0].language) + is_bettered

    return np.array([flaws(text) if text.role == "scene" else 0 for text in texts], dtype=float)


def surface_likeness(pictures: PictureIndex, question: str, texts: Sequence[Block]) -> Scores:
    """How well the thing that each text is written on fits the question.

    It is the cosine similarity of the two, less the lowest among `texts`.
    """
    wanted = pictures.encoder.texts([question])[0]
    likeness = np.array([pictures.around(text) @ wanted for text in texts], dtype=float)
    return np.asarray(likeness - likeness.min())


def _is_better_reading(other: Block, text: Block) -> bool:
    """Whether `other` is a fuller or surer reading of `text`, from another moment nearby."""
    own = letters(text.text)
    is_apart = not other.start <= text.time < other.end
    if own.isdigit() or not is_apart or abs(other.time - text.time) > _MAX_APART_SECONDS:
        return False
    if is_part(text.text, other.text):
        return other.confidence >= text.confidence - _MAX_CONFIDENCE_DROP
    is_surer = other.confidence > text.confidence and letters(other.text) != own
    return is_surer and is_misspelling(other.text, text.text)
