"""Excel workbooks. A cell is read as the text that Excel shows, which is what its CSV holds."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.study.user_tables.tally import Tally, read_bytes

Lines = list[tuple[int, list[str]]]
"""The rows that are not blank, each with its number."""
_LITERAL = r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]'
_CLOCK_PART = re.compile(rf"(?i){_LITERAL}|\[[hms]+\]|am/pm|y+|m+|d+|h+|s+|\.0+")
_NUMBER_PART = re.compile(rf"{_LITERAL}|[#0][#0,]*(?:\.[#0]+)?")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DAY_ZERO = datetime(1899, 12, 30)


def read_workbook(path: Path) -> dict[str, Lines]:
    """The visible sheets, by name. A formula is read as the value that was last saved for it."""
    import openpyxl

    data, tally = io.BytesIO(read_bytes(path)), Tally(path)
    try:
        tally.add(size=sum(member.file_size for member in zipfile.ZipFile(data).infolist()))
        with warnings.catch_warnings(action="ignore"):  # They are about features that hold no cell.
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: list(_lines(sheet, tally)) for sheet in shown}
    except ReeltextError:
        raise
    except Exception as error:  # openpyxl passes on whatever the archive or its XML raises.
        raise ReeltextError(
            f"{path} is not a whole Excel workbook, or has a password. Save it again as .xlsx."
        ) from error


def _lines(sheet: Any, tally: Tally) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [as_shown(cell.value, cell.number_format or "General") for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        tally.add(rows=1, values=len(row), columns=len(cells), size=sum(map(len, cells)))
        if cells:
            yield number, cells


def as_shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format)
        case date() | time() | timedelta():
            return _clock(value, number_format.partition(";")[0])
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(value))


def _number(value: float, number_format: str) -> str:
    """With its zeros, decimals, separators, percent sign and currency. Other formats are plain."""
    sections = number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1
    pattern = sections[has_own_sign]
    bare = re.sub(_LITERAL, "", pattern)
    parts = re.findall(r"([#0][#0,]*)(?:\.([#0]+))?", bare)
    if len(parts) != 1 or "/" in bare:
        return f"{value:.15g}"
    whole, places = parts[0]
    size = Decimal(f"{abs(value):.15g}") * (100 if "%" in bare else 1)
    size = size.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=400))
    units, _, decimals = format(size, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    text = units.zfill(whole.count("0")) + f".{decimals}" * bool(decimals)
    shown = _NUMBER_PART.sub(lambda part: text if part[0][0] in "#0" else _text(part[0]), pattern)
    return "-" * (value < 0 and not has_own_sign) + shown.strip()


def _clock(value: date | time | timedelta, pattern: str) -> str:
    if isinstance(value, timedelta):
        moment = _DAY_ZERO + value
    elif isinstance(value, time):
        moment = datetime.combine(_DAY_ZERO, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    places = len(found[1]) if (found := re.search(r"s\.(0+)", pattern)) else 0
    moment += timedelta(seconds=0.5 / 10**places)
    elapsed = int((moment - _DAY_ZERO).total_seconds())

    def shown(part: re.Match[str]) -> str:
        code, before, after = part[0].lower(), pattern[: part.start()], pattern[part.end() :]
        is_minutes = re.search(r"(?i)h\W*$", before) or re.match(r"(?i)\W*s", after)
        hour = (moment.hour % 12 or 12) if "am/pm" in pattern.lower() else moment.hour
        numbers = {"h": hour, "s": moment.second, "d": moment.day}
        numbers["m"] = moment.minute if is_minutes else moment.month
        if re.fullmatch(r"\[[hms]+\]", code):
            return str(elapsed // {"h": 3600, "m": 60, "s": 1}[code[1]]).zfill(len(code) - 2)
        if code[0] in numbers and len(code) <= 2:
            return str(numbers[code[0]]).zfill(len(code))
        if code[0] == ".":
            return f".{moment.microsecond:06}"[: len(code)]
        named = {"am/pm": "%p", "yy": "%y", "yyyy": "%Y"}
        named |= {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
        return moment.strftime(named[code]) if code in named else _text(part[0])

    return _CLOCK_PART.sub(shown, pattern).strip()


def _text(literal: str) -> str:
    """What a format's quoted text, escape, padding, currency or colour shows."""
    if literal.startswith("[$"):
        return literal[2:-1].partition("-")[0]
    return {'"': literal[1:-1], "\\": literal[1:]}.get(literal[0], "")
