"""The one reader and writer of users' tables: CSV, TSV, Excel, JSON Lines and Parquet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from reeltext.errors import ReeltextError
from reeltext.files import replacing
from reeltext.study.user_tables.cells import (
    THOUSANDS,
    BadCell,
    TypedNumber,
    UnclearCell,
    is_blank,
    load_json,
    parse_text,
    parse_time,
)
from reeltext.study.user_tables.parquet import read_parquet
from reeltext.study.user_tables.tally import Tally, read_bytes
from reeltext.study.user_tables.workbooks import read_workbook

_HEADER_WITHIN = 50
Value = TypeVar("Value")
Columns = Sequence[str | tuple[str, ...]]
"""Names of columns. A tuple is one column that goes by several names."""

# What a spreadsheet would run as a formula, or would turn into a number, date or truth value that
# it saves differently. A leading apostrophe stops both.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"(?i)'*+(?:true|false|#(?:n/a|[a-z/0]+[!?])|(?=.*\d)(?:[\d\s.,:/%$€£¥()+e-]|[ap]m|{_MONTH})++)"
)
_SURVIVES = re.compile(r"(?:0|[1-9]\d{0,9})(?:\.\d{0,3}[1-9])?")
_TOTAL = re.compile(r"(?i)(?:grand |sub)?(?:totals?|sum|mean|average|overall):?")
_FIGURE = re.compile(r"[-+$€£]?[\d.,: ]+%?")
_CODE_FENCE = re.compile(r"\s*```\w*\s*")


@dataclass(frozen=True)
class SheetRow:
    """One row of a user's table."""

    line: int
    """The line on which the row starts, counting from 1; in Parquet, the row's number."""
    cells: Mapping[str, Any]
    """By normalised column name. Text from CSV; JSON and Parquet values keep their types."""
    semicolons: bool = False
    """Spreadsheets save so where the decimal mark is a comma, and a point may group digits."""

    @property
    def is_total(self) -> bool:
        """Whether it holds only a word such as `Total`, and figures."""
        filled = [str(cell).strip() for cell in self.cells.values() if not is_blank(cell)]
        first, *others = filled or [""]
        return bool(_TOTAL.fullmatch(first)) and all(map(_FIGURE.fullmatch, others))

    def parse(self, column: str, parser: Callable[[object], Value]) -> Value:
        """Read a cell, absent or not, with a parser from `cells`. BadCell names the column."""
        if isinstance(cell := self.cells.get(column), UnclearCell):
            raise BadCell(
                f"{column}: Excel stores {cell.removesuffix(' 00:00:00')} there, and may show "
                "something else. Format the cell as Text and retype it, or save the sheet as CSV"
            )
        try:
            return parser(cell)
        except BadCell as error:
            raise BadCell(f"{column}: {error}") from error

    def time(self, column: str) -> float | None:
        may_group = self.semicolons or isinstance(self.cells.get(column), TypedNumber)
        return self.parse(column, partial(parse_time, points_may_group=may_group))

    def text(self, column: str) -> str:
        """The cell as text, without the space around it."""
        return self.parse(column, parse_text).strip()


@dataclass(frozen=True)
class _Csv:
    above: str
    """Any title lines."""
    delimiter: str
    header: list[str]
    records: list[tuple[int, list[str]]]


def column_name(header: str) -> str:
    """A header in its standard form: `video_id` for `Video ID ` or `video-id`."""
    return re.sub(r"[\s_-]+", "_", header.strip().lower())


def read_rows(
    path: Path, columns: Columns = (), optional: Columns = (), *, most_rows: int | None = None
) -> list[SheetRow]:
    """The rows that are not blank. A column with several names is given under its first.

    The extension picks the format. In a sheet the header is the first line that has all `columns`,
    which a table must have; `optional` only gives the names of some that it may have.
    """
    suffix, semicolons = path.suffix.lower(), False
    if suffix in {".xls", ".xlsb", ".ods", ".numbers"}:
        raise ReeltextError(f"{path} is a workbook of another kind. Save it as .xlsx, or as CSV.")
    if suffix in {".xlsx", ".xlsm"}:
        found = _csv_records(_worksheet(path, columns, most_rows))
    elif suffix in {".parquet", ".pq"}:
        found = _parquet_records(path, most_rows)
    elif suffix in {".jsonl", ".ndjson", ".json"}:
        found = _json_records(path, most_rows)
    else:
        sheet = _parse_csv(path, columns, most_rows)
        found, semicolons = _csv_records(sheet), sheet.delimiter == ";"
    rows, names_for = [], dict[tuple[str, ...], list[str]]()
    for line, record in found:
        if (keys := tuple(record)) not in names_for:
            Tally(path).add(columns=len(keys))
            names_for[keys] = _names(path, keys, [*columns, *optional])
        cells = dict(zip(names_for[keys], record.values(), strict=True))
        rows.append(SheetRow(line, cells, semicolons))
    present = dict.fromkeys(name for names in names_for.values() for name in names)
    if rows and _missing(present, columns):
        raise _no_header(path, list(present), columns)
    return rows


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ReeltextError(f"{path} is not text in UTF-8. Save it again as UTF-8.") from error


