"""The values in a user's table, as people type them. A bad one raises BadCell."""

import ast
import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import timedelta
from typing import Any, Self

from reeltext import limits
from reeltext.errors import ReeltextError

THOUSANDS = re.compile(r"([1-9]\d{0,2})([.,])(\d{3})")
_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_CLOCK = re.compile(r"(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:\.\d+)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?h(?:ours?|rs?)? ?)?"
    rf"(?:({_NUMBER}) ?m(?:in(?:ute)?s?)? ?)?"
    rf"(?:({_NUMBER}) ?s(?:ec(?:ond)?s?)?)?"
)
_YES_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "0"), False
)


class BadCell(ReeltextError):
    """A cell of a user's table holds a value that cannot be used.

    Its message names the value and the fix; the caller adds the place.
    """


class UnclearCell(str):
    """A workbook's cell whose text on screen is not known. It holds the stored value.

    Such are errors, fractions, and dates that each computer shows in its region's way.
    """

    __slots__ = ()


class TypedNumber(str):
    """A workbook's text cell such as `1.250`, whose point may be a decimal one or group digits."""

    __slots__ = ()


class _Written(float):
    """A JSON number that prints as it was written, so that ids 8.1 and 8.10 stay apart."""

    __slots__ = ("_text",)
    _text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number._text = str(text)
        return number

    def __str__(self) -> str:
        return self._text


def load_json(text: str) -> Any:
    """Parse JSON, keeping decimals as they were written. Raises ValueError."""
    try:
        value = json.loads(text, parse_float=_Written)
    except RecursionError:
        raise ValueError(limits.TOO_DEEP) from None
    if text.count("[") + text.count("{") > limits.NESTING:
        limits.check_nesting(value)
    return value


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def parse_text(value: object, longest: int = limits.TEXT_CHARACTERS) -> str:
    """Text as it is, a number as it was written, and null as the empty string."""
    if isinstance(value, list | dict | bytes):
        raise BadCell(f"{_quote(value)} is not one text. Give a single value")
    text = "" if value is None else str(value)
    if len(text) > longest:
        raise BadCell(f"it is over the limit of {longest:,} characters. Shorten it")
    # JSON can carry half an emoji, which no table can.
    return text.encode(errors="replace").decode()


def parse_reply(value: object) -> str:
    return without_control_codes(parse_text(value, limits.REPLY_CHARACTERS))


def without_control_codes(text: str) -> str:
    """The text without a terminal's colour codes or a database's padding."""
    return re.sub(r"\x1b\[[\d;]*m|\0", "", text)


def parse_time(value: object, *, points_may_group: bool = False) -> float | None:
    """Seconds from `90`, `12,5`, `1:30`, `00:01:30.5` or `1m30s`; None from a blank.

    Two fields are minutes and seconds. `1,200` could be 1.2 or 1200, and is refused; so is
    `1.200` with `points_may_group`, for a table from a place that writes thousands so.
    """
    if is_blank(value):
        return None
    if isinstance(value, timedelta):
        value = value.total_seconds()
    text = " ".join(unicodedata.normalize("NFKC", str(value)[:1000]).lower().split())
    if (parts := THOUSANDS.fullmatch(text)) and (parts[2] == "," or points_may_group):
        readings = f"{parts[1]}{parts[3]} or {parts[1]}.{parts[3]}s"
        raise BadCell(f"{_quote(value)} is ambiguous. Write {readings}")
    seconds = _seconds(_with_decimal_point(text)) if len(text) < 100 else None
    if seconds is None or not math.isfinite(seconds):
        raise BadCell(f"{_quote(value)} is not a time. Write 90, 1:30, 0:01:30.5 or 1m30s")
    return seconds


def _with_decimal_point(text: str) -> str:
    if grouped := re.fullmatch(r"(\d{1,3}(?:[,. ]\d{3})+)([.,])(\d+)", text):
        whole, mark, fraction = grouped.groups()
        if mark not in whole:
            return re.sub(r"\D", "", whole) + "." + fraction
    return re.sub(r"(?<=\d) (?=\d{3}$)", "", text).replace(",", ".")


def _seconds(text: str) -> float | None:
    if re.fullmatch(rf"(?:{_NUMBER})(?:e[+-]?\d+)?", text):
        return float(text)
    parts = _CLOCK.fullmatch(text) or _UNITS.fullmatch(text)
    if parts is None:
        return None
    hours, minutes, seconds = (float(part or 0) for part in parts.groups())
    return None if parts[1] and minutes >= 60 else hours * 3600 + minutes * 60 + seconds


def parse_answers(value: object) -> tuple[str, ...]:
    """A list, or one written in a cell as JSON or as Python prints it; else a single answer.

    Nothing else splits a cell, because commas, bars and semicolons all occur on screen.
    Null gives no answers, and the empty string one empty answer.
    """
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = _written_list(parse_text(value))
    if isinstance(value, list | tuple):
        if len(value) > limits.ANSWERS:
            raise BadCell(f"it is over the limit of {limits.ANSWERS:,} answers. Give fewer")
        answers = tuple(parse_text(answer) for answer in value if answer is not None)
        parse_text("".join(answers))  # The limit on a text holds for all of them together.
        return answers
    return () if value is None else (parse_text(value),)


def _written_list(text: str) -> object:
    with suppress(ValueError):
        return load_json(text)
    if not re.match(r"""\s*\[\s*["'“‘]""", text):
        return text  # Such as "[Music]".
    # Python would join ['a' 'b'], which is how NumPy prints two answers, into one.
    if not re.search(r"""[^,\[\s]['"]\s+['"]""", text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text.strip())
    raise BadCell(f'{_quote(text)} is not a well-formed list. Write it as ["one", "another"]')


def parse_yes_no(value: object) -> bool | None:
    if is_blank(value):
        return None
    if (word := str(value).strip().lower()) not in _YES_NO:
        raise BadCell(f"{_quote(value)} is neither yes nor no. Write one of them")
    return _YES_NO[word]


def _quote(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "…")
