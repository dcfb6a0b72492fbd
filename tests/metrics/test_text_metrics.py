import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.metrics import official
from reeltext.metrics.anls import accuracy, anls, strict_anls
from reeltext.metrics.error_rates import error_rate, word_f1
from reeltext.metrics.events import event_f1
from reeltext.metrics.unicode import words_of

TEXT = st.text("abAB é1", max_size=8)


@given(TEXT, TEXT)
def test_anls_is_symmetric_thresholded_and_one_only_when_accurate(first, second):
    score = anls(first, [second])
    assert score == anls(second, [first])
    assert score == 0 or 0.5 < score <= 1
    assert (score == 1) == accuracy(first, [second])


@given(TEXT, TEXT)
def test_an_error_rate_is_zero_only_for_the_same_text(first, second):
    assert (error_rate(first, second) == 0) == (first == second)
    assert 0 <= word_f1(first.split(), second.split()) <= 1


@pytest.mark.parametrize(
    ("text", "normalised"),
    [
        ("At the Shop.", "shop"),
        ("$1,200.50", "1200.50"),
        ("2:1", "2 1"),
        ("Joe's", "joe 's"),
        ("7.12%", "7.12%"),
        ("A", ""),
        ("Two dont", "2 don't"),
        ("x-ray - yes", "xray yes"),
    ],
)
def test_vitevqa_normaliser(text, normalised):
    assert official.vitevqa_normalise(text) == normalised


@pytest.mark.parametrize(
    ("prediction", "answer", "same_numbers"),
    [
        ("100 mph", "133 KPH", False),
        ("Gate 41", "Gate 47", False),
        ("Gate", "Gate 4", False),
        ("15 °C", "-15 °C", False),
        ("12.5 km", "125 km", False),
        ("133 mph", "133 KPH", True),
        ("$1200.5", "$1,200.50", True),
        ("Gate B 12", "Gate B-12", True),
        ("Harbor", "Harbour", True),
    ],
)
def test_strict_anls_is_anls_unless_a_number_differs(prediction, answer, same_numbers):
    assert anls(prediction, [answer]) > 0
    assert strict_anls(prediction, [answer]) == anls(prediction, [answer]) * same_numbers


@given(TEXT, TEXT)
def test_strict_anls_lies_between_accuracy_and_anls(first, second):
    assert accuracy(first, [second]) <= strict_anls(first, [second]) <= anls(first, [second])


def test_words_are_characters_only_where_a_script_has_no_spaces():
    assert words_of("3号ゲート Exit 안녕 น้ำ") == [*"3号ゲート", "Exit", "안녕", "น้", "ำ"]


def test_official_rules_do_not_fold_unicode():
    assert official.vitevqa_anls("Ｋ４７", ["K47"]) == official.rrc_anls("Ｋ４７", ["K47"]) == 0


def test_official_anls_variants_differ_on_whitespace():
    assert official.vitevqa_anls("a  b", ["a b"]) == 0.75
    assert official.rrc_anls("a  b", ["a b"]) == 1
    assert official.rrc_anls("dog       ", ["cat"]) == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("description", "values", "f1"),
    [
        ("It goes from 3 to 5, then from 5 to 8.", ["3", "5", "8"], 1),
        ("8, 5, 3", ["3", "5", "8"], 1 / 3),
        ("3 and then 8", ["3", "5", "8"], 0.8),
        ("At 0:12 it is 3; after 40 seconds, 5.", ["3", "5"], 1),
        ("1. 30\n2. 50", ["30", "50"], 1),
        ("0:0, then 1 - 0, then 1–1", ["0-0", "1-0", "1-1"], 1),
        ("It rose from 900 to 1200 gold", ["$900", "$1,200"], 1),
        ("Player 1 has 90, then Player 1 has 80", ["90", "80"], 1),
        ("Red, then green", ["red", "green"], 1),
        ("850,720,640", ["850", "720", "640"], 1),
        ("It changes.", ["3", "5"], 0),
        ("−5, then -3", ["-5", "-3"], 1),
        ("-5, -3", ["5", "3"], 0),
        ("- 5\n- 3", ["5", "3"], 1),
        ("12 (0:05), 15 (0:20)", ["12", "15"], 1),
        ("0:05 - 2-1\n0:20 - 3-1", ["2-1", "3-1"], 1),
        ("21:19\n22:19", ["21:19", "22:19"], 1),
        ("Frames 1-4: 12; frames 5 to 9: 15", ["12", "15"], 1),
        ("第1帧是12，5秒后是15分", ["12", "15"], 1),
        ("30s, then 20s", ["30s", "20s"], 1),
        ('[{"time": 5, "value": 12}, {"time": 20, "value": 15}]', ["12", "15"], 1),
        ('{"frame_1": 12, "frame_5": 15}', ["12", "15"], 1),
        ("| Frame | Score |\n|---|---|\n| 1 | 12 |\n| 5 | 15 |", ["12", "15"], 1),
        ("从红色变成绿色", ["红色", "绿色"], 1),
    ],
)
def test_event_f1(description, values, f1):
    assert event_f1(description, values, label="Player 1") == pytest.approx(f1)


@given(st.lists(st.integers(0, 5000).map(str), min_size=1, max_size=8))
def test_listing_the_true_values_scores_one(values):
    assert event_f1(", then ".join(values), values) == 1


@pytest.mark.parametrize(
    ("description", "values", "label"),
    [
        ("It starts at 10-2-1, then shows 10-3-1.", ["10-2-1", "10-3-1"], ""),
        ("It starts at 21:19, then shows 22:19 at 0:15.", ["21:19", "22:19"], ""),
        ("Round 3, and around 0:15 round 4.", ["3", "4"], "Round"),
    ],
)
def test_a_right_description_of_awkward_values_is_wholly_right(description, values, label):
    assert event_f1(description, values, label) == 1
