import csv
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.formats.importers import table
from reeltext.formats.options import parse_options, right_options
from reeltext.study.user_tables.cells import BadCell

OPTIONS = ("Oslo", "Plan B", "1,000")


def read(tmp_path, **cells):
    row = {"video": "v", "question": "Q?", "answer": "B"} | cells
    with (tmp_path / "q.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    return table.read(tmp_path / "q.csv")


@pytest.mark.parametrize(
    "cells",
    [
        {"options": '["Oslo", "Plan B", "1,000"]'},
        {"options": "['A. Oslo', 'B. Plan B', 'C. 1,000']"},
        {"options": '{"A": "Oslo", "B": "Plan B", "C": "1,000"}'},
        {"Choices": "Oslo | Plan B | 1,000"},
        {"options": "Oslo;Plan B;1,000;"},
        {"options": "Oslo\r\nPlan B\r\n1,000\r\n"},
        {"options": "Oslo, Plan B, 1,000"},
        {"options": "A. Oslo B. Plan B C. 1,000"},
        {"options": "(a) Oslo, (b) Plan B, (c) 1,000"},
        {"options": "A) Oslo\nB) Plan B\nC) 1,000"},
        {"Option A": "Oslo", "Option B": "Plan B", "Option C": "1,000", "Option D": ""},
        {"choice_3": "1,000", "choice_1": "Oslo", "choice_2": "Plan B"},
        {"A": "Oslo", "B": "Plan B", "C": "1,000"},
    ],
)
def test_options_are_read_however_they_are_typed(tmp_path, cells):
    reading = read(tmp_path, **cells)
    ((item,), notes) = (row.item for row in reading.rows.values()), reading.notes
    assert (item.options, item.answers) == (OPTIONS, ("Plan B",))
    assert bool(notes) == (cells == {"options": "Oslo, Plan B, 1,000"})


@pytest.mark.parametrize("answer", ["B", "b", "(B)", "B.", "Option B", "plan b", "B. Plan B"])
def test_an_answer_is_a_letter_or_a_text(answer):
    assert right_options([answer], OPTIONS) == ("Plan B",)


def test_an_answer_may_be_several_letters():
    assert (
        right_options(["C, A"], OPTIONS) == right_options(["A", "1,000"], OPTIONS) == OPTIONS[::2]
    )


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"options": "x|y", "answer": "C"}, "a letter from A to B"),
        ({"options": "x|y", "answer": "1"}, "is no option"),
        ({"options": "x|y", "answer": "A. y"}, "is no option"),
        ({"options": "x|y", "answer": ""}, "is no option"),
        ({"options": "B|A"}, "one option's letter and another's text"),
        ({"options": "x|x|y"}, "two are the same"),
        ({"options": "x||y", "answer": "C"}, "option is empty"),
        ({"options": "x", "answer": "A"}, "takes 2 to 26"),
        ({"a": "x", "b": "", "c": "y"}, "b: it is empty"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, cells, cause):
    (problem,) = read(tmp_path, **cells).problems
    assert cause in problem.message


@given(st.lists(st.text('ab ,;|[]"1', min_size=1).map(str.strip).filter(len), min_size=2))
def test_a_list_is_never_split_further(options):
    assert parse_options(json.dumps(options)) == tuple(options)


@given(st.text('ABab.)( ,;|\n{}[]":1', max_size=30))
def test_any_cell_gives_options_or_a_message(text):
    try:
        options = parse_options(text)
    except BadCell as error:
        options = (str(error),)
    assert all(isinstance(option, str) for option in options)


def test_a_workbook_imports_like_its_csv(tmp_path):
    rows = [
        ["Video", "Question", "Answer", "Options", "Time", "Tags"],
        ["v", "Gate?", 12, None, 1.5, "Signs, night"],
        ["v", "City?", "B", "Oslo\nRome", 2, None],
        ["Total", None, 2, None, None, None],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "q.xlsx")
    with (tmp_path / "q.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    readings = [table.read(tmp_path / name) for name in ("q.xlsx", "q.csv")]
    from_book, from_text = ([row.item for row in one.rows.values()] for one in readings)
    assert from_book == from_text
    assert [(item.answers, item.tags) for item in from_book] == [
        (("12",), ("signs", "night")),
        (("Rome",), ()),
    ]
    assert readings[0].notes == ["Line 4 is a row of totals, and was left out."]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("3,20, 4,50, 5,10", ("3,20", "4,50", "5,10")),
        ("1,5 kg, 2,25 kg", ("1,5 kg", "2,25 kg")),
        ("1.200,50 €, 980,00 €", ("1.200,50 €", "980,00 €")),
        ("1,000, 2,000", ("1,000", "2,000")),
        ("5,10,15,20", ("5", "10", "15", "20")),
        ("3,1,2,none", ("3", "1", "2", "none")),
    ],
)
def test_a_comma_inside_a_number_splits_nothing(text, options):
    assert parse_options(text) == options


@pytest.mark.parametrize("text", ["3,20,4,50,5,10", "3,20 4,50", "1,2, 3"])
def test_commas_that_can_be_read_two_ways_are_refused(text):
    with pytest.raises(BadCell, match="could be part of a number"):
        parse_options(text)
