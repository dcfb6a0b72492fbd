"""The signals that need a frame or a word list, and so are taken for a short list of texts."""

from collections.abc import Sequence

import numpy as np

from reeltext.retrieval.picture_index import PictureIndex
from reeltext.retrieval.text_search import Scores
from reeltext.text.blocks import Block
from reeltext.text.lexicon import has_broken_word
from reeltext.text.likeness import is_misspelling, is_part, letters

_NEAR_SECONDS = 30
_AS_SURE = 0.1


def brokenness(texts: Sequence[Block]) -> Scores:
    """For filmed text, 1 for a broken word, and 1 if another of these is a better reading of it."""

    def flaws(text: Block) -> int:
        is_bettered = any(_is_better_reading(other, text) for other in texts)
        return has_broken_word(text.text, text.lines[0].language) + is_bettered

    return np.array([flaws(text) if text.role == "scene" else 0 for text in texts], dtype=float)


def surface_likeness(pictures: PictureIndex, question: str, texts: Sequence[Block]) -> Scores:
    """The cosine of the question with what each text is written on, less the lowest."""
    wanted = pictures.encoder.texts([question])[0]
    likeness = np.array([pictures.around(text) @ wanted for text in texts], dtype=float)
    return np.asarray(likeness - likeness.min())


def _is_better_reading(other: Block, text: Block) -> bool:
    """Whether it shows at another time nearby, and is more of the text or a surer spelling."""
    own = letters(text.text)
    is_apart = not other.start <= text.time < other.end
    if own.isdigit() or not is_apart or abs(other.time - text.time) > _NEAR_SECONDS:
        return False
    if is_part(text.text, other.text):
        return other.confidence >= text.confidence - _AS_SURE
    is_surer = other.confidence > text.confidence and letters(other.text) != own
    return is_surer and is_misspelling(other.text, text.text)
