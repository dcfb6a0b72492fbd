"""Blocks: lines that a person reads as one text, such as a headline in two rows."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from scipy.cluster.hierarchy import DisjointSet

from reeltext.text.boxes import around, height, is_vertical, same_row, shift, text_of, turned, width
from reeltext.text.span import Span

Outline = tuple[tuple[float, float], ...]
"""A line's four corners, clockwise from the top left."""
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
"""The characters of Chinese and Japanese, which put no spaces between words."""
_ITEM = re.compile(r"[•·●▪■◦*>]|[–-] |\d{1,2}[.)] ")
_BREAK = re.compile(f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}])")
_MAX_SIZE_RATIO = 1.4
_WORD_GAP, _ROW_GAP, _ROW_DRIFT = 0.7, 0.4, 0.25
"""In heights of the smaller line."""


@dataclass(frozen=True, kw_only=True)
class Block(Span):
    """One or more lines in reading order, for as long as all of them are on screen."""

    lines: tuple[Span, ...]
    slanted: tuple[Outline, ...] = ()
    """The lines' true outlines, where those are known. A box overstates a slanted line."""

    @property
    def outline(self) -> Outline:
        """The outline of its longest line."""
        boxes = (line.box for line in self.lines)
        upright = (((a, b), (c, b), (c, d), (a, d)) for a, b, c, d in boxes)
        return max(self.slanted or upright, key=lambda corners: math.dist(*corners[:2]))

    @cached_property
    def line_height(self) -> float:
        known = [min(math.dist(*each[:2]), math.dist(*each[1:3])) for each in self.slanted]
        return median(known or (height(line.box) for line in self.lines))


def join_lines(spans: Sequence[Span]) -> list[Block]:
    """Every span in exactly one block. Blocks are in order of start, then from the top."""
    groups = DisjointSet(range(len(spans)))
    pairs = [pair for pair in _shown_together(spans) if _belong_together(*(spans[i] for i in pair))]
    in_a_row = {pair for pair in pairs if same_row(*(spans[index].box for index in pair))}
    for one, other in (pair for pair in pairs if pair not in in_a_row):
        groups.merge(one, other)
    # Two paragraphs may stand side by side, as a programme's logo and its headline do.
    beside = [pair for pair in in_a_row if any(groups.subset_size(index) == 1 for index in pair)]
    for one, other in beside:
        groups.merge(one, other)
    parts = ([spans[index] for index in sorted(group)] for group in groups.subsets())
    blocks = (block for lines in parts for block in _as_blocks(lines))
    return sorted(blocks, key=lambda block: (block.start, block.box[1], block.box[0]))


def _shown_together(spans: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Pairs that come within a second of each other, and lie near from top to bottom."""
    by_second = defaultdict(list)
    for index, span in enumerate(spans):
        by_second[int(span.start)].append(index)
    for second, own in by_second.items():
        near = sorted([*own, *by_second.get(second + 1, [])], key=lambda i: spans[i].box[1])
        for place, upper in enumerate(near):
            box = spans[upper].box
            for lower in near[place + 1 :]:
                if spans[lower].box[1] > box[3] + height(box):
                    break
                yield upper, lower


def _belong_together(upper: Span, lower: Span) -> bool:
    if is_vertical(upper) and is_vertical(lower):
        rows = sorted(
            (replace(x, box=turned(x.box)) for x in (upper, lower)), key=lambda x: x.box[1]
        )
        upper, lower = rows
    shared = min(upper.end, lower.end) - max(upper.start, lower.start)
    lasting = max(upper.end, lower.end) - min(upper.start, lower.start)
    # A moving line's box holds only at its own time.
    comparable = upper.time == lower.time or not (upper.moving or lower.moving)
    small, large = sorted(height(line.box) for line in (upper, lower))
    if shared < 0.6 * lasting or not comparable or large > _MAX_SIZE_RATIO * small:
        return False
    if is_unspaced(upper.text) != is_unspaced(lower.text):
        return False
    overlap = min(upper.box[2], lower.box[2]) - max(upper.box[0], lower.box[0])
    if same_row(upper.box, lower.box):
        level = abs(shift(upper.box, lower.box)[1]) <= _ROW_DRIFT * small
        return level and -_WORD_GAP * small <= overlap <= small
    if upper.text.endswith(":") or _ITEM.match(lower.text):
        return False
    narrower = min(width(upper.box), width(lower.box))
    return lower.box[1] - upper.box[3] <= _ROW_GAP * small and overlap >= 0.6 * narrower


def word_count(text: str) -> int:
    """The number of words. Two Chinese or Japanese characters count as one."""
    return len(re.findall(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+", text))


def is_unspaced(text: str) -> bool:
    """Whether it has Chinese or Japanese characters."""
    return bool(re.search(f"[{UNSPACED}]", text))


def _as_blocks(lines: Sequence[Span]) -> list[Block]:
    start, end = max(line.start for line in lines), min(line.end for line in lines)
    if len(lines) > 1 and start >= end:  # A chain of lines, each shown with the next alone.
        return [block for line in lines for block in _as_blocks([line])]
    block = Block(
        text=_BREAK.sub("", text_of(lines)).replace("\n", " "),
        start=start,
        end=end,
        time=next((line.time for line in lines if start <= line.time < end), start),
        box=around(line.box for line in lines),
        confidence=min(line.confidence for line in lines),
        moving=any(line.moving for line in lines),
        lines=tuple(sorted(lines, key=lambda line: (line.box[1], line.box[0]))),
    )
    return [block]
