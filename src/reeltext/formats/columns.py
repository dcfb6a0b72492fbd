"""The columns of a user's table that `import` and `score` share, each read in one way."""

import re
from collections.abc import Sequence

from reeltext.formats.options import option_columns, right_options, split_text
from reeltext.formats.reading import answers_in, tidy
from reeltext.study.sheets import SheetRow
from reeltext.study.tags import parse_tags
from reeltext.study.user_tables.cells import BadCell, parse_answers

ANSWERS_COLUMN = ("answers", "answer", "answer_1", "answer1", "correct_answer", "correct_option")
ID_COLUMN = ("id", "question_id")
TIME_COLUMN = ("time", "timestamp")
TAGS_COLUMN = ("tags", "tag")
REFERENCE_COLUMN = ("reference", "text", "transcription")
_FURTHER = re.compile(r"(answer|tag)_?(\d+)")


def answers_of(row: SheetRow, options: Sequence[str] = ()) -> tuple[str, ...]:
    """A row's answers, from `answers`, `answer_2` and so on; with `options`, the right options."""
    further = (tidy(row.text(name)) for name in numbered(row, "answer"))
    answers = tuple(filter(None, (*answers_in(row, "answers"), *further))) or ("",)
    return right_options(answers, options) if options else answers


def parse_values(value: object) -> tuple[str, ...]:
    """A changing text's values: a list, or `10, 20, 30` or `10 → 20`, as there must be several."""
    values = parse_answers(value)
    if not isinstance(value, str) or values != (value,):
        return values
    steps = split_text(re.sub(r"→|-+>|=>", "|", value))
    if len(steps) == 1 and "," in value:
        raise BadCell(f'{value[:60]!r} could be one value or several. Write them as ["1", "2"]')
    return tuple(steps)


def tags_in(row: SheetRow) -> tuple[str, ...]:
    tags = (row.parse(name, parse_tags) for name in ("tags", *numbered(row, "tag")))
    return parse_tags([tag for found in tags for tag in found])


def numbered(row: SheetRow, stem: str) -> list[str]:
    """A row's columns that are `stem` and a number, such as `answer_2` and `answer_3`, in order."""
    found = (match for name in row.cells if (match := _FURTHER.fullmatch(name)))
    return [m[0] for m in sorted(found, key=lambda m: m[2].zfill(9)) if m[1] == stem]


def further_columns(rows: Sequence[SheetRow]) -> set[str]:
    """The numbered and lettered columns that these readers use."""
    shapes = {tuple(row.cells): row for row in rows}.values()
    return {
        name
        for row in shapes
        for name in (*numbered(row, "answer"), *numbered(row, "tag"), *option_columns(row))
    }


def without_totals(rows: Sequence[SheetRow], notes: list[str]) -> Sequence[SheetRow]:
    """The rows without a closing row of totals, which is named in `notes`."""
    kept = len(rows)
    while kept > 1 and rows[kept - 1].is_total:
        kept -= 1
    notes += [f"Line {row.line} is a row of totals, and was left out." for row in rows[kept:]]
    return rows[:kept]
