"""A variant: another model with some keys changed. Its file says `variant_of = "NAME"`.

Until it has a file, its name holds both the model and the changes, so a dry run writes nothing.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from reeltext.files import content_key

BASE_KEY = "variant_of"
_LONGEST_STEM = 72


def name_of(base: str, changes: Mapping[str, Any]) -> str:
    return f"{base}?{json.dumps(changes)}"


def split(name: str) -> tuple[str, dict[str, Any]] | None:
    """The model and the changes, from a name that `name_of` gave."""
    base, mark, rest = name.partition("?{")
    try:
        return (base, json.loads("{" + rest)) if mark else None
    except ValueError:
        return None


def overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Merge two nested tables. `over` wins key by key, at any depth."""
    merged = {**under, **over}
    for key in under.keys() & over.keys():
        if isinstance(under[key], dict) and isinstance(over[key], dict):
            merged[key] = overlay(under[key], over[key])
    return merged


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """`{"a.b": 1}` as `{"a": {"b": 1}}`."""
    table: dict[str, Any] = {}
    for key, value in values.items():
        table = overlay(
            table, reduce(lambda inner, part: {part: inner}, key.split(".")[::-1], value)
        )
    return table


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `nested`."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value:
            values |= {f"{key}.{inner}": leaf for inner, leaf in dotted(value).items()}
        else:
            values[key] = value
    return values


def file_names(base: str, changes: Mapping[str, Any]) -> Iterator[str]:
    """Names for its file, the plainest first, such as `gpt-5.4-mini.max_frames-8.size-384`."""
    parts = (f"{key.rpartition('.')[2]}-{_brief(value)}" for key, value in dotted(changes).items())
    stem = re.sub(r"[^a-z0-9._-]", "-", ".".join([base, *parts]).lower())
    if len(stem) <= _LONGEST_STEM:
        yield stem
    yield f"{stem[:_LONGEST_STEM]}-{content_key(base, changes)[:6]}"


def _brief(value: object) -> str:
    text = "-".join(map(str, value)) if isinstance(value, list) else str(value)
    return text if re.fullmatch(r"[\w.-]{1,12}", text, re.ASCII) else content_key(value)[:6]
