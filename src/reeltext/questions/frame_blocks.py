"""The blocks of one frame, each where it is just then."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reeltext.questions.answers import OVERLAYS, SURE, is_fragment, is_variant
from reeltext.questions.context import Context
from reeltext.questions.video_text import is_readable
from reeltext.text import layout
from reeltext.text.blocks import Block, join_lines
from reeltext.text.boxes import centre, covered, height, padded, same_place, width
from reeltext.text.likeness import letters
from reeltext.text.span import Span

_UNCONFIRMED = SURE - 0.01
_REACH = 1.6
"""To the text below, in heights of a line."""
_ONE_SIGN = 50
"""Backgrounds that are further apart in RGB belong to two signs."""


def blocks_at(context: Context, time: float) -> list[Block]:
    """Read afresh, since the timeline has one box for a line that moves.

    A block that the timeline lacks is too unsure to be an answer. It has no role, unless it stands
    in an overlay's place.
    """
    screen = context.screen
    if not context.reader:
        return list(screen.blocks_during([(time, time + 1)]))
    timeline = {letters(line.text): line for line in screen.at(time) if is_readable(line)}
    outlines, known, unknown = {}, defaultdict(list), []
    for reading, outline in context.reader.whole(time):
        line = Span(**vars(reading), start=time, end=time + 1, time=time)
        outlines[line.box] = outline
        if same := timeline.get(letters(line.text)):
            # Only filmed lines are joined anew. Others may merely touch, as a banner's rows do.
            own = screen.block_of(same)
            known[None if own.role == "scene" else id(own)].append(
                replace(line, text=same.text, confidence=same.confidence, language=same.language)
            )
        else:
            there = (each for each in screen.at(time) if same_place(each.box, line.box))
            roles = (screen.block_of(each).role for each in there if not each.moving)
            (block,) = join_lines([replace(line, confidence=min(line.confidence, _UNCONFIRMED))])
            unknown.append(replace(block, role=next((r for r in roles if r in OVERLAYS), None)))

    def with_life(block: Block) -> Block:
        lines = [timeline[letters(line.text)] for line in block.lines]
        return replace(
            block,
            start=max(line.start for line in lines),
            end=min(line.end for line in lines),
            moving=any(line.moving for line in lines),
            role=screen.block_of(lines[0]).role,
        )

    joined = (block for lines in known.values() for block in join_lines(lines))
    return [
        replace(block, slanted=tuple(outlines[line.box] for line in block.lines))
        for block in (*map(with_life, joined), *unknown)
    ]


def may_run_on(context: Context, block: Block, others: Sequence[Block]) -> bool:
    """Whether filmed letters just like its own stand by it, as the rest of its text would.

    A line above or below that was well read has been joined to it, if it belongs.
    """
    if block.role != "scene" or not context.reader:
        return False
    size, colours = block.line_height, context.reader.colours
    row, column = padded(block.box, 0.6 * size, -0.15 * size), padded(block.box, -size, 0.2 * size)

    def touches(other: Block) -> bool:
        if block.box[0] < centre(other.box)[0] < block.box[2]:
            is_unjoined = other.role is None or is_fragment(other, context.screen)
            return is_unjoined and covered(other.box, column) > 0
        return covered(other.box, row) > 0

    beside = [o for o in others if size / 1.4 <= o.line_height <= 1.4 * size and touches(o)]
    grounds = ((colours(one).background.rgb for one in (block, other)) for other in beside)
    return any(math.dist(*pair) < _ONE_SIGN for pair in grounds)


def are_alone_together(upper: Block, lower: Block, blocks: Sequence[Block]) -> bool:
    """Whether each is the other's only neighbour, and they belong to one thing."""
    roles, gap = {upper.role, lower.role}, lower.box[1] - upper.box[3]
    if roles & {"scene", "scoreboard"}:
        small, large = sorted(block.line_height for block in (upper, lower))
        is_one_cell = large < 1.2 * small and (upper.start, upper.end) == (lower.start, lower.end)
        is_one_cell &= not any(map(str.isdigit, upper.text))
        if len(roles) > 1 or gap > 0.7 * small or ("scoreboard" in roles and not is_one_cell):
            return False
    elif "interface" in roles and gap > 0.4 * upper.line_height:
        return False
    if is_variant(upper, lower):
        return False
    reach = _REACH * upper.line_height / height(upper.box)
    below = layout.under(upper, blocks, reach)
    above = [block for block in blocks if lower in layout.under(block, blocks, reach)]
    return stands_under(lower, upper) and below == [lower] and above == [upper]


def stands_under(lower: Block, upper: Block) -> bool:
    shared = min(upper.box[2], lower.box[2]) - max(upper.box[0], lower.box[0])
    gap = lower.box[1] - upper.box[3]
    in_column = shared >= 0.6 * min(width(upper.box), width(lower.box))
    return in_column and centre(lower.box)[1] > upper.box[3] and gap <= _REACH * upper.line_height
