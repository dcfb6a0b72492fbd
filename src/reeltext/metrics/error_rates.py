"""Error rates of a transcription. Case counts."""

from collections import Counter
from collections.abc import Sequence

from Levenshtein import distance


def tidy(text: str) -> str:
    """The text without surrounding double quotes, and with its whitespace collapsed."""
    return " ".join(text.strip().strip('"').split())


def error_rate(prediction: Sequence[str], reference: Sequence[str]) -> float:
    """Edits for each character or word of the reference, which can exceed 1.

    On an empty reference, an empty prediction has error 0 and any other has error 1.
    """
    if not reference:
        return float(bool(prediction))
    return distance(prediction, reference) / len(reference)


def word_f1(prediction: Sequence[str], reference: Sequence[str]) -> float:
    """F1 over words in any order. Two empty texts score 1."""
    if not prediction and not reference:
        return 1.0
    shared = (Counter(prediction) & Counter(reference)).total()
    return 2 * shared / (len(prediction) + len(reference))