def read_json_text(path: Path) -> str:
    """Text that is within the limit on values. Commas inside strings count as such."""
    text = read_text(path)
    Tally(path).add(values=sum(map(text.count, ",[{")))
    return text


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write cells that are inert in a spreadsheet, and that `read_rows` gives back the same.

    None is written as an empty cell, and a list as JSON, which `parse_answers` reads.
    """
    _write(path, csv_text(columns, rows))


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    records = ([_inert(row.get(name)) for name in columns] for row in rows)
    # Without the mark, Excel takes UTF-8 for the system's legacy encoding.
    return "\ufeff" + _joined(",", [[_inert(name) for name in columns], *records])


def append_csv(
    path: Path,
    columns: Columns,
    rows: Sequence[Mapping[str, object]],
    fill: Mapping[int, Mapping[str, object]] | None = None,
) -> None:
    """Add rows, and any columns that they need, keeping the title, separator and all cells.

    `fill` has new values for cells of the rows that are there, by `SheetRow.line`.
    """
    fill = fill or {}
    sheet = _parse_csv(path, columns)
    names = _names(path, sheet.header, columns)
    given = [*rows, *fill.values()]
    filled = dict.fromkeys(name for row in given for name, cell in row.items() if cell is not None)
    added = [name for name in filled if name not in names]
    names += added
    kept = (
        [
            _inert(fill[line][name]) if name in fill.get(line, ()) else cell
            for name, cell in zip_longest(names, cells, fillvalue="")
        ]
        for line, cells in sheet.records
    )
    new = ([_inert(row.get(name)) for name in names] for row in rows)
    mark = "\ufeff" if read_bytes(path).startswith("\ufeff".encode()) else ""
    _write(path, mark + sheet.above + _joined(sheet.delimiter, [sheet.header + added, *kept, *new]))


def _joined(delimiter: str, records: list[list[str]]) -> str:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows(records)
    return text.getvalue()


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def _inert(value: object) -> str:
    if isinstance(value, list | tuple):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        text = parse_text(value)
        # A fourth decimal keeps 1.234 from ever being read as thousands.
        return f"{text}0" if THOUSANDS.fullmatch(text) else text
    return f"'{value}" if _needs_guard(value) else value


def is_computed(text: str) -> bool:
    """Whether a spreadsheet takes it for a formula, number, date or error, or saves one so."""
    return bool(_FORMULA.match(text) or _CONVERTED.fullmatch(text))


def _needs_guard(text: str) -> bool:
    return is_computed(text) and not _SURVIVES.fullmatch(text)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def _line_count(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _parquet_records(path: Path, most_rows: int | None) -> Iterator[tuple[int, dict[str, Any]]]:
    frame = read_parquet(path, Tally(path, most_rows=most_rows))
    # pandas writes a missing number as NaN.
    return enumerate(frame.fill_nan(None).iter_rows(named=True), 1)


def _json_records(path: Path, most_rows: int | None) -> Iterator[tuple[int, dict[str, Any]]]:
    text, tally = read_json_text(path), Tally(path, most_rows=most_rows)
    pieces = [text]
    if not re.match(r"\s*\[", text):
        Tally(path).add(rows=_line_count(text))
        # Not splitlines(), which also splits at separators that JSON allows inside a string.
        pieces = re.split(r"\r\n?|\n", text)
    for line, piece in enumerate(pieces, 1):
        if is_blank(piece) or _CODE_FENCE.fullmatch(piece):  # It was copied from a chat.
            continue
        try:
            value = load_json(piece)
        except ValueError as error:
            place = line + getattr(error, "lineno", 1) - 1
            raise ReeltextError(
                f"{path}, line {place} is not JSON: {getattr(error, 'msg', error)}. "
                "Write one object a line."
            ) from error
        records = value if isinstance(value, list) else [value]
        tally.add(rows=len(records))
        for number, record in enumerate(records, line):
            if not isinstance(record, dict):
                raise ReeltextError(f"{path}, row {number} is not a JSON object. Write one a line.")
            yield number, record


def _csv_records(sheet: _Csv) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, cells in sheet.records:
        padded = cells + [""] * (len(sheet.header) - len(cells))
        pairs = zip(sheet.header, padded, strict=True)
        yield line, {name: _unguarded(cell) for name, cell in pairs if name.strip()}


def _worksheet(path: Path, columns: Columns, most_rows: int | None) -> _Csv:
    """The one sheet of a workbook that has the columns."""
    sheets, headers = {}, []
    for title, lines in read_workbook(path).items():
        for place, (_line, header) in enumerate(lines[:_HEADER_WITHIN]):
            headers.append([column_name(cell) for cell in header if cell.strip()])
            if not _missing(headers[-1], columns):
                sheets[title] = header, lines[place + 1 :]
                break
    if not headers:
        raise ReeltextError(f"{path} is empty. Give it a header and rows.")
    if not sheets:
        raise _no_header(path, min(headers, key=lambda n: len(_missing(n, columns))), columns)
    if len(sheets) > 1:
        raise ReeltextError(
            f"{path} has several such sheets ({', '.join(sheets)}). Join them, or hide all but one."
        )
    ((header, records),) = sheets.values()
    _names(path, header, columns)
    Tally(path, most_rows=most_rows).add(rows=len(records), values=len(header) * len(records))
    return _Csv("", ",", header, [(line, cells[: len(header)]) for line, cells in records])


def _parse_csv(path: Path, columns: Columns, most_rows: int | None = None) -> _Csv:
    text, tally = read_text(path), Tally(path)
    tally.add(rows=_line_count(text))
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    top, delimiter = _find_header(path, lines, columns)
    Tally(path).add(values=text.count(delimiter))
    padded = f"{delimiter} " in lines[top]
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=padded, strict=True)
    records, line, kept = [], top + 1, Tally(path, most_rows=most_rows)
    try:
        header = next(reader)
        tally.add(columns=len(header))
        line = top + reader.line_num + 1
        for cells in reader:
            if not all(map(is_blank, cells[len(header) :])):
                raise ReeltextError(
                    f"{path}, line {line} has more cells than the header. "
                    f"Put double quotes around a cell that holds {delimiter!r}."
                )
            # A table that was copied from a chat ends with its code fence.
            if not all(map(is_blank, cells)) and cells != ["```"]:
                tally.add(values=len(header))  # A short row is padded.
                kept.add(rows=1)
                records.append((line, cells[: len(header)]))
            line = top + reader.line_num + 1
    except csv.Error as error:
        raise ReeltextError(
            f"{path}, line {line} is not CSV: {error}. Close each quoted cell, and double the "
            "quotes inside it."
        ) from error
    _names(path, header, columns)  # Refuses a repeated name, which a dict would hide.
    return _Csv("".join(lines[:top]), delimiter, header, records)


def _find_header(path: Path, lines: list[str], columns: Columns) -> tuple[int, str]:
    """The header's line and the separator that splits it into the most names."""
    closest: list[str] = []
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        splits = {
            delimiter: next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            for delimiter in ",;\t"
        }
        for delimiter, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            names = [column_name(cell) for cell in cells if cell.strip()]
            if names and not _missing(names, columns):
                return index, delimiter
            if not closest or len(_missing(names, columns)) < len(_missing(closest, columns)):
                closest = names
    if not closest:
        raise ReeltextError(f"{path} is empty. Give it a header and rows.")
    raise _no_header(path, closest, columns)


def _names(path: Path, header: Sequence[str], columns: Columns) -> list[str]:
    names = [column_name(cell) for cell in header]
    for first, *others in map(_spellings, columns):
        if first not in names and (other := next((n for n in others if n in names), None)):
            names[names.index(other)] = first
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise ReeltextError(f"{path} has two columns named {name}. Rename or remove one.")
        seen.add(name)
    return names


def _spellings(column: str | tuple[str, ...]) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _missing(names: Iterable[str], columns: Columns) -> list[str]:
    present = set(names)
    return [spelt[0] for spelt in map(_spellings, columns) if present.isdisjoint(spelt)]


def _no_header(path: Path, found: list[str], columns: Columns) -> ReeltextError:
    return ReeltextError(
        f"{path} has no column named {' or '.join(_missing(found, columns))}; "
        f"it has {', '.join(found)[:200]!r}. Name the columns in a header row."
    )
