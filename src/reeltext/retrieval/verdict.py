"""Whether a question has any evidence in a video, and how far an answer can be trusted."""

from collections.abc import Sequence
from typing import Literal

from rapidfuzz import fuzz

from reeltext.retrieval.evidence import Evidence
from reeltext.text.likeness import folded

Confidence = Literal["high", "low", "none"]

_ENOUGH = {
    "named_there": 0.2,
    "meant_there": 0.25,
    "at_the_time": 0.5,
    "role": 0.5,
    "form": 0.5,
    "likeness": 0.08,
}
"""Any one of these ties the question to the video. The other signals only choose among texts."""
_CLEAR_LEAD = 1.0
_AGREES = 75
_MOST_WORDS = 60


def is_found(ranked: Sequence[Evidence]) -> bool:
    return any(ranked[0].signals.get(name, 0) >= least for name, least in _ENOUGH.items())


def states_a_number(evidence: Evidence) -> bool:
    """Whether it has digits, and was found by what its moment's text says."""
    by_text = any(
        evidence.signals[name] >= _ENOUGH[name] for name in ("named_there", "meant_there")
    )
    return by_text and any(map(str.isdigit, evidence.answer))


def as_read(reply: str, evidence: Evidence) -> str | None:
    """The words of the evidence that a reply means, in OCR's spelling; None if it means none.

    A small model misspells what OCR reads well, and wraps it in a sentence.
    """
    said, likely = folded(reply), folded(evidence.answer)
    if not (said and evidence.text):
        return None
    words = evidence.text.text.split()[:_MOST_WORDS]
    runs = (" ".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1))
    nearest = max([evidence.answer, *runs], key=lambda run: fuzz.ratio(said, folded(run)))
    if fuzz.ratio(said, folded(nearest)) >= _AGREES:
        return nearest
    if likely and len(said) > len(likely) and fuzz.partial_ratio(likely, said) >= _AGREES:
        return evidence.answer
    return None


def confidence_of(ranked: Sequence[Evidence], *, agreed: bool) -> Confidence:
    """High if the answer is text that OCR read (`agreed`), and no other text ranks close to it."""
    if not agreed:
        return "low"
    best = ranked[0]
    rivals = (e for e in ranked if fuzz.ratio(folded(e.answer), folded(best.answer)) < _AGREES)
    rival = next(rivals, None)
    return "high" if rival is None or best.score - rival.score >= _CLEAR_LEAD else "low"
