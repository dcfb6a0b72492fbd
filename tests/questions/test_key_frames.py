from hypothesis import given
from hypothesis import strategies as st

from reeltext.questions.funnel import MODEL_ERROR
from reeltext.questions.key_frames import choose_key_frames
from tests.support.screens import (
    DOWN,
    Replying,
    assert_adds_up,
    drops,
    line,
    screen_of,
    settings_with,
    slides,
)


def chosen(screen, ask=None, **questions):
    times, funnel = choose_key_frames(screen, settings_with(**questions), ask)
    assert_adds_up(funnel, len(times), given=len(screen.samples))
    return times, drops(funnel)


def test_a_slide_that_builds_up_gives_its_fullest_frame():
    screen = screen_of(
        line("Title", 10, 20),
        line("First point", 16, 20, y=200),
        line("Blip", 50, 51, confidence=0.5),
    )
    assert chosen(screen) == (
        [18],
        {"no text": 89, "text too brief or unclear": 1, "like its neighbour": 9},
    )


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(2, 9)), max_size=12))
def test_every_good_line_is_on_a_key_frame(stays):
    spans = [line("Some text", start, start + length) for start, length in stays]
    times, _ = chosen(screen_of(*spans, seconds=40))
    assert all(any(span.start <= time < span.end for time in times) for span in spans)
    assert len(times) <= len(spans)


def test_the_filter_sees_only_what_the_quota_needs():
    ask = Replying(lambda request: "Yes.")
    times, dropped = chosen(slides(100), ask, filter="m", per_video=4)
    assert len(times) == len(ask.requests) == 12
    assert dropped["not needed for the quota"] == 88


def test_a_rejected_frame_is_dropped():
    ask = Replying(lambda request: "No, it is blurred")
    times, dropped = chosen(slides(100), ask, filter="m", per_video=4)
    assert (times, dropped["the model sees no good text"], len(ask.requests)) == ([], 12, 12)


def test_a_failed_request_is_counted_and_not_replaced():
    ask = Replying(lambda request: DOWN)
    assert (
        chosen(slides(100), ask, filter="m", per_video=4)[1][MODEL_ERROR] == len(ask.requests) == 12
    )


def test_in_the_papers_order_the_filter_keeps_frames_that_ocr_cannot_read():
    screen = screen_of(seconds=30, changes={10: 0.9, 20: 0.9})
    ask = Replying(lambda request: "yes" if request.view.times == (10,) else "no")
    times, dropped = chosen(screen, ask, filter="m", ocr_gate=False)
    assert times == [15]
    assert dropped == {"the model sees no good text": 20, "like its neighbour": 9}
    assert len(ask.requests) == 3
