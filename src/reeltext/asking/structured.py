"""Asks for a structured reply, and reads it."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel

from reeltext.metrics.reasoning import without_reasoning

Shape = TypeVar("Shape", bound=BaseModel)
_MAX_OBJECTS = 50
_OPENING = re.compile(r'\{\s*+"([^"\n]{0,80})')


def parse_reply(reply: str, shape: type[Shape]) -> Shape | None:
    """The JSON object of that shape that a reply gives as its own, whatever surrounds it.

    A reply may quote such objects, so the one with most of the shape's fields counts, and of
    those the last. If it is invalid or cut off, no other takes its place.
    """
    text, decoder, fields = without_reasoning(reply), json.JSONDecoder(), shape.model_fields.keys()
    best: dict[str, Any] = {}
    place = 0
    for _ in range(_MAX_OBJECTS):
        if not (opening := _OPENING.search(text, place)):
            with suppress(ValueError):
                return shape.model_validate(best) if best else None
            break
        place = opening.start() + 1
        try:
            found, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if opening[1] in fields and not fields <= best.keys():
                best = {}
            continue
        if shared := len(fields & found.keys()):
            best, place = found if shared >= len(fields & best.keys()) else best, end
    return None


def holds_json_object(reply: str) -> bool:
    """Whether a reply's first JSON object is whole, whatever surrounds it."""
    text = without_reasoning(reply)
    if opening := _OPENING.search(text):
        with suppress(ValueError, RecursionError):
            return bool(json.JSONDecoder().raw_decode(text, opening.start()))
    return False


def closed_object(**properties: object) -> dict[str, object]:
    """A schema that providers' strict modes accept."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
