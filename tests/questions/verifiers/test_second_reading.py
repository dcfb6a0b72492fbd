from dataclasses import replace
from types import SimpleNamespace

import pytest

from reeltext.questions.context import Context
from reeltext.questions.draft import Doubt
from reeltext.questions.generators.roles import draft_on
from reeltext.questions.verifiers.second_reading import second_reading
from reeltext.study.settings import Settings
from reeltext.text.engine import Reading
from tests.support.screens import filmed, line


def verdict(enlarged, in_place="", confidence=0.95, role="scene", page=(), language=None):
    """`enlarged` is what each other frame reads, in turn."""
    screen = filmed(
        sign := replace(
            line("Chennai", 5, 9, x=500, y=300, confidence=confidence), language=language
        )
    )
    texts = iter(enlarged)
    reader = SimpleNamespace(
        enlarged=lambda *_: [Reading(text, sign.box, 0.99) for text in next(texts).split()],
        watch=lambda *_: [[Reading(in_place, sign.box, 0.99)]],
        whole=lambda _time: [(Reading(text, sign.box, 0.99), ()) for text in page],
    )
    block = replace(screen.block_of(sign), role=role)
    draft = draft_on(block, screen, "role", "What is on the sign?", noun="text")
    return second_reading(Context(screen, [], Settings(), None, reader), draft)


def test_two_other_frames_confirm_an_answer_whatever_their_case():
    assert verdict(["CHENNAI", "", "Chennai."]) is None


@pytest.mark.parametrize("read", ["Chennal", "Chennaiyin"])
def test_another_spelling_or_a_longer_text_rejects_it(read):
    assert verdict([read, read]).reason == "a second reading differs"


def test_text_that_is_not_found_again_is_doubted_unless_it_was_certain():
    assert isinstance(verdict([""] * 4, "Chennai"), Doubt)
    assert verdict([""] * 4, "Chennai", confidence=0.999) is None


def test_what_a_further_recogniser_reads_is_doubted_though_it_reads_it_again():
    assert isinstance(verdict(["Chennai"] * 2, language="uk"), Doubt)


def test_a_sure_word_on_a_page_of_unread_lines_is_rejected():
    page = ["Chennai", "", "", "", ""]
    assert verdict([], role="title", page=page).reason == "most text around it cannot be read"
