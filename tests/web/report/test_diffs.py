from hypothesis import given
from hypothesis import strategies as st

from reeltext.web.report.diffs import character_diff, diff_of


@given(st.text("ab 😀", max_size=20), st.text("ab 😀", max_size=20))
def test_a_diff_spells_both_texts(reference, reply):
    pairs = [(p, p) if isinstance(p, str) else p for p in character_diff(reference, reply)]
    assert "".join(left for left, _ in pairs) == reference
    assert "".join(right for _, right in pairs) == reply


def test_the_nearest_answer_is_compared_as_anls_sees_it():
    assert diff_of({"answers": ["Exit", "Gate B12"]}, "GATE  812") == ["gate ", ("b", "8"), "12"]


def test_case_counts_in_a_transcription():
    assert diff_of({"expected": "Exit"}, "exit") == [("E", "e"), "xit"]


def test_stray_letters_are_not_shown_as_matches():
    assert character_diff("cairo", "it is written there") == [("cairo", "it is written there")]


def test_a_reference_in_prose_has_nothing_struck_out():
    assert diff_of({"values": [], "expected": "It rises to 30."}, "It goes up to 30") == []


def test_changing_values_are_compared_as_event_f1_compares_them():
    item = {"values": ["10", "20", "30"], "question": 'How does "Player 1" change?'}
    reply = "Player 1 has 10 points at 0:05, then 25, and ends with 30."
    pieces = diff_of(item, reply)
    assert [piece for piece in pieces if isinstance(piece, str) and piece != ", "] == ["10", "30"]
    assert {piece for piece in pieces if isinstance(piece, tuple)} == {("20", ""), ("", "25")}
