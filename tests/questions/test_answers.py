import pytest
from PIL import Image, ImageDraw

from reeltext.questions.answers import flaw, is_phrase
from reeltext.questions.colours import colours_of
from reeltext.video.render.scenes import font
from tests.support.screens import filmed, line, screen_of


def flaw_of(first, *others):
    screen = filmed(first, *others)
    block = screen.block_of(first)
    return flaw(block.text, block, screen)


@pytest.mark.parametrize(("top", "found"), [(150, "only a part of a longer text"), (190, None)])
def test_a_title_whose_last_row_was_not_joined_is_no_answer(top, found):
    title = line("Tests for all future", 3, 9, size=60)
    screen = screen_of(title, line("engineers", 3, 9, y=top, size=40))
    block = screen.block_of(title)
    assert (block.role, flaw(block.text, block, screen)) == ("title", found)


def sign(text, start=10, end=13, **more):
    return line(text, start, end, **{"x": 500, "y": 300, "moving": True} | more)


@pytest.mark.parametrize(
    ("spans", "found"),
    [
        ([sign("University")], None),
        ([sign("Universit"), sign("University", 30, 33)], "only a part of a longer text"),
        ([sign("University"), sign("Universit", 30, 39)], None),
        ([sign("Bakery"), sign("Bakery Lane", 30, 32)], "only a part of a longer text"),
        ([sign("Harbuor"), sign("Harbour", 20, 26)], "readings disagree"),
        ([sign("Cleve", x=1200)], "the frame's edge may cut it"),
        ([sign("A journey to the")], "not a whole phrase, name or number"),
        ([sign("Hero Hero")], "not a whole phrase, name or number"),
        ([sign("Bakery", size=9)], "too small or unclear"),
        ([sign("Bakery", confidence=0.9)], "too small or unclear"),
        ([sign("30"), sign("130", 20, 29)], None),
    ],
)
def test_only_whole_and_sure_text_is_an_answer(spans, found):
    assert flaw_of(*spans) == found


@pytest.mark.parametrize(
    ("second", "found"),
    [("before the rain", None), ("Depot: Munich", "several items, read as one")],
)
def test_two_lines_of_a_page_are_one_answer_only_if_a_sentence_goes_on(second, found):
    rows = line("Leo packs the basket", 3, 9, y=400, size=20), line(second, 3, 9, y=424, size=20)
    screen = screen_of(*rows)
    (block,) = screen.blocks
    assert flaw(block.text, block, screen) == found


@pytest.mark.parametrize(
    "text", ["浙A8254S", "KA-57F-1277", "下北沢駅", "Ça va, Charlotte?", "40", "Привет"]
)
def test_names_numbers_and_phrases_of_any_script_are_whole(text):
    assert is_phrase(text)


@pytest.mark.parametrize("text", ["Em", "7", "(Row Total", "|| ~ end", "路glide路a路b", ""])
def test_stray_marks_are_not(text):
    assert not is_phrase(text)


@pytest.mark.parametrize(
    ("ink", "ground", "names"),
    [
        ("white", (200, 20, 30), ("white", "red")),
        ("black", "yellow", ("black", "yellow")),
        ((20, 60, 200), "white", ("blue", "white")),
        ("white", (30, 140, 140), ("white", None)),
    ],
)
def test_colours_are_named_only_where_people_agree(ink, ground, names):
    picture = Image.new("RGB", (300, 60), ground)
    ImageDraw.Draw(picture).text((20, 8), "Station Road", ink, font(40))
    found = colours_of(picture, ((10, 2), (290, 2), (290, 58), (10, 58)))
    assert (found.letters.name, found.background.name) == names
