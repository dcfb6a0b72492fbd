"""Looks a question's evidence up again after an edit, so that no stale time is scored."""

from collections.abc import Mapping
from typing import Any

from Levenshtein import ratio

from reeltext.errors import ReeltextError
from reeltext.review.places import VideoPlaces
from reeltext.text.span import Span

_MIN_MISREADING_SIMILARITY = 0.5
"""An answer that is at least this like the old one may be the same text, read better."""


def evidence_after(
    old: Mapping[str, Any], changed: Mapping[str, Any], places: VideoPlaces
) -> dict[str, Any]:
    """The times and box that go with an edited question. A new question has an empty `old`.

    A first appearance that the reviewer typed is never replaced.
    """
    found = _look_up(old, changed, places)
    return found | {"start": changed["start"]} if changed.get("start") is not None else found


def _look_up(
    old: Mapping[str, Any], changed: Mapping[str, Any], places: VideoPlaces
) -> dict[str, Any]:
    new = {**old, **changed}
    time, answer = new["time"], next(iter(new["answers"]), "")
    if time is None:
        return _evidence_of(None) if "time" in changed else {}
    here = places.at(answer, time)
    if "time" in changed and not _is_within(time, old.get("start"), old.get("end")):
        return _evidence_of(here)
    old_answer = next(iter(old.get("answers", ())), answer)
    if not new["answers"] or old_answer in new["answers"]:
        return {}
    was = places.at(old_answer, time)
    if here:
        return {} if here == was else _evidence_of(here)
    second_time = new.get("second_time")
    if second_time is not None and places.at(answer, second_time):
        return {}
    if not (was or old.get("box")):
        return {}  # The answer is not a text on screen, as in many imported questions.
    is_similar = ratio(old_answer.casefold(), answer.casefold()) >= _MIN_MISREADING_SIMILARITY
    nearest = min(places.whole(answer), key=lambda place: abs(place.time - time), default=None)
    if nearest is None or changed.keys() & {"time", "start"}:
        return {} if is_similar else _evidence_of(None)
    if is_similar:
        raise ReeltextError(
            f"OCR reads {answer[:80]!r} at {nearest.time:g} s, and not at {time:g} s. If you mean "
            "that text, give its time. If this one was misread, give another time when it shows."
        )
    return _evidence_of(nearest) | {"time": nearest.time, "rivals": ()}


def _is_within(time: float, start: float | None, end: float | None) -> bool:
    return start is not None and start <= time and (end is None or time < end)


def _evidence_of(place: Span | None) -> dict[str, Any]:
    if place is None:
        return dict.fromkeys(("start", "end", "box"))
    role = {"role": place.role} if place.role else {}
    return {"start": place.start, "end": place.end, "box": place.box, **role}
