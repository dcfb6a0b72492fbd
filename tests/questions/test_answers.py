import pytest

from reeltext.questions.answers import flaw, is_phrase
from tests.support.screens import filmed, line


def flaw_of(first, *others):
    screen = filmed(first, *others)
    block = screen.block_of(first)
    return flaw(block.text, block, screen)


def sign(text, start=10, end=13, **more):
    return line(
        text,
        start,
        end,
        **{
            "x": 500,
            "y": 300,
        }
        | more,
    )


@pytest.mark.parametrize(
    ("spans", "found"),
    [
        ([sign("University")], None),
        ([sign("Universit"), sign("University", 13, 15)], "readings disagree"),
        ([sign("University"), sign("Universit", 13, 19)], None),
        ([sign("Harbuor"), sign("Harbour", 13, 26)], "readings disagree"),
        ([sign("Harbour"), sign("Harbuor", 13, 14)], None),
        ([sign("Cleve", x=1200)], "the frame's edge may cut it"),
        ([sign("Hero |~")], "not a whole phrase, name or number"),
        ([sign("Bakery", size=9)], "too small or unclear"),
        ([sign("Bakery", confidence=0.9)], "too small or unclear"),
        ([sign("30"), sign("130", 20, 29)], None),
    ],
)
def test_only_whole_and_sure_text_is_an_answer(spans, found):
    assert flaw_of(*spans) == found


@pytest.mark.parametrize(
    "text", ["浙A8254S", "KA-57F-1277", "下北沢駅", "Ça va, Charlotte?", "40", "Привет"]
)
def test_names_numbers_and_phrases_of_any_script_are_whole(text):
    assert is_phrase(text)


@pytest.mark.parametrize("text", ["Em", "(Row Total", "|| ~ end", "路glide路a路b", ""])
def test_stray_marks_are_not(text):
    assert not is_phrase(text)
