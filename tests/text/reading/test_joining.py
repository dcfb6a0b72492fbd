import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.text.engine import Reading
from reeltext.text.reading.joining import join
from reeltext.text.reading.tracks import Tracker

WIDTH = 640


def line(text, x=100, y=100, confidence=0.99):
    return Reading(text, (x, y, x + 10 * len(text), y + 20), confidence)


def spans_of(*samples):
    """A sample is a list of readings, one reading, a text in the usual place, or None."""
    tracker = Tracker()
    for sample in samples:
        readings = sample if isinstance(sample, list) else [sample] * (sample is not None)
        tracker.add([line(each) if isinstance(each, str) else each for each in readings])
    return join(tracker.tracks, range(len(samples) + 1), WIDTH)


def story(*samples):
    return [(span.text, span.start, span.end) for span in spans_of(*samples)]


def passing(text, step):
    """The samples of a line that crosses the frame from the right."""
    for x in range(WIDTH - 30, -10 * len(text) + 20, -step):
        first = max(0, -x // 10)
        yield line(text[first : (WIDTH - x) // 10].strip(), x + 10 * first)


@pytest.mark.parametrize(
    "misread", ["Harbour Rep0rt", "HarbourReport", "harbour report.", "Harbovr Report", None]
)
def test_flicker_does_not_break_a_span(misread):
    text = "Harbour Report"
    assert story(text, text, misread, text) == [(text, 0, 4)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("17", "18"),
        ("Score 1", "Score 12"),
        ("Visitors to the harbour today: 10417", "Visitors to the harbour today: 10418"),
        ("Team Alpha has 1 point", "Team Alpha has 12 points"),
        ("1.5", "15"),
        ("Change 3", "Change -3"),
        ("Price $5", "Price €5"),
        ("Now boarding at Gate A", "Now boarding at Gate B"),
        ("The nightly build is passing", "The nightly build is failing"),
    ],
)
@pytest.mark.parametrize("x", [0, 100])
def test_a_value_that_changes_for_even_one_sample_is_a_new_span(old, new, x):
    for usual, brief in ((old, new), (new, old)):
        samples = [line(text, x) for text in (usual, usual, brief, usual)]
        assert story(*samples) == [(usual, 0, 2), (brief, 2, 3), (usual, 3, 4)]


@given(st.lists(st.integers(0, 120), min_size=1, max_size=12))
def test_a_counter_is_told_exactly_at_every_sample(values):
    spans = spans_of(*(f"Gold: {value}" for value in values))
    told = [span.text for span in spans for _ in range(span.start, span.end)]
    assert told == [f"Gold: {value}" for value in values]


def test_a_score_does_not_move_to_the_other_side():
    spans = spans_of([line("17"), line("16", x=300)], [line("18"), line("17", x=300)])
    assert [(span.text, span.moving) for span in spans] == [
        (text, False) for text in ("17", "16", "18", "17")
    ]


def test_text_that_returns_after_a_while_is_a_new_span():
    assert story("Exit", None, None, "Exit") == [("Exit", 0, 1), ("Exit", 3, 4)]


def test_typing_leaves_only_the_finished_line():
    typed = ["ru", "run(1", "run(1,10|", "run(1,1000", "run(1,100000)", "run(1,100000)"]
    assert story(*typed) == [("run(1,100000)", 4, 6)]


def test_a_prompt_that_waits_is_text_of_its_own():
    assert story(*["Name:"] * 3, "Name: Ada") == [("Name:", 0, 3), ("Name: Ada", 3, 4)]


def test_a_line_that_is_being_drawn_leaves_no_smudge():
    whole = "There is no association between grade level and experience"
    smudge = line("There is no association between grde leve] u 1 o l", confidence=0.89)
    assert story(smudge, whole, whole) == [(whole, 1, 3)]


def test_a_scrolling_page_keeps_its_spans_with_short_and_repeated_lines():
    page = [("Harbour report", 0), ("Total", 40), ("42", 80), ("Total", 120)]
    spans = spans_of(*([line(text, y=top + y) for text, y in page] for top in (200, 120, 40)))
    assert [(span.text, span.start, span.end, span.moving) for span in spans] == [
        (text, 0, 3, True) for text, _ in page
    ]


def test_a_passing_line_is_one_span_while_it_is_whole():
    samples = list(passing("Flight 204 leaves at noon", step=100))
    whole = [n for n, sample in enumerate(samples) if sample.text == "Flight 204 leaves at noon"]
    (span,) = spans_of(*samples)
    assert (span.start, span.end, span.moving) == (whole[0], whole[-1] + 1, True)
    assert span.box == samples[span.time].box


@pytest.mark.parametrize("step", [40, 70, 100, 130, 200])
def test_a_ticker_longer_than_the_screen_gives_each_word_once(step):
    text = (
        "Storms close the northern ferry for 3 days while engineers inspect both piers and "
        "the council promises extra buses from Monday until further notice is given by radio"
    )
    samples = list(passing(text, step))
    spans = spans_of(*samples)
    assert " ".join(span.text for span in spans) == text
    assert all(span.moving and span.text in samples[span.time].text for span in spans)


def test_icons_and_textures_are_not_text():
    assert story(["I", line("xq", y=200, confidence=0.6), line("→", y=300)]) == []


def test_the_readings_of_a_passing_plate_are_one_span_in_the_spelling_that_most_bear_out():
    readings = ("KD57 F1Z77", 0.94), ("KA57 F1277", 0.9), ("KA57 F1272", 0.92), ("RA57 F1277", 0.9)
    samples = [line(text, 50 + 120 * n, 60 * n, sure) for n, (text, sure) in enumerate(readings)]
    (span,) = spans_of(*samples)
    assert (span.text, span.start, span.end, span.time) == ("KA57 F1277", 0, 4, 1)
    assert span.moving


def test_two_plates_that_are_surely_read_stay_two():
    samples = line("KA57 F1277", 50, 0), line("KA57 F1299", 170, 60)
    assert len(spans_of(*samples)) == 2
