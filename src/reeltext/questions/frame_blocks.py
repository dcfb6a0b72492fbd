"""The blocks of one frame, each where it is just then."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reeltext.questions.context import Context
from reeltext.questions.video_text import is_readable
from reeltext.text.blocks import Block, join_lines
from reeltext.text.boxes import centre, covered, padded
from reeltext.text.likeness import letters
from reeltext.text.span import Span

_ONE_SIGN = 50
"""Backgrounds that are further apart in RGB belong to two signs."""


def blocks_at(context: Context, time: float) -> list[Block]:
    """Read afresh, since the timeline has one box for a line that moves.

    A block that the timeline lacks, such as one that cannot be read, has no role.
    """
    screen = context.screen
    if not context.reader:
        return list(screen.blocks_during([(time, time + 1)]))
    timeline = {letters(line.text): line for line in screen.at(time) if is_readable(line)}
    outlines, known, unknown = {}, [], []
    for reading, outline in context.reader.whole(time):
        line = Span(**vars(reading), start=time, end=time + 1, time=time)
        outlines[line.box] = outline
        if same := timeline.get(letters(line.text)):
            known.append(
                replace(line, text=same.text, confidence=same.confidence, language=same.language)
            )
        else:
            unknown += join_lines([line])

    def with_life(block: Block) -> Block:
        lines = [timeline[letters(line.text)] for line in block.lines]
        return replace(
            block,
            start=max(line.start for line in lines),
            end=min(line.end for line in lines),
            moving=any(line.moving for line in lines),
            role=screen.block_of(lines[0]).role,
        )

    return [
        replace(block, slanted=tuple(outlines[line.box] for line in block.lines))
        for block in (*map(with_life, join_lines(known)), *unknown)
    ]


def may_run_on(context: Context, block: Block, others: Sequence[Block]) -> bool:
    """Whether filmed letters just like its own stand beside it, as the rest of a line would."""
    if block.role != "scene" or not context.reader:
        return False
    size, colours = block.line_height, context.reader.colours
    reach = padded(block.box, 0.6 * size, -0.15 * size)
    beside = [
        other
        for other in others
        if size / 1.4 <= other.line_height <= 1.4 * size
        and not block.box[0] < centre(other.box)[0] < block.box[2]
        and covered(other.box, reach) > 0
    ]
    grounds = ((colours(one).background.rgb for one in (block, other)) for other in beside)
    return any(math.dist(*pair) < _ONE_SIGN for pair in grounds)
