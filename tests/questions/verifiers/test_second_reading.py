from dataclasses import replace
from types import SimpleNamespace

import pytest

from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.verifiers.second_reading import (
    READ_OTHERWISE,
    RUNS_ON,
    TEXT_BETWEEN,
    check_second_reading,
)
from reeltext.study.settings import Settings
from reeltext.text.engine import Reading
from tests.support.screens import filmed, line

CUE = line("We reach Chennai", 5, 9, x=500, y=600)


def verdict(*enlarged, others=(), blank=None):
    """`enlarged` is what each other frame reads, in turn; `others` are the frame's other lines."""
    text, texts = filmed(CUE), iter(enlarged)
    reader = SimpleNamespace(
        enlarged=lambda *_: [Reading(words, CUE.box, 0.99)] if (words := next(texts)) else [],
        whole=lambda _time: [Reading(x.text, x.box, x.confidence) for x in (CUE, *others)],
    )
    answer = Excerpt(CUE.text, replace(text.block_of(CUE), role="subtitle"))
    draft = Draft(
        generator="g", kind="order", question="What?", answer=answer, shown=(5, 9), blank=blank
    )
    return check_second_reading(Context(text, [], Settings(), None, reader), draft)


def test_two_other_frames_confirm_an_answer_whatever_their_case():
    assert verdict("WE REACH CHENNAI", "We reach Chennai.") is None


@pytest.mark.parametrize("read", ["We reach Chennal", "We reach Chennaiyin", "We reach"])
def test_one_reading_that_differs_rejects_it(read):
    assert verdict(CUE.text, read) == READ_OTHERWISE


def test_a_second_row_that_the_timeline_missed_rejects_a_subtitle():
    row = line("today", 5, 9, x=580, y=635, confidence=0.2)
    assert verdict(CUE.text, CUE.text, others=[row]) == RUNS_ON


def test_a_sure_line_on_a_page_of_unread_lines_is_rejected():
    page = [line("?" * 30, 5, 9, y=50 * n, confidence=0.3) for n in range(4)]
    assert verdict(CUE.text, CUE.text, others=page) == "most text around it cannot be read"


@pytest.mark.parametrize(("between", "reason"), [(None, None), ("And then", TEXT_BETWEEN)])
def test_the_gap_before_a_subtitle_must_be_read_as_blank(between, reason):
    assert verdict(CUE.text, CUE.text, None, between, blank=(4, 5)) == reason
