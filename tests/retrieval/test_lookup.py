import pytest

from reeltext.retrieval.lookup import look_up
from reeltext.retrieval.text_search import TextIndex
from tests.support.spans import line

INDEX = TextIndex(
    [
        line("Harbour tour", 0),
        line("Ada Park", 0, 1),
        line("Ticket price: $41", 20),
        line("Leo paints the velvet wagon", 40),
        line("Gate", 60),
        line("B12", 60, left=150),
    ]
)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ('What does the line directly under "Harbour tour" say?', "Ada Park"),
        ('What is above "Ada Park"?', "Harbour tour"),
        ('What is written next to the label "Ticket price"?', "$41"),
        ("What is the price of a ticket?", "$41"),
        ('Which word comes right after "Leo paints the"?', "velvet"),
        ("What is the gate?", "B12"),
        ("Who wins?", ""),
    ],
)
def test_the_answer_is_the_text_that_the_question_does_not_give(question, answer):
    assert look_up(INDEX, question) == answer


def test_nothing_is_looked_up_outside_the_window():
    assert look_up(INDEX, "What is the gate?", (0, 50)) == ""
