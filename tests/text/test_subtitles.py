from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from reeltext.text.span import Span
from reeltext.text.subtitles import Cue, cues_of, format_srt, format_vtt


def span(text, start, end, top=0):
    box = (0, top, 100, top + 20)
    return Span(text=text, start=start, end=end, time=start, box=box, confidence=1)


def test_cues_hold_all_that_is_on_screen_and_do_not_overlap():
    spans = [span("Below", 0, 2, top=50), span("Above", 1, 2), span("Late", 3599, 3661.9996)]
    assert format_srt(spans) == (
        "1\n00:00:00,000 --> 00:00:01,000\nBelow\n\n"
        "2\n00:00:01,000 --> 00:00:02,000\nAbove\nBelow\n\n"
        "3\n00:59:59,000 --> 01:01:02,000\nLate\n\n"
    )


def test_text_that_looks_like_markup_stays_text():
    text = r"<b>a</b> {\an8} 00:00:05,000 --> 00:00:06,000"
    shown = format_srt([span(text, 0, 1)]).splitlines()[2]
    assert not any(markup in shown for markup in ("<b", "</", "{\\", "-->"))
    assert shown.replace("\N{WORD JOINER}", "") == text


def test_no_spans_give_no_cues():
    assert format_srt([]) == ""


def test_two_lines_that_fade_a_frame_apart_are_one_cue():
    spans = [span("Above", 1, 3), span("Below", 1.04, 3.04, top=30), span("Blink", 4, 4.2)]
    assert cues_of(spans) == [Cue(1.04, 3, "Above\nBelow"), Cue(4, 4.2, "Blink")]


def test_webvtt_escapes_its_text():
    assert format_vtt([span("<b> & -->", 61, 62.5)]) == (
        "WEBVTT\n\n00:01:01.000 --> 00:01:02.500\n&lt;b&gt; &amp; --&gt;\n\n"
    )


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 60)), max_size=8))
def test_cues_never_overlap_and_say_only_what_is_shown(lives):
    spans = [span(f"w{n}", a / 25, (a + b) / 25, 30 * n) for n, (a, b) in enumerate(lives)]
    cues, by_text = cues_of(spans), {each.text: each for each in spans}
    assert all(one.end <= later.start for one, later in pairwise(cues))
    for cue in cues:
        assert all(
            by_text[x].start <= cue.start < cue.end <= by_text[x].end for x in cue.text.split()
        )
