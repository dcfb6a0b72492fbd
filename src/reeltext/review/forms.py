"""What a reviewer may change in each kind of item, and the checks on what they write."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reeltext.errors import ReeltextError
from reeltext.study.cells import BadCell, parse_text, parse_time
from reeltext.study.records import Video
from reeltext.study.tables import (
    CLIP_CAPTIONS,
    DYNAMICS_REFERENCES,
    FRAME_REFERENCES,
    QUESTIONS,
    Table,
)

MAX_CHARACTERS = 20_000
_EMPTY_CLIP = "The clip is empty. Make it end after it starts."
_SAME_TIME = 0.006
"""Times are shown rounded, and one that comes back within this is the one that went out."""


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["text", "texts", "time", "times"]
    required: bool = True
    blank: str | None = None
    """What an optional field holds when it is left empty."""


@dataclass(frozen=True)
class Form:
    table: Table[Any]
    title: str
    fields: tuple[Field, ...]
    truth: str
    """The field that models are scored against."""


FORMS = {
    form.table.name: form
    for form in (
        Form(
            QUESTIONS,
            "Questions",
            (
                Field("question", "Question", "text"),
                Field("answers", "Answers", "texts"),
                Field("time", "On screen at", "time", required=False),
                Field("start", "First appears at", "time", required=False),
                Field("grounding_question", "Grounding question", "text", required=False),
            ),
            truth="answers",
        ),
        Form(
            DYNAMICS_REFERENCES,
            "Dynamics",
            (
                Field("question", "Question", "text"),
                Field("values", "Values", "texts"),
                Field("times", "Times", "times"),
                Field("reference", "Reference", "text"),
                Field("start", "Clip starts at", "time"),
                Field("end", "Clip ends at", "time"),
            ),
            truth="values",
        ),
        Form(
            FRAME_REFERENCES,
            "Transcriptions",
            (
                Field("reference", "Transcription", "text", required=False, blank=""),
                Field("time", "Frame at", "time"),
                Field("category", "Category", "text", required=False),
            ),
            truth="reference",
        ),
        Form(
            CLIP_CAPTIONS,
            "Captions",
            (
                Field("caption", "Caption", "text"),
                Field("questions", "Questions", "texts", required=False),
                Field("replies", "Replies", "texts", required=False),
                Field("start", "Clip starts at", "time"),
                Field("end", "Clip ends at", "time"),
            ),
            truth="caption",
        ),
    )
}


def changes(
    form: Form, written: Mapping[str, object], row: Mapping[str, Any], video: Video
) -> dict[str, Any]:
    """The `written` fields that differ from `row`, parsed and checked. A new item has no `row`."""
    changed = {}
    for field in form.fields:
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


def check_order(row: Mapping[str, Any]) -> None:
    """Check that an item's times agree with one another."""
    if "caption" in row:
        if len(row["questions"]) != len(row["replies"]):
            counts = f"{len(row['questions'])} questions and {len(row['replies'])} replies"
            raise ReeltextError(f"There are {counts}. Give each question one reply.")
        if row["start"] >= row["end"]:
            raise ReeltextError(_EMPTY_CLIP)
    elif "values" not in row:
        if None not in (row.get("start"), row["time"]) and row["start"] > row["time"]:
            raise ReeltextError("The text first appears after its time on screen. Correct either.")
    elif len(row["values"]) != len(row["times"]):
        counts = f"{len(row['values'])} values and {len(row['times'])} times"
        raise ReeltextError(f"There are {counts}. Give each value one time.")
    elif (times := [row["start"], *row["times"], row["end"]]) != sorted(times):
        raise ReeltextError("The times are out of order. Make them ascend, within the clip.")
    elif row["start"] == row["end"]:
        raise ReeltextError(_EMPTY_CLIP)


def _parse(field: Field, value: object) -> Any:
    if field.kind == "time":
        return parse_time(value)
    if field.kind == "text":
        return _tidy(value) or field.blank
    listed = [_tidy(entry) for entry in (value if isinstance(value, list | tuple) else [value])]
    return tuple(parse_time(text) if field.kind == "times" else text for text in listed if text)


def _tidy(value: object) -> str:
    text = parse_text(value).replace("\r\n", "\n").strip()
    # Half a surrogate pair can come through JSON, and no table can hold it.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _same(field: Field, new: Any, old: Any) -> bool:
    if field.kind in {"text", "texts"}:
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
