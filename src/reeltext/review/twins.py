"""Keeps fields that repeat one another in step, so that no stale copy of an edit is scored."""

from collections.abc import Mapping, Sequence
from typing import Any

import regex

from reeltext.errors import ReeltextError
from reeltext.metrics.events import event_f1
from reeltext.review.places import WORD_EDGE
from reeltext.review.shared_words import carry_over


def following(row: Mapping[str, Any], changed: Mapping[str, Any]) -> dict[str, Any]:
    """The further changes that an edit of `row` brings. Refuses one that cannot be followed."""
    if changed.keys() & {"values", "reference"} and "values" in {**row, **changed}:
        return _dynamics_following(row, changed)
    followed = {}
    if "question" in changed and row.get("scene"):
        followed["scene"] = carry_over(row["question"], changed["question"], row["scene"]) or None
    if (twin := row.get("grounding_question")) and "grounding_question" not in changed:
        if "question" in changed:
            twin = _twin_of_question(twin, row["question"], changed["question"])
        if "answers" in changed:
            twin = _twin_of_answers(twin, row["answers"], changed["answers"])
        followed["grounding_question"] = twin
    return followed


def _twin_of_question(twin: str, old: str, new: str) -> str:
    """The grounding question, with the same edit as its question got."""
    if (followed := carry_over(old, new, twin)) is None:
        raise ReeltextError(
            "The grounding question still has the question's old words. Correct it too."
        )
    return followed


def _twin_of_answers(twin: str, old: Sequence[str], new: Sequence[str]) -> str:
    """The grounding question, with the new answer wherever it quoted the old one."""
    gone = next((answer for answer in old if answer not in new and _find(answer, twin)), None)
    if gone is None or (gone != old[0] and _find(new[0], twin)):
        return twin
    if _find(gone, new[0]) and _find(new[0], twin):  # It quotes the longer answer already.
        return twin
    places = _find(gone, twin)
    quoted = [p for p in places if twin.startswith(f'"{p[0]}"', p.start() - 1)]
    if len(places := quoted or places) > 1:
        raise ReeltextError("The grounding question still gives the old answer. Correct it too.")
    return twin[: places[0].start()] + new[0] + twin[places[0].end() :]


def _dynamics_following(row: Mapping[str, Any], changed: Mapping[str, Any]) -> dict[str, Any]:
    """The new reference for edited values. Refuses values and a reference that disagree."""
    new = {**row, **changed}
    if "reference" not in new:
        return {}
    if "reference" not in changed:
        return {"reference": _reference(row["reference"], row["values"], changed["values"])}
    # An imported reference may be prose that names no value, and may stay so.
    old_fit = _fit(row) if row else 0.0
    is_prose = not old_fit and not regex.search(r"\d", new["reference"])
    if new["values"] and not is_prose and _fit(new) < (old_fit or 1.0):
        raise ReeltextError(
            f"The reference does not give just {', '.join(new['values'])}, and those values are "
            "what is scored. Correct the values too, or the reference."
        )
    return {}


def _fit(item: Mapping[str, Any]) -> float:
    """The event F1 that an item's own reference would score."""
    label = regex.search(r'["“]([^"”]+)["”]', item["question"])
    return event_f1(item["reference"], item["values"], label[1] if label else "")


def _reference(reference: str, old: Sequence[str], new: Sequence[str]) -> str:
    """The reference with each old value, in turn, replaced by the new one."""
    pieces, at = [], 0
    for value in old:
        if (place := next((p for p in _find(value, reference) if p.start() >= at), None)) is None:
            return reference  # It does not list the values.
        pieces.append(reference[at : place.start()])
        at = place.end()
    if not old:
        return reference
    if len(old) == len(new):
        rewritten = "".join(map(str.__add__, pieces, new)) + reference[at:]
        if event_f1(rewritten, new) >= event_f1(reference, old):
            return rewritten
    raise ReeltextError("The reference still gives the old values. Correct it too.")


def _find(words: str, text: str) -> list[Any]:
    """The matches of `words` that are not part of a longer word."""
    pattern = f"(?<=^|{WORD_EDGE}){regex.escape(words)}(?=$|{WORD_EDGE})"
    return list(regex.finditer(pattern, text, regex.IGNORECASE)) if words else []
