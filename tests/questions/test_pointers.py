from types import SimpleNamespace

import pytest
from PIL import Image

from reeltext.questions.colours import colours_of
from reeltext.questions.pointers import Looks, pointer_to
from reeltext.text.blocks import join_lines
from reeltext.text.span import Span
from tests.support.pictures import picture

ROWS = [("Harbour", 30, 250), ("Lantern", 30, 290), ("Compass", 30, 330)]


def pointer(row, **options):
    frame = Image.fromarray(picture(*ROWS, size=(640, 380)))
    lines = (
        Span(text=t, box=(x, y, x + 100, y + 28), start=0, end=2, time=0, confidence=1)
        for t, x, y in ROWS
    )
    blocks = [join_lines([line])[0] for line in lines]
    reader = SimpleNamespace(colours=lambda block: colours_of(frame, block.outline))
    looks = Looks(blocks.pop(row), reader, SimpleNamespace(video=SimpleNamespace(size=frame.size)))
    return pointer_to(looks, blocks, holds_still=True, **options)


@pytest.mark.parametrize(("row", "rank"), [(0, "topmost"), (2, "lowest")])
def test_of_texts_that_look_alike_the_outer_ones_are_told_by_their_height(row, rank):
    assert (
        pointer(row, by_height=True).subject
        == f"the {rank} black text on a white background at the bottom left"
    )
    assert pointer(row) is None


def test_nothing_sets_the_middle_one_apart():
    assert pointer(1, by_height=True) is None
