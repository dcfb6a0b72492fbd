import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import TextIndex
from tests.support.spans import line


def ranked(spans, question, window=(0, 10**6), embed=None):
    matches = TextIndex(spans, embed).rank(Query.of_question(question), window)
    return [match.span.text for match in matches]


LOOK_ALIKES = [
    line("Quiet harbour race: 310", 0),
    line("Quiet castle tour: 200", 100),
    line("Royal harbour tour: 555", 200),
]


@pytest.mark.parametrize(
    "read",
    [
        "Quiet harbour tour: 417",
        "Qu1et harb0ur t0ur: 417",
        "Quietharbourtour:417",
        "QUIET HARBUOR TOUR 417",
        "Quiét harbours tour: 417",
    ],
)
@pytest.mark.parametrize(
    "question",
    ['What is next to "Quiet harbour tour"?', "How much is the quiet harbour tour?"],
)
def test_a_misread_line_beats_its_look_alikes(read, question):
    assert ranked([*LOOK_ALIKES, line(read, 300)], question)[0] == read


def test_a_number_is_not_nearly_another():
    assert ranked([line("Room 4170", 0), line("Room 4179", 50)], "Where is 4179?") == ["Room 4179"]


def test_a_rare_word_outweighs_a_common_one():
    spans = [*(line("Total sales", 10 * i) for i in range(5)), line("Lisbon office", 90)]
    assert ranked(spans, "What is the total for Lisbon?")[0] == "Lisbon office"


def test_another_line_of_the_frame_tells_equal_lines_apart():
    spans = [line("Oslo", 0), line("Gate: 1", 0, 1), line("Lima", 50), line("Gate: 2", 50, 1)]
    order = ranked(spans, "Which gate is shown for Lima?")
    assert order.index("Gate: 2") < order.index("Gate: 1")


def test_text_without_spaces_is_found():
    assert ranked([line("今日天气", 0), line("门票价格 45", 9)], "门票多少钱？")[0] == "门票价格 45"


def test_a_question_of_asking_words_alone_matches_nothing():
    assert ranked([line("What is the time", 0)], "What is the text on the screen?") == []


def test_meaning_is_consulted_only_where_words_fail():
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return np.array([[1, 0] if "port" in t or "Harbour" in t else [0, 1] for t in texts], "f")

    spans = [line("Castle tour", 0), line("Harbour race", 50)]
    assert ranked(spans, 'What follows "Castle tour"?', embed=embed)[0] == "Castle tour"
    assert not embedded
    assert ranked(spans, "Which port?", embed=embed) == ["Harbour race"]


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "''", "‘’"])
def test_any_quotation_marks_quote_and_an_apostrophe_does_not(marks):
    query = Query.of_question(f"What's after {marks[0]}Gate B{marks[1]} on Ada's sign?")
    assert query.quotes == ("Gate B",)


WORDS = st.lists(st.sampled_from(["gate", "gates", "lima", "417", "tour", "?"]), max_size=3)
TEXTS = st.lists(WORDS.map(" ".join), max_size=5)


@given(TEXTS, TEXTS, WORDS, WORDS)
def test_text_outside_the_window_changes_no_score(inside, outside, quoted, unquoted):
    spans = [line(text, 100 + 3 * i) for i, text in enumerate(inside)]
    others = [line(text, 200 * (i % 2) + i) for i, text in enumerate(outside)]
    query = Query.of_question(f'{" ".join(unquoted)} "{" ".join(quoted)}"')
    alone, among = (list(TextIndex(s).rank(query, (100, 200))) for s in (spans, spans + others))
    assert alone == among
    assert all(0 < match.score <= 1 + 1e-9 for match in alone)
