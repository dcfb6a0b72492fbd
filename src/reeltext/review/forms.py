"""What a reviewer may change in each kind of item, and the checks on what they write."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.study.records import Video
from reeltext.study.table import Field, ItemType
from reeltext.study.tables import CLIP_CAPTIONS
from reeltext.study.tags import parse_tags
from reeltext.study.user_tables.cells import BadCell, parse_text, parse_time
from reeltext.tasks.catalog import ITEM_TYPES

MAX_CHARACTERS = 20_000
_SAME_TIME = 0.006
"""Times are shown rounded, and one that comes back within this is the one that went out."""


Form = ItemType[Any]
FORMS: dict[str, Form] = ITEM_TYPES | {CLIP_CAPTIONS.name: CLIP_CAPTIONS}
TAGS = Field("tags", "Tags", "tags", required=False)
"""Every form ends with it. Tagging an item does not count as correcting it."""


def fields_of(form: Form) -> tuple[Field, ...]:
    return *form.fields, TAGS


def changes(
    form: Form, written: Mapping[str, object], row: Mapping[str, Any], video: Video
) -> dict[str, Any]:
    """The `written` fields that differ from `row`, parsed and checked. A new item has no `row`."""
    changed = {}
    for field in fields_of(form):
        if row and field.name not in written:
            continue
        try:
            value = _parse(field, written.get(field.name))
        except BadCell as error:
            raise ReeltextError(f"{field.label}: {error}.") from error
        if not row or not _same(field, value, row[field.name]):
            _check_field(field, value, video)
            changed[field.name] = value
    return changed


def _parse(field: Field, value: object) -> Any:
    if field.kind == "time":
        return parse_time(value)
    if field.kind == "tags":
        return parse_tags(value)
    if field.kind == "text":
        return _tidy(value) or field.blank
    listed = [_tidy(entry) for entry in (value if isinstance(value, list | tuple) else [value])]
    return tuple(parse_time(text) if field.kind == "times" else text for text in listed if text)


def _tidy(value: object) -> str:
    text = parse_text(value).replace("\r\n", "\n").strip()
    # Half a surrogate pair can come through JSON, and no table can hold it.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _same(field: Field, new: Any, old: Any) -> bool:
    if field.kind in {"text", "texts", "tags"}:
        return bool(new == _parse(field, old))
    news, olds = _times(new), _times(old)
    return len(news) == len(olds) and all(
        abs(one - other) <= _SAME_TIME for one, other in zip(news, olds, strict=True)
    )


def _times(value: float | tuple[float, ...] | None) -> tuple[float, ...]:
    return () if value is None else value if isinstance(value, tuple) else (value,)


def _check_field(field: Field, value: Any, video: Video) -> None:
    if field.required and value in (None, ()):
        raise ReeltextError(f"{field.label} is empty. Fill it in.")
    if len(str(value)) > MAX_CHARACTERS:
        raise ReeltextError(f"{field.label} is over {MAX_CHARACTERS:,} characters. Shorten it.")
    if field.kind in {"time", "times"} and max(_times(value), default=0) > video.duration:
        raise ReeltextError(
            f"{field.label}: {max(_times(value)):g} s is past the video's end. "
            f"Give a time up to {video.duration:g} s."
        )
