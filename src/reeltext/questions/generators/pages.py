"""What the generators need to know about the lines of a slide, a card or a caption."""

from collections.abc import Sequence
from dataclasses import replace

from reeltext.questions.video_text import VideoText
from reeltext.questions.wording import without_bullet
from reeltext.text import layout
from reeltext.text.blocks import Block, join_lines
from reeltext.text.boxes import height
from reeltext.text.span import Span

MAX_LINES = 20
"""The most lines of a frame that rules ask about. More means an editor, a web page or a table."""
_MAX_LINE_SPACING = 0.8
"""The widest gap within a paragraph, in heights of a line."""


def as_block(line: Span, text: VideoText) -> Block:
    """A block of this line alone, with the role that the timeline gave it."""
    return replace(join_lines([line])[0], role=text.block_of(line).role)


def stands_alone(line: Span, lines: Sequence[Span]) -> bool:
    """Whether a line is a whole item: nothing adjoins it in its row, and it does not wrap."""
    if layout.right_of(line, lines, reach=2) or layout.left_of(line, lines, reach=2):
        return False
    below = layout.under(line, lines, _MAX_LINE_SPACING)
    is_like = (other for other in below if height(other.box) > 0.6 * height(line.box))
    return begins_item(line) and all(map(begins_item, is_like))


def begins_item(line: Span) -> bool:
    """Whether a line starts an item: it has a bullet, or does not start with a small letter."""
    return without_bullet(line.text) != line.text or not line.text[:1].islower()
