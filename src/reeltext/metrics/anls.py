"""Average normalised Levenshtein similarity (Biten et al. 2019), and exact accuracy."""

import re
from collections.abc import Iterable

from Levenshtein import distance

from reeltext.metrics.unicode import comparable

_NUMBER = re.compile(r"((?<!\w)(?<!\w )-)?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:[.,](\d+))?")


def normalise(text: str) -> str:
    return " ".join(comparable(text).lower().split())


def anls(prediction: str, answers: Iterable[str]) -> float:
    """The best similarity to any answer. Half or less counts as 0; two empty texts score 1."""
    guess = normalise(prediction)
    best = max((close_similarity(guess, normalise(answer)) for answer in answers), default=0.0)
    return best if best > 0.5 else 0.0


def strict_anls(prediction: str, answers: Iterable[str]) -> float:
    """ANLS against only the answers that have the prediction's numbers, in the same order."""
    numbers = _numbers(prediction)
    return anls(prediction, [answer for answer in answers if _numbers(answer) == numbers])


def _numbers(text: str) -> list[tuple[str, str, str]]:
    """Each number's sign, whole part and fraction, without grouping commas and padding zeros."""
    digits = re.sub(r"\d", lambda digit: str(int(digit[0])), normalise(text))
    return [
        (sign, whole.replace(",", "").lstrip("0"), fraction.rstrip("0"))
        for sign, whole, fraction in _NUMBER.findall(digits)
    ]


def accuracy(prediction: str, answers: Iterable[str]) -> float:
    return float(normalise(prediction) in {normalise(answer) for answer in answers})


def similarity(first: str, second: str) -> float:
    return 1 - distance(first, second) / max(len(first), len(second), 1)


def close_similarity(first: str, second: str, length: int | None = None) -> float:
    """The similarity if it is a half or more, else 0. Quick for texts of unlike lengths.

    The edits are divided by `length`, which by default is the longer text's.
    """
    length = length or max(len(first), len(second), 1)
    if abs(len(first) - len(second)) > length // 2:
        return 0.0
    edits = distance(first, second, score_cutoff=length // 2)
    return 1 - edits / length if edits <= length // 2 else 0.0
