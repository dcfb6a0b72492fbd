"""Tables as CSV, Markdown and LaTeX. Whatever a name holds, it stays text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reeltext.errors import printable
from reeltext.evaluation.results.citations import citation_text
from reeltext.study.sheets import csv_text
from reeltext.web.report.table import GROUP_TITLES, Cell, Row, Table

MARKS = {"score better": "▴", "score worse": "▾"}
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line's end, a bare bracket or star would be read as an argument of it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "–": "--",
        "“": "``",
        "”": "''",
        "−": "$-$",
        "·": r"$\cdot$",
        "×": r"$\times$",
        "▴": r"$\uparrow$",
        "▾": r"$\downarrow$",
        "\0": r"\allowbreak{}",
        "\1": r"\penalty5000{}",
    }
)
_MOST_COLUMNS, _MOST_ROWS = 6, 14
"""What one LaTeX table holds. A larger one continues in the next."""
_SHORT_NAME = 30
"""A longer name wraps over more lines, so that fewer rows fit a page."""
_LONGEST_WORD = 7


def exported(table: Table) -> dict[str, str]:
    """The text of each file, by its name."""
    formats = {"csv": as_csv, "md": as_markdown, "tex": as_latex}
    return {f"{table.slug}.{suffix}": write(table) for suffix, write in formats.items()}


def as_csv(table: Table) -> str:
    """Unrounded, with a column for each end of an interval, each count and each chance level."""
    records = []
    for row in table.rows:
        record: dict[str, object] = {"model": _plain(row.label), "group": row.group}
        if row.rank:
            record["rank"] = row.rank
        for column, cell in zip(map(_plain, table.columns), row.cells, strict=True):
            record[column] = cell.value
            record |= {f"{column} {suffix}": value for suffix, value in cell.more.items()}
        if remarks := (table.caption if table.published else row.remarks):
            record["remarks"] = _plain(remarks)
        if table.benchmark:
            record["benchmark"] = _plain(table.benchmark)
            record["departures"] = _plain("; ".join(table.departures))
        records.append(record)
    return csv_text(list(dict.fromkeys(name for record in records for name in record)), records)


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def words(cell: Cell) -> str:
        under = "; ".join(filter(None, [cell.detail, cell.note]))
        return markdown_text(f"{_marked(cell)} ({under})" if under else _marked(cell))

    lines = [f"**{markdown_text(table.title)}**", ""] if table.title else []
    lines.append(line(["model", *map(markdown_text, table.columns)]))
    lines.append(line([":--", *["--:"] * len(table.columns)]))
    for heading, row in _headed(table, table.rows):
        if heading:
            lines.append(line([f"*{markdown_text(heading)}*", *[""] * len(table.columns)]))
        lines.append(line([markdown_text(_ranked(row)), *map(words, row.cells)]))
    notes = f"{_caption(table)} {_remarks(table.rows)}"
    return "\n".join([*lines, "", markdown_text(notes), ""])


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _plain(text))


def as_latex(table: Table) -> str:
    """For the booktabs package. Columns share the line's width, so that no table overflows it."""
    table = replace(table, rows=[_with_marks(row) for row in table.rows])
    longest = max(_SHORT_NAME, *(len(row.label) for row in table.rows))
    parts = [
        (rows, columns)
        for rows in _evenly(len(table.rows), max(_MOST_ROWS * _SHORT_NAME // longest, 1))
        for columns in _evenly(len(table.columns), _MOST_COLUMNS)
    ]
    floats = []
    for number, (rows, columns) in enumerate(parts, 1):
        title = table.title + (f" (part {number} of {len(parts)})" if len(parts) > 1 else "")
        label = table.slug + (f"-{number}" if number > 1 else "")
        remarks = _latex(_remarks(table.rows[rows]))
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}\setlength{\belowcaptionskip}{5pt}",
            rf"\caption{{\sloppy {_latex(f'{title}. {_caption(table)}')}}}",
            rf"\label{{tab:{label}}}",
            *_tabular(table, rows, columns),
            *[rf"\par\smallskip{{\scriptsize\raggedright {remarks}\par}}"] * bool(remarks),
            r"\end{table}",
        ]
        floats.append("\n".join([*lines, ""]))
    return "\n".join(floats)


