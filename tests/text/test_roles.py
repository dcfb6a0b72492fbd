from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.text import forms
from reeltext.text.roles import with_roles
from reeltext.text.span import Sample
from tests.support.screens import centred, line


def roles(*spans, change, seconds=60):
    samples = [Sample(time=float(time), change=change, read=True) for time in range(seconds)]
    return {span.text: span.role for span in with_roles(spans, samples, (1280, 720))}


def test_each_text_of_a_broadcast_has_its_role():
    cues = ["Where did it go", "Over the fence", "Not again"]
    found = roles(
        *(centred(cue, 3 * turn, 3 * turn + 3, y=560) for turn, cue in enumerate(cues)),
        *(line(f"12:{59 - n}", n, n + 1, x=330, y=40) for n in range(30)),
        line("HOME 3", 0, 30, x=60, y=40),
        line("AWAY 1", 0, 30, x=190, y=40),
        line("KTV", 0, 60, x=1180, y=30),
        line("STORM CLOSES ALL OF THE NORTHERN PORTS", 30, 45, x=80, y=570, size=40),
        line("Markets fall for a third day", 20, 30, x=500, y=680, size=24, moving=True),
        line("Bakery", 10, 13, x=600, y=300, moving=True),
        line("Open daily", 40, 42, x=600, y=300),
        change=0.4,
    )
    assert {text: role for text, role in found.items() if not text.startswith("12:")} == {
        **dict.fromkeys(cues, "subtitle"),
        "HOME 3": "scoreboard",
        "AWAY 1": "scoreboard",
        "KTV": "watermark",
        "STORM CLOSES ALL OF THE NORTHERN PORTS": "title",
        "Markets fall for a third day": "ticker",
        "Bakery": "scene",
        "Open daily": "scene",
    }
    assert found["12:40"] == "clock"


def test_the_values_of_a_large_counter_are_no_subtitles_that_take_turns():
    values = enumerate([88, 72, 68, 57, 52])
    counter = (line(f"{hp} HP", 2 * n, 2 * n + 2, x=880, y=4, size=42) for n, hp in values)
    assert set(roles(*counter, change=0.4).values()) == {"scoreboard"}


def test_a_still_screen_has_a_title_a_body_and_an_interface():
    found = roles(
        *(
            line(name, 0, 60, x=20 + 120 * n, y=4, size=18)
            for n, name in enumerate(["File", "Edit"])
        ),
        line("Quarterly results", 5, 30, size=48),
        *(line(f"• Point number {n} is made", 5, 30, y=220 + 60 * n, size=26) for n in range(4)),
        change=0.0,
    )
    assert (found["File"], found["Quarterly results"]) == ("interface", "title")
    assert found["• Point number 2 is made"] == "body"


def test_a_screen_beside_a_webcam_is_no_filmed_scene():
    code = [f"total_{n} = price_of(order, {n}) + shipping" for n in range(8)]
    found = roles(
        line("File", 0, 60, x=20, y=4, size=18),
        line("Edit", 0, 60, x=140, y=4, size=18),
        *(line(text, 5, 40, x=90, y=100 + 50 * n, size=20) for n, text in enumerate(code)),
        line("12", 0, 60, x=10, y=100, size=20),
        line("Line 12 Column 4 Spaces 2 UTF-8 Python", 0, 60, x=20, y=695, size=18),
        change=0.08,
    )
    assert {found[text] for text in code} == {"body"}
    assert set(found.values()) == {"body", "interface"}


def test_small_lyrics_in_a_corner_are_subtitles_and_name_captions_are_not():
    lyrics = ["Carry me home", "Over the water", "Before the light is gone", "Hold on"]
    cues = [line(text, 3 * n, 3 * n + 2.5, y=640, size=26) for n, text in enumerate(lyrics)]
    flush = [replace(x, box=(1250 - x.box[2] + x.box[0], 640, 1250, x.box[3])) for x in cues]
    names = ["Ada Moreno", "Ben Okafor", "Cleo Brandt"]
    captions = [
        line(x, 15 + 15 * n, 19 + 15 * n, x=60, y=560, size=26) for n, x in enumerate(names)
    ]
    found = roles(*flush, *captions, change=0.4)
    assert [text for text, role in found.items() if role == "subtitle"] == lyrics


def test_a_keyboards_suggestions_are_no_subtitles():
    words = ["the they then there", "we were went west", "on one only once", "go got good gone"]
    bars = [replace(line(x, n, n + 0.7), box=(8, 480, 1272, 516)) for n, x in enumerate(words)]
    assert "subtitle" not in roles(*bars, change=0.01).values()


@given(
    st.lists(st.tuples(st.text(max_size=9), *[st.integers(0, 600)] * 2), max_size=8),
    st.floats(0, 1),
)
def test_roles_change_nothing_else_and_leave_no_span_out(lines, change):
    spans = [line(text + "x", x % 20, x % 20 + 1 + y % 9, x, y) for text, x, y in lines]
    samples = [Sample(time=float(time), change=change, read=True) for time in range(30)]
    found = with_roles(spans, samples, (1280, 720))
    assert all(span.role for span in found)
    assert [replace(span, role=None) for span in found] == spans


@pytest.mark.parametrize(
    ("form", "text", "found"),
    [
        (forms.WEB_ADDRESS, "See https://example.org/talks.", "https://example.org/talks"),
        (forms.WEB_ADDRESS, "ada@example.org wrote test.md", None),
        (forms.EMAIL_ADDRESS, "Write to ada.l@example.org.", "ada.l@example.org"),
        (forms.DATE, "04-16-2012 15:34:18", "04-16-2012"),
        (forms.DATE, "Lecture, December 6, 2007", "December 6, 2007"),
        (forms.DATE, "98156-70070", None),
        (forms.SCORE, "Q3 11:40 IND 1-0 GBR", "1-0"),
        (forms.SCORE, "04-16-2012", None),
        (forms.TIME, "4TH QTR 11:25 :13", "11:25"),
    ],
)
def test_a_form_is_found_whole_or_not_at_all(form, text, found):
    assert ((match := form.search(text)) and match[0]) == found
