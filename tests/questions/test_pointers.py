from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest

from reeltext.questions.pointers import Pointer, passes_by
from reeltext.text.blocks import Block, join_lines
from tests.support.screens import line


@dataclass(frozen=True)
class Unseen:
    """The looks of a block, for pointers that name no colour of a rival."""

    block: Block
    pictures = SimpleNamespace(video=SimpleNamespace(size=(1280, 720)))
    colours = SimpleNamespace(letters=SimpleNamespace(name=None))


def block(text, role="scene", seconds=9, **place):
    return replace(join_lines([line(text, 0, seconds, **place)])[0], role=role)


@pytest.mark.parametrize(("x", "y", "fits"), [(20, 20, True), (1100, 20, True), (20, 650, False)])
def test_at_the_top_takes_in_the_top_corners(x, y, fits):
    pointer = Pointer(Unseen(block("Notes", "body", x=600, y=20)), None, None, None, "top centre")
    assert pointer.could_mean(block("Done", "body", x=x, y=y)) == fits


def test_filmed_text_needs_more_than_the_colour_of_its_letters():
    filmed = Pointer(Unseen(block("Open all day")), "sign", "white", None, "left", length=3)
    assert not filmed.is_telling
    assert replace(filmed, background="blue").is_telling
    assert replace(filmed, target=Unseen(block("Open all day", "body"))).is_telling


def test_a_shirts_number_is_one_of_many_however_large():
    shirt = Pointer(Unseen(block("33", size=90)), "shirt", None, None, None, "shirt", "white", True)
    assert not shirt.is_telling
    assert replace(shirt, target=Unseen(block("SAHARA", size=90))).is_telling


def test_only_filmed_text_that_is_soon_gone_passes_by():
    texts = block("Taxi", seconds=1), block("Taxi"), block("Taxi", "title", seconds=1)
    assert [passes_by(text) for text in texts] == [True, False, False]
