from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.review.places import VideoPlaces
from reeltext.review.rivals import moment_lists
from tests.support.reviewing import GATE, line

UPPER, LOWER = (40, 120, 280, 140), (40, 142, 280, 162)
CUES = ["Good morning", "Bring me the map", "It is raining", "Good night"]
SUBTITLED = VideoPlaces(
    [
        *(line(text, 4 * n, 4 * n + 4, UPPER, "subtitle") for n, text in enumerate(CUES)),
        line("of the harbour", 4, 8, LOWER, "subtitle"),
        line("NEWS", 0, 4, (0, 0, 60, 20), "title"),
        line("NEWS", 12, 16, (0, 0, 60, 20), "title"),
    ]
)
THIRD = replace(GATE, answers=(CUES[2],), time=10, box=UPPER, kind="order", role="subtitle")


@pytest.mark.parametrize(
    ("shown", "sought", "found"),
    [
        ("Gate B12", "gate  b12", True),
        ("GateB12", "B12", True),
        ("Total:130.96USD", "$130.96", True),
        ("Hello world", "Hello, world!", True),
        ("東京駅に到着", "東京駅", True),
        ("ARS 2-1 CHE", "2 - 1", True),
        ("21", "2 - 1", False),
        ("Dock B120", "B12", False),
        ("3.5 km", "35", False),
        ("3.5 km", "5 km", False),
        ("Gate B12", ".*", False),
    ],
)
def test_a_text_is_found_whatever_ocr_made_of_its_spaces_but_not_in_another_number(
    shown, sought, found
):
    assert bool(VideoPlaces([line(shown, 0, 4)]).of(sought)) == found


@given(st.text("ab1東 .-", min_size=1, max_size=12).filter(lambda text: text.strip(" .-")))
def test_a_line_is_always_found_in_itself(text):
    assert VideoPlaces([line(text, 0, 4)]).at(text, 2)


def test_a_text_over_two_lines_is_one_place():
    [place] = SUBTITLED.of("the map of the harbour")
    assert (place.start, place.end, place.box) == (4, 8, (40, 120, 280, 162))
    assert SUBTITLED.at("NEWS Good night", 13).box == (0, 0, 280, 140)


def test_a_longer_word_counts_only_at_the_evidence_or_for_want_of_any_other():
    places = VideoPlaces([line("art", 0, 4), line("party", 4, 8), line("artwork", 8, 12)])
    assert [place.text for place in places.of("art", 9)] == ["art", "artwork"]


def test_an_order_question_opens_on_the_texts_in_their_turn():
    turns, rivals, answer = moment_lists(THIRD, SUBTITLED)
    assert [(moment.turn, moment.start, moment.own) for moment in turns.moments] == [
        (1, 0, False),
        (2, 4, False),
        (3, 8, True),
        (4, 12, False),
    ]
    assert turns.moments[1].text == "Bring me the map of the harbour"
    assert [moment.start for moment in rivals.moments] == [0, 4, 12]
    assert answer.title.endswith("nowhere else")


def test_without_a_checker_the_quoted_words_elsewhere_are_rivals():
    quoted = {"question": 'What is under "NEWS"?', "answers": (CUES[0],), "time": 2}
    imported = replace(GATE, **quoted, box=None)
    _answer, rivals = moment_lists(imported, SUBTITLED)
    assert [(moment.text, moment.start) for moment in rivals.moments] == [("NEWS", 12)]


def test_a_long_run_keeps_its_ends_and_the_answers_neighbours_with_their_true_turns():
    places = VideoPlaces([line(f"cue {n}", n, n + 1, UPPER, "subtitle") for n in range(500)])
    turns = moment_lists(replace(THIRD, time=250.5), places)[0]
    assert {1, 250, 251, 252, 500} < {moment.turn for moment in turns.moments}
    assert len(turns.moments) < 50
