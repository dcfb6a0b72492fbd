"""A table as plain `booktabs` source, which a person can paste into a paper and edit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from reeltext.web.report.table import Cell, Table, one_line

_ESCAPES = str.maketrans(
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
    }
)
_LINE_EMS = 50
"""A line of 6.5 inches, in the table's type."""
_GAP_EMS = 0.9
_SMALL_TYPE = 0.92
_NAME_EMS, _CELL_EMS = 18, 8.5
"""A name or a cell that is wider wraps between words."""
_MAX_OVERHANG_EMS = 2
"""A word that passes that width by more is broken."""
_MAX_LINES = 36
_CHARACTER_EMS = {
    r"[ijl.,:;'!|]": 0.3,
    r"[ frstI()-]": 0.41,
    r"[a-ln-vx-z0-9_/–]": 0.53,
    r"[A-LN-VX-Zw#+=−]": 0.79,
}
"""Widths in Computer Modern. Any other character counts as a whole em."""

Stack = list[tuple[str, bool]]
"""A cell's lines, each with whether it is in small type."""


def as_latex(table: Table) -> str:
    """One float, or several where the table would pass the line's width or the page's height."""
    head = [_stack(title) for title in ("model", *table.columns)]
    body = [[_stack(row.ranked_label, _NAME_EMS), *map(_cell, row.cells)] for row in table.rows]
    widths = [_GAP_EMS + max(map(_stack_ems, column)) for column in zip(head, *body, strict=False)]
    heights = [
        max(map(len, stacks)) + bool(row.remarks)
        for stacks, row in zip(body, table.rows, strict=True)
    ]
    parts = [
        (rows, columns)
        for rows in _split(heights, _MAX_LINES)
        for columns in _split(widths[1:], _LINE_EMS - widths[0])
    ]
    floats = []
    for number, (rows, columns) in enumerate(parts, 1):
        title = table.title + (f" (part {number} of {len(parts)})" if len(parts) > 1 else "")
        label = table.slug + (f"-{number}" if number > 1 else "")
        part = replace(table, rows=table.rows[rows])
        head_part, *body_part = ([line[0], *line[1:][columns]] for line in (head, *body[rows]))
        lines = [
            r"\begin{table}[htbp]",
            rf"\caption{{{_escaped(f'{title}. {table.full_caption}')}}}",
            rf"\label{{tab:{label}}}",
            r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            *_tabular(part, head_part, body_part),
            *[rf"\par\smallskip\raggedright {_escaped(part.notes)}"] * bool(part.notes),
            r"\end{table}",
        ]
        floats.append("\n".join([*lines, ""]))
    return "\n".join(floats)


def _tabular(table: Table, head: list[Stack], body: list[list[Stack]]) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{l{'r' * (len(head) - 1)}}}"
    yield from (r"\toprule", *_lines(head), r"\midrule")
    for (heading, _row), stacks in zip(table.headed_rows(), body, strict=True):
        if heading:
            yield rf"\multicolumn{{{len(head)}}}{{l}}{{\emph{{{_escaped(heading)}}}}} \\"
        yield from _lines(stacks)
    yield from (r"\bottomrule", r"\end{tabular}")


def _lines(stacks: Sequence[Stack]) -> Iterator[str]:
    for line in zip_longest(*stacks, fillvalue=("", False)):
        yield " & ".join(r"\scriptsize " * small + _escaped(text) for text, small in line) + r" \\"


def _cell(cell: Cell) -> Stack:
    # On paper, a mark says more briefly how a score stands to chance.
    cell = replace(cell, note="") if cell.style.startswith("score") else cell
    parts = [*cell.detail.split(", "), cell.note]
    small = [(line, True) for part in parts for line in _wrapped(part, _CELL_EMS)]
    return [(one_line(cell.marked_text), False), *small]


def _stack(text: str, ems: float = _CELL_EMS) -> Stack:
    return [(line, False) for line in _wrapped(text, ems)] or [("", False)]


def _wrapped(text: str, ems: float) -> list[str]:
    lines: list[str] = []
    for word in one_line(text).split():
        if lines and _ems(f"{lines[-1]} {word}") <= ems:
            lines[-1] += f" {word}"
        elif lines and _ems(lines[-1]) < 2 and _ems(word) <= ems:
            lines[-1] += f" {word}"  # A rank stays with its name.
        else:
            lines += _broken(word, ems + _MAX_OVERHANG_EMS)
    return lines


def _broken(word: str, ems: float) -> Iterator[str]:
    """A very long word, cut after its punctuation where it has some, and else with a hyphen."""
    while _ems(word) > ems:
        fits = next(n for n in range(len(word)) if _ems(word[: n + 1]) > ems - 1)
        piece = re.match(r".+[-_/+]", word[:fits])
        yield piece[0] if piece else f"{word[:fits]}-"
        word = word[piece.end() if piece else fits :]
    yield word


def _split(sizes: Sequence[float], room: float) -> list[slice]:
    """The fewest runs of nearly equal length that each fit the room, or else hold one."""
    count = len(sizes)
    for parts in range(1, count):
        runs = [slice(-(-count * n // parts), -(-count * (n + 1) // parts)) for n in range(parts)]
        if all(sum(sizes[run]) <= room for run in runs):
            return runs
    return [slice(n, n + 1) for n in range(count)]


def _stack_ems(stack: Stack) -> float:
    return max(_ems(text) * (_SMALL_TYPE if small else 1) for text, small in stack)


def _ems(text: str) -> float:
    widths = _CHARACTER_EMS.items()
    return sum(next((ems for some, ems in widths if re.match(some, c)), 1.06) for c in text)


def _escaped(text: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "−", one_line(text)).translate(_ESCAPES)
