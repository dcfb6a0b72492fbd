"""Tables as CSV, Markdown and LaTeX. Whatever a name holds, it stays text."""

import re
from collections.abc import Sequence

from reeltext.study.sheets import csv_text
from reeltext.web.report.latex import as_latex
from reeltext.web.report.table import Cell, Table, one_line


def exported(table: Table) -> dict[str, str]:
    """The text of each file, by its name."""
    formats = {"csv": as_csv, "md": as_markdown, "tex": as_latex}
    return {f"{table.slug}.{suffix}": write(table) for suffix, write in formats.items()}


def as_csv(table: Table) -> str:
    """Unrounded, with a column for each end of an interval, each count and each chance level."""
    records, columns = [], [one_line(name) for name in table.csv_columns or table.columns]
    for row in table.rows:
        record: dict[str, object] = {"model": one_line(row.label), "group": row.group}
        if row.rank:
            record["rank"] = row.rank
        for column, cell in zip(columns, row.cells, strict=True):
            record[column] = cell.value
            record |= {f"{column} {suffix}": value for suffix, value in cell.more.items()}
        if remarks := (table.caption if table.published else row.remarks):
            record["remarks"] = one_line(remarks)
        if table.benchmark:
            record["benchmark"] = one_line(table.benchmark)
            record["departures"] = one_line("; ".join(table.departures))
        records.append(record)
    return csv_text(list(dict.fromkeys(name for record in records for name in record)), records)


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def words(cell: Cell) -> str:
        under = "; ".join(filter(None, [cell.detail, cell.note]))
        return markdown_text(f"{cell.marked_text} ({under})" if under else cell.marked_text)

    lines = [f"**{markdown_text(table.title)}**", ""] if table.title else []
    lines.append(line(["model", *map(markdown_text, table.columns)]))
    lines.append(line([":--", *["--:"] * len(table.columns)]))
    for heading, row in table.headed_rows():
        if heading:
            lines.append(line([f"*{markdown_text(heading)}*", *[""] * len(table.columns)]))
        lines.append(line([markdown_text(row.ranked_label), *map(words, row.cells)]))
    notes = f"{table.full_caption} {table.notes}"
    return "\n".join([*lines, "", markdown_text(notes), ""])


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))
