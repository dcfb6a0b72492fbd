"""Gives each text a role, such as subtitle, by its place, its motion and how long it shows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from statistics import median

from reeltext.text import forms
from reeltext.text.blocks import Block, join_lines, word_count
from reeltext.text.boxes import covered, height, padded, same_place, same_row, width
from reeltext.text.captions import find_subtitles
from reeltext.text.likeness import letters
from reeltext.text.span import Sample, Span, TextRole
from reeltext.text.surroundings import Surroundings

_FULL_TIME = re.compile(r"\d\d:\d\d:\d\d")
_WATERMARK_FORMS = (forms.WEB_ADDRESS, forms.HANDLE, forms.HASHTAG, re.compile("©"))


def find_blocks(
    spans: Sequence[Span], samples: Sequence[Sample], size: tuple[int, int]
) -> list[Block]:
    """A whole video's blocks, each with its role. `size` is the frame's width and height.

    Spans that have roles keep them.
    """
    blocks = join_lines(spans)
    if all(span.role for span in spans):
        return [replace(block, role=block.lines[0].role) for block in blocks]
    layout = _Layout(blocks, samples, size)
    return [replace(block, role=layout.role(block)) for block in blocks]


def with_roles(
    spans: Sequence[Span], samples: Sequence[Sample], size: tuple[int, int]
) -> list[Span]:
    """The same spans, each with the role of its block."""
    blocks = find_blocks(spans, samples, size)
    roles = {id(line): block.role for block in blocks for line in block.lines}
    return [replace(span, role=roles[id(span)]) for span in spans]


class _Layout:
    """The rules that give a role to each block of one video."""

    def __init__(
        self, blocks: Sequence[Block], samples: Sequence[Sample], size: tuple[int, int]
    ) -> None:
        self._around = Surroundings(blocks, samples, size)
        self._subtitles = set(map(id, find_subtitles(blocks, self._around)))
        self._is_score = cache(self._holds_a_number)

    def role(self, block: Block) -> TextRole:
        if id(block) in self._subtitles:
            return "subtitle"
        if self._is_ticker(block):
            return "ticker"
        if block.moving:
            return "body" if self._around.is_on_a_screen(block) else "scene"
        if forms.CLOCK.fullmatch(block.text) or _FULL_TIME.search(block.text):
            return "clock"
        if self._is_watermark(block):
            return "watermark"
        if self._around.is_on_a_screen(block):
            if self._is_title(block):
                return "title"
            return "interface" if self._is_interface(block) else "body"
        if self._is_on_scoreboard(block):
            return "scoreboard"
        return "title" if self._is_headline(block) else "scene"

    def _is_ticker(self, block: Block) -> bool:
        across, down = self._around.place(block)
        if not (down > 0.88 and len(block.lines) == 1 and word_count(block.text) >= 3):
            return False
        # Some tickers turn over instead of crawling. Unlike subtitles, they are not centred.
        turning = len(block.text.split()) >= 6 and abs(across - 0.5) > 0.03
        return (block.moving or turning) and not self._around.is_on_a_screen(block)

    def _is_watermark(self, block: Block) -> bool:
        if word_count(block.text) > 5 or (
            self._around.is_on_a_screen(block) and len(self._around.shown_with(block)) > 4
        ):
            return False
        if self._around.is_on_a_screen(block) and any(
            same_row(o.box, block.box) for o in self._around.shown_with(block)
        ):
            return False  # One of a menu.
        life = self._around.life(block)
        if any(mark.search(block.text) for mark in _WATERMARK_FORMS):
            return life >= self._around.long_life / 2
        across, down = self._around.place(block)
        in_corner = abs(across - 0.5) > 0.3 and abs(down - 0.5) > 0.3
        named = sum(map(str.isalpha, block.text)) >= 3 and word_count(block.text) <= 4
        lasting = life >= self._around.long_life
        return lasting and in_corner and named and not self._is_on_scoreboard(block)

    def _is_on_scoreboard(self, block: Block) -> bool:
        passing = not _has_number(block) and self._around.life(block) < 3
        is_headline = not _has_number(block) and word_count(block.text) >= 3
        if (
            passing
            or is_headline
            or word_count(block.text) > 8
            or self._around.is_on_a_screen(block)
        ):
            return False
        reach = padded(block.box, 5 * block.line_height, 0.7 * block.line_height)
        return any(
            covered(other.box, reach) > 0
            and other.start < block.end
            and block.start < other.end
            and self._is_score(other)
            for other in self._around.neighbours(block)
        )

    def _holds_a_number(self, block: Block) -> bool:
        """Whether a block has a number, in a place near an edge where numbers stay for a while."""
        across, down = self._around.place(block)
        if not (_has_number(block) and (abs(down - 0.5) > 0.25 or abs(across - 0.5) > 0.3)):
            return False
        there = (o for o in self._around.neighbours(block) if same_place(o.box, block.box))
        return _seconds(filter(_has_number, there)) >= min(4.0, self._around.long_life)

    def _is_title(self, block: Block) -> bool:
        """Whether it is the largest text of a slide or a card, in its upper part."""
        others = [o.line_height for o in self._around.shown_with(block) if len(letters(o.text)) > 3]
        if block.end - block.start < 2 or len(block.lines) > 3 or len(letters(block.text)) < 3:
            return False
        if not others:
            return block.line_height >= 0.04 * self._around.height
        stands_out = block.line_height >= max(*others, 1.15 * median(others))
        return stands_out and self._around.place(block)[1] < 0.6

    def _is_headline(self, block: Block) -> bool:
        """Whether it is a wide line that holds still, high or low, over a moving picture."""
        return (
            block.end - block.start >= 3
            and width(block.box) >= 0.4 * self._around.width
            and abs(self._around.place(block)[1] - 0.5) > 0.25
            and word_count(block.text) >= 3
        )

    def _is_interface(self, block: Block) -> bool:
        lasting = self._around.life(block) >= self._around.long_life
        at_edge = abs(self._around.place(block)[1] - 0.5) > 0.4
        return word_count(block.lines[0].text) <= 3 and (at_edge or (lasting and _is_short(block)))


def _has_number(block: Block) -> bool:
    """Whether it has a count or a clock, as opposed to a date or the digits in a name."""
    alone = re.search(r"(?<![^\W\d])\d{1,7}(?!\w)", block.text)
    return bool(alone) and not (re.search(r"\d{8}", block.text) or forms.DATE.search(block.text))


def _is_short(block: Block) -> bool:
    return width(block.box) < 8 * height(block.box)


def _seconds(blocks: Iterable[Block]) -> float:
    return sum(block.end - block.start for block in blocks)
