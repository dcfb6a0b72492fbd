"""Excel workbooks. A cell is read as the text that Excel shows, which is what its CSV holds."""

import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from reeltext.errors import ReeltextError
from reeltext.study.user_tables.cells import THOUSANDS, TypedNumber, UnclearCell
from reeltext.study.user_tables.tally import Tally, read_bytes

Lines = list[tuple[int, list[str]]]
"""The rows that are not blank, each with its number."""
_LITERAL = r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]'
_CLOCK_PART = re.compile(rf"(?i){_LITERAL}|\[[hms]+\]|am/pm|y+|m+|d+|h+|s+|\.0+")
_NUMBER_PART = re.compile(rf"{_LITERAL}|[#0][#0,]*(?:\.[#0]+)?")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DAY_ZERO = datetime(1899, 12, 30)
_PLAIN_NUMBER = re.compile(r"[^\w#?/@,.]*([#0](?:[#0,]*[#0])?)(?:\.([#0]+))?[^\w#?/@,.]*")
"""A format with one run of digits, such as `$#,##0.00` or `0%`, once its literals are removed."""
_REGIONAL_DATE = re.compile(
    r"(?i)\[\$-(?:f[48]00|x-sys)|\[\$-(?!0*[48]09\]|en-)[^\]]*\].*(?:mmm|ddd|am/pm)|\[dbnum"
)
"""The system's own form, or words in a language other than English, as in `[$-407]d. mmmm`."""
_REGIONAL_FORMAT_IDS = {14, 22, *range(27, 37), *range(50, 82)}
"""Built-in formats that Excel shows by the computer's region. Its default date is 14."""
_STOPWATCH_FORMAT_ID = 47


def read_workbook(path: Path) -> dict[str, Lines]:
    """The visible sheets, by name. A formula is read as the value that was last saved for it."""
    import openpyxl

    data, tally = io.BytesIO(read_bytes(path)), Tally(path)
    try:
        tally.add(size=sum(member.file_size for member in zipfile.ZipFile(data).infolist()))
        with warnings.catch_warnings(action="ignore"):  # They are about features that hold no cell.
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _read_sheet(sheet, tally) for sheet in shown}
    except ReeltextError:
        raise
    except Exception as error:  # openpyxl passes on whatever the archive or its XML raises.
        raise ReeltextError(
            f"{path} is not a whole Excel workbook, or has a password. Save it again as .xlsx."
        ) from error


def _read_sheet(sheet: Any, tally: Tally) -> Lines:
    """A sheet's rows, in which a cell that is merged downward has its value in each row.

    Across columns it is given once, or a merged heading would fill every column of its row.
    """
    lines = list(_lines(sheet, tally))
    numbers, by_number = [number for number, _cells in lines], dict(lines)
    for column, top, bottom in _merged_ranges(sheet):
        value = by_number.get(top, [])[column : column + 1]
        below = lines[bisect_right(numbers, top) : bisect_left(numbers, bottom + 1)]
        for _number, cells in below if value else ():
            padding = [""] * (column - len(cells))
            tally.add(values=len(padding) + 1, size=len(value[0]))
            cells += padding
            cells[column : column + 1] = value
    return lines


def _merged_ranges(sheet: Any) -> Iterator[tuple[int, int, int]]:
    """The first column (from 0), first row and last row of each range of merged cells."""
    from openpyxl.utils import range_boundaries

    # openpyxl lists them only where it holds the whole sheet in memory.
    with sheet._get_source() as xml:
        for _event, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                left, top, _right, bottom = range_boundaries(element.attrib["ref"])
                yield left - 1, top, bottom
            element.clear()


def _lines(sheet: Any, tally: Tally) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_cell_text(cell) for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        tally.add(rows=1, values=len(row), columns=len(cells), size=sum(map(len, cells)))
        if cells:
            yield number, cells


def _cell_text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if isinstance(cell.value, str) and THOUSANDS.fullmatch(cell.value):
        return TypedNumber(cell.value)
    format_id = cell.style_array.numFmtId
    is_regional = format_id in _REGIONAL_FORMAT_IDS and not isinstance(cell.value, str)
    if is_regional or cell.data_type == "e":
        return UnclearCell(cell.value)
    # openpyxl's table of formats has this one without its colon.
    number_format = "mm:ss.0" if format_id == _STOPWATCH_FORMAT_ID else cell.number_format
    return as_shown(cell.value, number_format or "General")


def as_shown(value: object, number_format: str) -> str:
    """The text that Excel shows for a value; an UnclearCell if its format is not a common one."""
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
    """A number with its zeros, decimals, separators, percent sign and currency."""
    sections = number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1
    pattern = sections[2 if value == 0 and len(sections) > 2 else has_own_sign]
    bare = re.sub(_LITERAL, "", pattern)
    if pattern.lower() in {"general", "@"}:
        return f"{abs(value) if has_own_sign else value:.15g}"
    digits = _PLAIN_NUMBER.fullmatch(bare)
    if not digits or re.search(r"(?i)\[(?:[<>=]|dbnum)", number_format):
        return UnclearCell(f"{value:.15g}")
    whole, places = digits[1], digits[2] or ""
    size = Decimal(f"{abs(value):.15g}") * (100 if "%" in bare else 1)
    size = size.quantize(Decimal(10) ** -len(places), ROUND_HALF_UP, Context(prec=400))
    units, _, decimals = format(size, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
    text = units.zfill(whole.count("0")) + f".{decimals}" * bool(decimals)
    shown = _NUMBER_PART.sub(lambda part: text if part[0][0] in "#0" else _text(part[0]), pattern)
    return "-" * (value < 0 and not has_own_sign) + shown.strip()


def _clock(value: date | time | timedelta, pattern: str) -> str:
    unknown_codes = re.search("[A-SU-Za-z]", _CLOCK_PART.sub("", pattern))
    if unknown_codes or _REGIONAL_DATE.search(pattern) or "mmmmm" in pattern:
        return UnclearCell(value)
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
