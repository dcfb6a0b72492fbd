from itertools import pairwise

import pytest

from reeltext.questions.dynamics.references import dynamics_references
from reeltext.study.settings import Settings
from tests.support.screens import line, screen_of


def changing(texts, every=4, start=10, **place):
    return [
        line(t, start + n * every, start + (n + 1) * every, **place) for n, t in enumerate(texts)
    ]


def references(*spans, seconds=100):
    return dynamics_references(screen_of(*spans, seconds=seconds), Settings(), None)


def series(*spans):
    return {(found.question.split('"')[1], *found.values) for found in references(*spans)}


def test_a_labelled_value():
    (found,) = references(*changing(["Gold: 950", "Gold: 1,200", "Gold: 1,200", "Gold: 80"]))
    assert found.question == 'How does the "Gold" value at the top left of the screen change?'
    assert (found.values, found.times) == (("950", "1,200", "80"), (10, 14, 22))
    assert (found.start, found.end) == (10, 26)


def test_a_value_below_zero_gives_no_reference():
    assert not references(*changing(["Temp: -3", "Temp: -5", "Temp: -8"]))


def test_two_values_in_one_line_are_two_references():
    spans = changing(["LAL 98 BOS 95", "LAL 100 BOS 95", "LAL 100 BOS 98"])
    assert series(*spans) == {("LAL", "98", "100"), ("BOS", "95", "98")}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Sets 2 - 1", "Sets 2 - 2"], ("Sets", "2 - 1", "2 - 2")),
        (["Game 10:10", "Game 11:10", "Game 11:11"], ("Game", "10:10", "11:10", "11:11")),
    ],
)
def test_what_counts_as_the_value(texts, expected):
    assert series(*changing(texts)) == {expected}


@pytest.mark.parametrize(
    "spans",
    [
        changing(["11:58", "11:59", "12:00", "12:01"], every=1),
        changing(["Wed 18:38", "Wed 18:39"], every=30),
        changing(["Time 24", "Time 23", "Time 22", "Time 21"], every=1),
        changing(["Amount 1", "Amount 10", "Amount 1000"]),
        changing(["Gold 10", "Gold 20", "Gold 30"], moving=True),
        [line("Gold 10", 10, 14), line("Gold 20", 14, 18, y=400)],
        changing(["10", "25", "30"]) + changing(["4", "8", "6"], y=150),
        changing(["Step 1", "Step 3", "Step 7"]) + changing(["Mix", "Bake", "Eat"], y=300),
        changing(["Problems 3", "Problems 8", "Problems 2"])
        + [line(f"import {c}", 0, 100, y=200 + 40 * n) for n, c in enumerate("abcdefgh")],
        changing(["Tel 555-0143", "Tel 555-0188", "Tel 555-0199"]),
    ],
    ids=[
        "clock",
        "minutes",
        "countdown",
        "typed",
        "moving",
        "elsewhere",
        "not told apart",
        "slides",
        "editor",
        "phone numbers",
    ],
)
def test_what_is_left_out(spans):
    assert not references(*spans)


def test_a_long_match_is_cut_into_clips_that_lose_no_change():
    spans = changing([f"Home: {score}" for score in range(2, 18, 2)], every=200, x=600)
    found = references(*spans, seconds=2000)
    assert all(clip.end - clip.start <= 300 for clip in found)
    changes = [pair for clip in found for pair in pairwise(map(int, clip.values))]
    assert changes == list(pairwise(range(2, 18, 2)))
