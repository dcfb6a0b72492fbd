import pytest

from reeltext.questions.verifiers.gates import MANY_PLACES, answer_in_question, evidence_inside
from reeltext.study.records import Question
from tests.support.screens import line, screen_of, written


@pytest.mark.parametrize(
    ("question", "answer", "leaks"),
    [
        ("Is it gate b12?", "B12", True),
        ('What follows "New  York,"?', "new york", True),
        ("北京的天气怎么样", "北京", True),
        ("Which platform?", "form", False),
        ("What is in room 12?", "1", False),
        ("What is shown?", "", False),
        ("What is shown?", "?", False),
    ],
)
def test_answer_in_question(question, answer, leaks):
    assert answer_in_question(question, [answer]) is leaks


@pytest.mark.parametrize(
    ("times", "inside"),
    [
        ({}, True),
        ({"start": 0, "time": 5, "end": 300}, True),
        ({"time": 420}, False),
        ({"time": -1}, False),
        ({"start": 9, "time": 5}, False),
    ],
)
def test_evidence_inside(times, inside):
    question = Question(id="q", video_id="v", generator="g", question="?", answers=("a",), **times)
    assert evidence_inside(question, 300) is inside


@pytest.mark.parametrize(
    ("spans", "reason"),
    [
        ([line("Gate: B12", 10, 20), line("Gate: C40", 60, 70)], MANY_PLACES),
        ([line("Gate: B12", 10, 20), line("Gate: B12", 60, 70)], MANY_PLACES),
        ([line("Gate: B12", 10, 20), line("Gate: C40", 10, 20, y=400)], MANY_PLACES),
        ([line("Destination: Oslo", 10, 20), line("Destinatlon: Rome", 60, 61)], MANY_PLACES),
        ([line("Score: 10", 10, 20), line("Score: 12", 20, 30)], MANY_PLACES),
        ([line("Score: 10", 10, 20), line("Score: 7", 20, 22)], MANY_PLACES),
        ([line("Oslo Port: Oslo", 10, 20)], "the answer is in the question"),
    ],
)
def test_a_question_is_dropped_with_its_reason(spans, reason):
    questions, dropped = written(screen_of(*spans))
    assert (questions, list(dropped)) == ([], [reason])


def test_a_half_typed_line_gives_way_to_the_whole_one():
    spans = line("Speaker: Maria Oka", 10, 13), line("Speaker: Maria Okafor", 13, 20)
    (question,), _ = written(screen_of(*spans))
    assert (question.answers, question.start) == (("Maria Okafor",), 13)


def test_labels_that_differ_in_a_digit_are_different_places():
    spans = line("Departure gate 1: Oslo", 10, 20), line("Departure gate 2: Rome", 60, 70)
    assert len(written(screen_of(*spans))[0]) == 2
