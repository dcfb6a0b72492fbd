from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.study.user_tables.cells import (
    BadCell,
    load_json,
    parse_answers,
    parse_time,
    parse_yes_no,
)


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("90", 90),
        (90.5, 90.5),
        (" 9e1 ", 90),
        ("９０", 90),
        ("1:30", 90),
        ("75:00", 4500),
        ("00:01:30.5", 90.5),
        ("00:01:30,500", 90.5),
        ("1m30s", 90),
        ("1 h 2 min 3.5 sec", 3723.5),
        ("12,5", 12.5),
        ("1 200", 1200),
        ("1.200", 1.2),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        (timedelta(minutes=2), 120),
        ("", None),
        (None, None),
    ],
)
def test_times_as_people_type_them(typed, seconds):
    assert parse_time(typed) == seconds


@pytest.mark.parametrize(
    "typed",
    ["1:75", "1:5", "1:75:00", "1h30", "-3", "nan", "inf", "1e999", "1:30 AM", "1.2.3", True],
)
def test_what_is_not_a_time_is_refused(typed):
    with pytest.raises(BadCell, match="is not a time"):
        parse_time(typed)


def test_an_ambiguous_time_gets_both_readings():
    with pytest.raises(BadCell, match=r"ambiguous. Write 1200 or 1\.200"):
        parse_time("1,200")


@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 59))
def test_clock_and_unit_spellings_agree(h, m, s):
    assert parse_time(f"{h}:{m:02}:{s:02}") == parse_time(f"{h}h{m}m{s}s") == h * 3600 + m * 60 + s


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ('["a", "b"]', ("a", "b")),
        ("['a', \"b's\"]", ("a", "b's")),
        ("[8.10, 7]", ("8.10", "7")),
        (["007", 7], ("007", "7")),
        ("a|b; c, d", ("a|b; c, d",)),
        ("[Music]", ("[Music]",)),
        ("", ("",)),
        (None, ()),
    ],
)
def test_answer_cells(cell, answers):
    assert parse_answers(cell) == answers


@pytest.mark.parametrize("cell", ['["a", "b"', "['a' 'b']", "[“a”, “b”]"])
def test_a_broken_list_is_not_taken_for_one_answer(cell):
    with pytest.raises(BadCell, match="well-formed list"):
        parse_answers(cell)


def test_json_numbers_keep_their_value_and_their_spelling():
    number = load_json("8.10")
    assert (number, str(number)) == (8.1, "8.10")


def test_yes_and_no():
    assert [parse_yes_no(cell) for cell in ("Yes", "FALSE", False, "")] == [
        True,
        False,
        False,
        None,
    ]
    with pytest.raises(BadCell, match="maybe"):
        parse_yes_no("maybe")
