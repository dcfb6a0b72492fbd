"""Recognising a reviewed item after a rebuild has given it other words or another id."""

from collections.abc import Mapping, Sequence

from Levenshtein import ratio

from reeltext.study.records import ClipCaption, DynamicsReference, FrameReference, Item, Question

_SAME_ANSWER = 0.8
_SAME_WORDS = 0.9
_SLACK_SECONDS = 1.0
"""One step of the timeline's grid."""


def closest_copy(
    versions: Sequence[Item], candidates: Mapping[int, Item], *, same_words: bool
) -> int | None:
    """The key of the candidate that is most like any version of a reviewed item, if one is.

    Copies ask about the same text at the same moment; with `same_words`, in the same way too.
    """
    scored = [
        (_likeness(version, candidate, same_words), -key)
        for key, candidate in candidates.items()
        for version in versions
    ]
    likeness, key = max(scored, default=(0.0, 0))
    return -key if likeness else None


def _likeness(old: Item, new: Item, same_words: bool) -> float:
    """Zero for items that are not copies."""
    match old, new:
        case FrameReference(), FrameReference():
            return float(abs(old.time - new.time) < _SLACK_SECONDS / 2)
        case ClipCaption(), ClipCaption() if (old.start, old.end) == (new.start, new.end):
            return float(not same_words or _ratio(old.caption, new.caption) >= _SAME_WORDS)
        case Question(), Question() if _same_moment(old, new):
            answer = max((_ratio(a, b) for a in old.answers for b in new.answers), default=0.0)
            # Questions that people wrote often share an answer, and differ in nothing but words.
            same_words = same_words or new.time is None or new.generator == "import"
        case DynamicsReference(), DynamicsReference() if _same_moment(old, new):
            answer = _ratio(" ".join(old.values), " ".join(new.values))
        case _:
            return 0.0
    words = _ratio(old.question, new.question)
    if answer < _SAME_ANSWER or (same_words and words < _SAME_WORDS):
        return 0.0
    return answer + words


def _ratio(one: str, other: str) -> float:
    return ratio(one.casefold(), other.casefold())


def _same_moment(old: Question | DynamicsReference, new: Question | DynamicsReference) -> bool:
    one, other = _moments(old), _moments(new)
    if not one or not other:
        return one == other
    return max(min(one), min(other)) <= min(max(one), max(other)) + _SLACK_SECONDS


def _moments(item: Question | DynamicsReference) -> list[float]:
    time = item.time if isinstance(item, Question) else None
    return [moment for moment in (time, item.start, item.end) if moment is not None]
