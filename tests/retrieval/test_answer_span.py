import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.retrieval.answer_span import answer_span
from reeltext.retrieval.cues import Cues, asking_part
from reeltext.retrieval.query import Query
from reeltext.text.blocks import Block
from reeltext.text.span import Span

LIFE = {"start": 0, "end": 5, "time": 1, "confidence": 1}


def answer(question, *rows, role="body"):
    lines = tuple(
        Span(text=row, box=(0, 22 * place, 200, 22 * place + 20), **LIFE)
        for place, row in enumerate(rows)
    )
    box = (0, 0, 200, 22 * len(rows))
    block = Block(text=" ".join(rows), lines=lines, box=box, role=role, **LIFE)
    return answer_span(block, Query.of_question(question), Cues.of(question), is_echoed=True)


@pytest.mark.parametrize(
    ("question", "rows", "expected"),
    [
        ("How many points does Leeds have?", ["YORK 12 LEEDS 18 Q4"], "18"),
        ("What number is on the tram?", ["Line 7 car 4021"], "4021"),
        ("What three-digit number is there?", ["Room 214 floor 1000"], "214"),
        ("Who resigned?", ["Breaking: minister Ana Lopez has resigned today"], "Ana Lopez"),
        ("Which striker was sold?", ["Rovers sell their striker Tom Bell to City"], "Tom Bell"),
        ("What is on the bottom row?", ["NADAL", "MURRAY"], "MURRAY"),
        ('What is under "Platform"?', ["Platform", "closed"], "closed"),
        ("What does it say in Korean?", ["출구", "Way out"], "출구"),
        ("What is the gate?", ["Gate B12"], "B12"),
        ('What is next to "Host"?', ["Open Day", "Host: Ada Novak", "Doors at nine"], "Ada Novak"),
        ("What is the motto?", ["The best in the land"], "The best in the land"),
        ("What does it say?", ["Mind", "the gap"], "Mind the gap"),
        ("Whose name?", ["Old Town Hall Of The Free City"], "Old Town Hall Of The Free City"),
    ],
)
def test_the_part_that_is_asked_for_is_the_answer(question, rows, expected):
    assert answer(question, *rows) == expected


def test_a_side_is_taken_from_a_scoreboard_without_its_numbers():
    sides = [
        answer(f"Which team is on the {side}?", "12:03 ARS 1-0 CHE", role="scoreboard")
        for side in ("left", "right")
    ]
    assert sides == ["ARS", "CHE"]


def test_the_setting_is_no_part_of_what_is_asked():
    assert asking_part("Find this scene: a red car. What is on the sign?") == "What is on the sign?"
    assert asking_part("When does the bus come?") == "When does the bus come?"


WORDS = st.sampled_from(
    [
        "who",
        "number",
        "which",
        "top",
        "row",
        "under",
        "Korean",
        "7",
        "1-0",
        "Ana",
        "Lopez",
        "sold",
        "출구",
    ]
)
PHRASES = st.lists(WORDS, min_size=1, max_size=7).map(" ".join)


@given(PHRASES, st.lists(PHRASES, min_size=1, max_size=3))
def test_an_answer_is_never_blank_and_has_only_words_of_its_text(question, rows):
    words = answer(question, *rows).split()
    assert words
    assert set(words) <= set(" ".join(rows).split())
