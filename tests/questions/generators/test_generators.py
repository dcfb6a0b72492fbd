import pytest

from reeltext.questions.generators.subtitles import subtitle_drafts
from reeltext.questions.verifiers.gates import PERSONAL_DATA
from tests.support.screens import centred, filmed, line, screen_of, written

CUES = ["Where is the key?", "It lies on the table.", "I cannot see it.", "Then look again."]


def asked(text):
    return {question.question: question.answers[0] for question in written(text)[0]}


def cues(gap=0):
    starts = (2 + (3 + gap) * n for n in range(len(CUES)))
    return [centred(words, at, at + 3, y=640) for words, at in zip(CUES, starts, strict=True)]


def slide(title, *points, start):
    rows = (line(words, start, start + 10, y=200 + 70 * n) for n, words in enumerate(points))
    return [line(title, start, start + 10, y=60, size=50), *rows]


TIDES = slide("Spring Tides", "• The sun and moon align", "• Water rises", start=10)
WINDS = slide("Trade Winds", "• They blow from the east", "• Ships follow", start=20)


def test_a_subtitle_is_asked_for_by_the_one_before():
    assert asked(filmed(*cues())) == {
        f'What does the subtitle after "{CUES[n]}" say?': CUES[n + 1] for n in range(3)
    }


def test_a_short_gap_between_subtitles_is_left_to_be_read_as_blank():
    drafts = list(subtitle_drafts(filmed(*cues(gap=1))))
    assert [draft.answer.words for draft in drafts] == CUES[1:]
    assert drafts[0].blank == pytest.approx((5.3, 5.85))


def test_subtitles_that_are_far_apart_are_not_asked_for():
    assert asked(filmed(*cues(gap=4))) == {}


def test_a_subtitle_that_is_said_twice_is_not_quoted():
    found = asked(filmed(*cues(), centred(CUES[0], 20, 23, y=640)))
    assert set(found.values()) == set(CUES[2:])


def test_a_slide_gives_its_first_line():
    assert asked(screen_of(*TIDES, *WINDS)) == {
        'What is the first line under the heading "Spring Tides"?': "The sun and moon align",
        'What is the first line under the heading "Trade Winds"?': "They blow from the east",
    }


def test_a_title_that_two_slides_share_names_neither():
    again = slide("Spring Tides", "• They come twice a month", "• Boats wait", start=50)
    assert not any('"Spring Tides"' in each for each in asked(screen_of(*TIDES, *WINDS, *again)))


def test_a_point_that_wraps_is_no_answer():
    wrapped = [*TIDES, line("in one straight line", 10, 20, x=115, y=234)]
    assert "The sun and moon align" not in asked(screen_of(*wrapped, *WINDS)).values()


@pytest.mark.parametrize("rest", ["150 metres of sand", "Europe and Asia"])
def test_neither_row_of_a_sentence_that_wraps_at_a_capital_or_a_number_is_used(rest):
    wrapped = [*TIDES, line(rest, 10, 20, x=115, y=234)]
    found = asked(screen_of(*wrapped, *WINDS))
    assert found
    assert not any(row in str(found) for row in ("The sun and moon align", rest))


def test_a_slides_heading_is_no_label():
    lesson = slide("Lab 1: Setup", "• Speaker: Ada Novak", start=10)
    assert asked(screen_of(*lesson)) == {
        'What is written next to the label "Speaker"?': "Ada Novak"
    }


@pytest.mark.parametrize(("value", "is_asked"), [("Al Tools", False), ("All Tools", True)])
def test_an_l_among_capitals_is_not_trusted(value, is_asked):
    assert bool(asked(screen_of(line(f"Topic: {value}", 10, 20)))) == is_asked


def test_a_score_is_asked_for_by_a_running_clock():
    def board(clock):
        scores = line("ARS 0-0 CHE", 0, 10, y=30), line("ARS 1-0 CHE", 10, 20, y=30)
        clocks = (line(clock(n), n, n + 1, x=300, y=30) for n in range(20))
        return asked(filmed(*scores, *clocks, seconds=20))

    assert board(lambda n: f"41:{n:02}") == {
        "What is the score when the clock shows 41:01?": "0-0",
        "What is the score when the clock shows 41:11?": "1-0",
    }
    assert board(lambda _n: "41:00") == {}


def test_a_web_address_is_asked_for_only_if_it_is_the_only_one():
    own = line("www.example.com", 5, 15)
    assert asked(filmed(own)) == {"What web address is shown on screen?": "www.example.com"}
    assert asked(filmed(own, line("other.org", 30, 31, confidence=0.6))) == {}


@pytest.mark.parametrize("words", ["Phone: 202-555-0143", "Password: X4711", "Tel: 5550143"])
def test_personal_data_is_not_asked_for(words):
    assert written(screen_of(line(words, 10, 20))) == ([], {PERSONAL_DATA: 1})


def test_an_editor_full_of_labels_gives_none():
    rows = (line(f"Field{n}: {n + 500}", 10, 20, y=10 + 28 * n, size=14) for n in range(24))
    assert asked(screen_of(*rows)) == {}
