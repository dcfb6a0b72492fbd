"""Keeps fields that repeat one another in step, so that no stale copy of an edit is scored."""

from collections.abc import Mapping, Sequence
from typing import Any

import regex

from reeltext.errors import ReeltextError
from reeltext.metrics.events import event_f1
from reeltext.review.places import WORD_EDGE


def following(row: Mapping[str, Any], changed: Mapping[str, Any]) -> dict[str, Any]:
    """The further changes that an edit of `row` brings. Refuses one that cannot be followed."""
    if "answers" in changed and "grounding_question" not in changed:
        if twin := row.get("grounding_question"):
            return {"grounding_question": _twin(twin, row["answers"], changed["answers"])}
    elif row.get("values") and len(changed.keys() & {"values", "reference"}) == 1:
        if "values" in changed:
            return {"reference": _reference(row["reference"], row["values"], changed["values"])}
        if event_f1(changed["reference"], row["values"]) < event_f1(
            row["reference"], row["values"]
        ):
            raise ReeltextError(
                f"The reference no longer gives just {', '.join(row['values'])}, and those values "
                "are what is scored. Correct the values too."
            )
    return {}


def _twin(twin: str, old: Sequence[str], new: Sequence[str]) -> str:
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


def _reference(reference: str, old: Sequence[str], new: Sequence[str]) -> str:
    """The reference with each old value, in turn, replaced by the new one."""
    pieces, at = [], 0
    for value in old:
        if (place := next((p for p in _find(value, reference) if p.start() >= at), None)) is None:
            return reference  # It does not list the values.
        pieces.append(reference[at : place.start()])
        at = place.end()
    if len(old) == len(new):
        rewritten = "".join(map(str.__add__, pieces, new)) + reference[at:]
        if event_f1(rewritten, new) >= event_f1(reference, old):
            return rewritten
    raise ReeltextError("The reference still gives the old values. Correct it too.")


def _find(words: str, text: str) -> list[Any]:
    """The matches of `words` that are not part of a longer word."""
    pattern = f"(?<=^|{WORD_EDGE}){regex.escape(words)}(?=$|{WORD_EDGE})"
    return list(regex.finditer(pattern, text, regex.IGNORECASE)) if words else []
