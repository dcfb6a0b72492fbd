"""The role of each text, judged by its place, its motion and its life."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from statistics import median

from reeltext.text import forms
from reeltext.text.blocks import UNSPACED, Block, join_lines
from reeltext.text.boxes import centre, covered, height, padded, same_place, same_row, width
from reeltext.text.likeness import letters
from reeltext.text.span import Sample, Span, TextRole

_STILL = 0.02
"""A slide or a screen recording changes less than this share of its picture in a usual second."""
_NEAR_SECONDS = 30
_ROWS = 10
_SHORTEST_CUE, _USUAL_CUE, _LONGEST_CUE = 0.2, 7.0, 15.0
_LASTING_SECONDS = 45.0
_CLOCK_PART = re.compile(r"\d{0,2}:\d\d(?:\.\d)?(?: ?[ap]m)?", re.IGNORECASE)
_FULL_TIME = re.compile(r"\d\d:\d\d:\d\d")
_MARKS = (forms.WEB_ADDRESS, forms.HANDLE, forms.HASHTAG, re.compile("©"))


def find_blocks(
    spans: Sequence[Span], samples: Sequence[Sample], size: tuple[int, int], *, timed: bool = False
) -> list[Block]:
    """A whole video's blocks, each with its role. `size` is the frame's width and height.

    Spans that have roles keep them. If they are `timed` to their frames, more can be told.
    """
    blocks = join_lines(spans)
    if all(span.role for span in spans):
        return [replace(block, role=block.lines[0].role) for block in blocks]
    layout = (_TimedLayout if timed else _Layout)(blocks, samples, size)
    return [replace(block, role=layout.role(block)) for block in blocks]


def with_roles(
    spans: Sequence[Span], samples: Sequence[Sample], size: tuple[int, int], *, timed: bool = False
) -> list[Span]:
    """The same spans, each with the role of its block."""
    blocks = find_blocks(spans, samples, size, timed=timed)
    roles = {id(line): block.role for block in blocks for line in block.lines}
    return [replace(span, role=roles[id(span)]) for span in spans]


def word_count(text: str) -> int:
    """Two Chinese or Japanese characters count as one word."""
    return len(re.findall(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+", text))


class _Layout:
    """One video's blocks, indexed by time and row, so that each meets only its neighbours."""

    def __init__(
        self, blocks: Sequence[Block], samples: Sequence[Sample], size: tuple[int, int]
    ) -> None:
        self._width, self._height = size
        self._times = [sample.time for sample in samples]
        self._changes = [sample.change for sample in samples]
        duration = max([samples[-1].time + 1 if samples else 0, *(block.end for block in blocks)])
        self._long_life = min(_LASTING_SECONDS, 0.7 * duration)
        self._cells: dict[tuple[int, int], list[Block]] = defaultdict(list)
        self._by_second: dict[int, list[Block]] = defaultdict(list)
        self._life: dict[str, float] = defaultdict(float)
        for block in blocks:
            for second in range(int(block.start), int(block.end - 1e-6) + 1):
                self._by_second[second].append(block)
            if not block.moving:
                self._life[letters(block.text)] += block.end - block.start
                first, last = (int(time // _NEAR_SECONDS) for time in (block.start, block.end))
                for stretch in range(first, last + 1):
                    self._cells[stretch, self._row(block)].append(block)
        self._is_score = cache(self._holds_a_number)

    def role(self, block: Block) -> TextRole:
        if self._is_ticker(block):
            return "ticker"
        if block.moving:
            return "body" if self._is_still(block) else "scene"
        if _CLOCK_PART.fullmatch(block.text) or _FULL_TIME.search(block.text):
            return "clock"
        if self._is_subtitle(block):
            return "subtitle"
        if self._is_watermark(block):
            return "watermark"
        if self._is_still(block):
            if self._is_title(block):
                return "title"
            return "interface" if self._is_interface(block) else "body"
        if self._is_on_scoreboard(block):
            return "scoreboard"
        return "title" if self._is_headline(block) else "scene"

    def _is_ticker(self, block: Block) -> bool:
        across, down = self._place(block)
        if not (down > 0.88 and len(block.lines) == 1 and word_count(block.text) >= 3):
            return False
        # Some tickers turn over instead of crawling. Unlike subtitles, they are not centred.
        turning = len(block.text.split()) >= 6 and abs(across - 0.5) > 0.03
        return (block.moving or turning) and not self._is_still(block)

    def _is_subtitle(self, block: Block) -> bool:
        """One of a run of short-lived texts that take turns in one place, low in the picture."""
        if not self._could_be_cue(block):
            return False
        if self._is_on_a_page(block):
            return False
        others = {
            letters(other.text)
            for other in self._neighbours(block)
            if (other.end <= block.start or block.end <= other.start)
            and self._could_be_cue(other)
            and self._is_aligned(block, other)
        }
        return len(others - {letters(block.text)}) >= 2

    def _could_be_cue(self, block: Block) -> bool:
        return (
            self._place(block)[1] > 0.55
            and block.end - block.start <= _LONGEST_CUE
            and len(block.lines) <= 3
            and block.line_height >= 0.03 * min(self._width, self._height)
            and sum(map(str.isalpha, block.text)) > len(block.text) / 3
        )

    def _is_on_a_page(self, block: Block) -> bool:
        return self._is_still(block) and len(self._with(block)) > 4

    def _is_aligned(self, one: Block, other: Block) -> bool:
        centred = all(abs(self._place(block)[0] - 0.5) < 0.03 for block in (one, other))
        wide = all(width(block.box) > self._width / 2 for block in (one, other))
        flush = wide and abs(one.box[0] - other.box[0]) < 0.01 * self._width
        small, large = sorted((one.line_height, other.line_height))
        level = min(one.box[3], other.box[3]) > max(one.box[1], other.box[1])
        return (centred or flush) and level and large < 1.7 * small

    def _is_watermark(self, block: Block) -> bool:
        if word_count(block.text) > 5 or (self._is_still(block) and len(self._with(block)) > 4):
            return False
        if self._is_still(block) and any(same_row(o.box, block.box) for o in self._with(block)):
            return False  # One of a menu.
        life = self._life[letters(block.text)]
        if any(mark.search(block.text) for mark in _MARKS):
            return life >= self._long_life / 2
        across, down = self._place(block)
        in_corner = abs(across - 0.5) > 0.3 and abs(down - 0.5) > 0.3
        named = sum(map(str.isalpha, block.text)) >= 3 and word_count(block.text) <= 4
        lasting = life >= self._long_life
        return lasting and in_corner and named and not self._is_on_scoreboard(block)

    def _is_on_scoreboard(self, block: Block) -> bool:
        passing = not _has_number(block) and self._life[letters(block.text)] < 3
        if passing or word_count(block.text) > 8 or self._is_still(block):
            return False
        reach = padded(block.box, 5 * block.line_height, 0.7 * block.line_height)
        return any(
            covered(other.box, reach) > 0
            and other.start < block.end
            and block.start < other.end
            and self._is_score(other)
            for other in self._neighbours(block)
        )

    def _holds_a_number(self, block: Block) -> bool:
        """Whether it has a number, in a place near an edge where numbers stay for a while."""
        across, down = self._place(block)
        if not (_has_number(block) and (abs(down - 0.5) > 0.25 or abs(across - 0.5) > 0.3)):
            return False
        there = (o for o in self._neighbours(block) if same_place(o.box, block.box))
        return _seconds(filter(_has_number, there)) >= min(4.0, self._long_life)

    def _is_title(self, block: Block) -> bool:
        """The largest text of a slide or a card, in its upper part."""
        others = [o.line_height for o in self._with(block) if len(letters(o.text)) > 3]
        if block.end - block.start < 2 or len(block.lines) > 3 or len(letters(block.text)) < 3:
            return False
        if not others:
            return block.line_height >= 0.04 * self._height
        stands_out = block.line_height >= max(*others, 1.15 * median(others))
        return stands_out and self._place(block)[1] < 0.6

    def _is_headline(self, block: Block) -> bool:
        """A wide line that holds still over a moving picture, in its upper or lower part."""
        return (
            block.end - block.start >= 3
            and width(block.box) >= 0.4 * self._width
            and abs(self._place(block)[1] - 0.5) > 0.25
            and word_count(block.text) >= 3
        )

    def _is_interface(self, block: Block) -> bool:
        lasting = self._life[letters(block.text)] >= self._long_life
        at_edge = abs(self._place(block)[1] - 0.5) > 0.4
        return word_count(block.lines[0].text) <= 3 and (at_edge or (lasting and _is_short(block)))

    def _is_still(self, block: Block) -> bool:
        """Whether the picture mostly holds still while the block shows, or in that minute."""
        early, late = block.time - _NEAR_SECONDS, block.time + _NEAR_SECONDS
        own = self._changes_within(max(block.start, early), min(block.end, late))
        around = self._changes_within(max(0.0, early), late)
        return median(around or [0.0]) < _STILL or (len(own) > 1 and median(own) < _STILL)

    def _changes_within(self, start: float, end: float) -> list[float]:
        return self._changes[bisect_right(self._times, start) : bisect_left(self._times, end)]

    def _with(self, block: Block) -> list[Block]:
        return [other for other in self._by_second[int(block.time)] if other is not block]

    def _neighbours(self, block: Block) -> Iterable[Block]:
        """The blocks that hold their place near it, itself included."""
        stretch, row = int(block.time // _NEAR_SECONDS), self._row(block)
        keys = ((stretch + step, row + down) for step in (-1, 0, 1) for down in (-1, 0, 1))
        return {id(other): other for key in keys for other in self._cells.get(key, ())}.values()

    def _row(self, block: Block) -> int:
        return int(self._place(block)[1] * _ROWS)

    def _place(self, block: Block) -> tuple[float, float]:
        across, down = centre(block.box)
        return across / self._width, down / self._height


class _TimedLayout(_Layout):
    """Also takes for subtitles a lone cue, one with no letters, and a run higher up."""

    def _is_on_a_page(self, block: Block) -> bool:
        """A centred cue over a slide comes and goes by itself."""
        along = (
            o
            for o in self._with(block)
            if min(abs(o.start - block.start), abs(o.end - block.end)) < 0.2
        )
        is_apart = self._is_centred(block) and sum(1 for _ in along) < 2
        return super()._is_on_a_page(block) and not is_apart

    def _is_on_scoreboard(self, block: Block) -> bool:
        """A phrase beside a clock is a headline."""
        is_phrase = not _has_number(block) and word_count(block.text) >= 3
        return not is_phrase and super()._is_on_scoreboard(block)

    def _is_ticker(self, block: Block) -> bool:
        return super()._is_ticker(block) and (block.moving or not super()._is_subtitle(block))

    def _is_subtitle(self, block: Block) -> bool:
        is_alone_below = (
            self._is_centred(block)
            and self._place(block)[1] > 0.75
            and self._could_be_cue(block)
            and block.end - block.start < min(_USUAL_CUE, self._long_life)
            and len(self._with(block)) <= 2
        )
        return (is_alone_below or super()._is_subtitle(block)) and not self._is_behind_a_cue(block)

    def _is_centred(self, block: Block) -> bool:
        return abs(self._place(block)[0] - 0.5) < 0.02

    def _is_behind_a_cue(self, block: Block) -> bool:
        """Filmed text may pause where cues stand. It soon moves, or passes within a larger cue."""
        seconds = range(int(block.start) - 1, int(block.end) + 2)
        near = (other for second in seconds for other in self._by_second.get(second, ()))
        return any(o.moving and letters(o.text) == letters(block.text) for o in near) or any(
            other.start + _SHORTEST_CUE < block.start
            and block.end + _SHORTEST_CUE < other.end
            and other.line_height > 1.2 * block.line_height
            and self._could_be_cue(other)
            and self._is_centred(other)
            and not other.moving
            for other in self._with(block)
        )

    def _could_be_cue(self, block: Block) -> bool:
        down = self._place(block)[1]
        is_centred = self._is_centred(block) and block.end - block.start <= _USUAL_CUE
        if block.end - block.start < _SHORTEST_CUE or forms.WEB_ADDRESS.fullmatch(block.text):
            return False
        is_placed = down > 0.75 or (len(self._with(block)) <= 2 and not self._is_still(block))
        is_sized = len(block.lines) <= 3 and block.line_height >= 0.03 * min(
            self._width, self._height
        )
        is_clock = bool(_CLOCK_PART.fullmatch(block.text))
        return (is_centred and is_placed and is_sized and not is_clock) or super()._could_be_cue(
            block
        )


def _has_number(block: Block) -> bool:
    """A count or a clock, as opposed to a date or the digits in a name."""
    alone = re.search(r"(?<![^\W\d])\d{1,7}(?!\w)", block.text)
    return bool(alone) and not (re.search(r"\d{8}", block.text) or forms.DATE.search(block.text))


def _is_short(block: Block) -> bool:
    return width(block.box) < 8 * height(block.box)


def _seconds(blocks: Iterable[Block]) -> float:
    return sum(block.end - block.start for block in blocks)