def _with_marks(row: Row) -> Row:
    """On paper, a mark says more briefly how a score stands to chance."""
    cells = (replace(c, note="") if c.style.startswith("score") else c for c in row.cells)
    return replace(row, cells=list(cells))


def _tabular(table: Table, rows: slice, columns: slice) -> Iterator[str]:
    def line(name: str, cells: Sequence[str]) -> str:
        right = (rf"\raggedleft {cell}" for cell in cells)
        return " & ".join([rf"\raggedright {_latex(name)}", *right]) + r" \tabularnewline"

    def stacked(cell: Cell) -> str:
        under = (
            rf"\par{{\scriptsize {_latex(text)}}}" for text in (cell.detail, cell.note) if text
        )
        return _latex(_marked(cell)) + "".join(under)

    titles = table.columns[columns]
    share = min(0.78 / len(titles), 0.2)
    shares = [min(1 - share * len(titles), 0.36), *[share] * len(titles)]
    widths = (rf"p{{\dimexpr {part - 0.001:.3f}\linewidth-2\tabcolsep}}" for part in shares)
    yield rf"\begin{{tabular}}{{{''.join(widths)}}}"
    yield from (r"\toprule", line("model", [_latex(title) for title in titles]), r"\midrule")
    for heading, row in _headed(table, table.rows[rows]):
        if heading:
            words = rf"\emph{{{_latex(heading)}}}"
            yield rf"\multicolumn{{{len(shares)}}}{{l}}{{{words}}} \tabularnewline"
        yield line(_ranked(row), [stacked(cell) for cell in row.cells[columns]])
        if any(cell.detail for cell in row.cells):
            yield r"\addlinespace[2pt]"
    yield from (r"\bottomrule", r"\end{tabular}")


def _evenly(count: int, most: int) -> list[slice]:
    parts = -(-count // most)
    return [
        slice(-(-count * part // parts), -(-count * (part + 1) // parts)) for part in range(parts)
    ]


def _headed(table: Table, rows: Sequence[Row]) -> Iterator[tuple[str | None, Row]]:
    """Each row, with the heading of the group that it opens, if it opens one."""
    group = None
    for row in rows:
        yield GROUP_TITLES.get(row.group) if table.grouped and row.group != group else None, row
        group = row.group


def _ranked(row: Row) -> str:
    return f"{row.rank}. {row.label}" if row.rank else row.label


def _marked(cell: Cell) -> str:
    """Where no words say how it stands to chance, a mark does."""
    return f"{cell.text} {MARKS.get(cell.style, '') * (not cell.note)}".strip()


def _caption(table: Table) -> str:
    """All that a reader needs who sees this table alone."""
    legend = (f"{name.capitalize()}: {meaning}." for name, meaning in table.legend.values())
    task = table.about and f"The task: {table.about[0].lower()}{table.about[1:]}"
    citation = citation_text(table.benchmark, table.departures)
    return " ".join(filter(None, [task, table.caption, table.key, *legend, citation]))


def _remarks(rows: Sequence[Row]) -> str:
    return " ".join(f"{row.label}: {row.remarks}." for row in rows if row.remarks)


def _plain(text: str) -> str:
    return printable(" ".join(text.split()))


def _latex(text: str) -> str:
    """A long word may break after its punctuation, and as a last resort anywhere."""

    def breakable(word: re.Match[str]) -> str:
        pieces = re.findall(r".+?(?:[-–_+/=,]|\.(?!\d)|$)", word[0])
        cut = (re.findall(f".{{1,{_LONGEST_WORD}}}", piece) for piece in pieces)
        return "\0".join("\1".join(parts) for parts in cut)

    signed = re.sub(r"(?<!\S)-(?=\d)", "−", _plain(text))
    return re.sub(rf"\S{{{_LONGEST_WORD + 5},}}", breakable, signed).translate(_LATEX)
