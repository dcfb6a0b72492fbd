from reeltext.text.span import Span
from reeltext.text.subtitles import format_srt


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
