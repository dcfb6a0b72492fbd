"""What the generators need to know about the lines of a slide, a card or a caption."""

import re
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
_MAX_LINE_SPACING, _PARAGRAPH_SPACING = 0.8, 0.2
"""The widest gap within a paragraph, and the usual one, in heights of a line."""
_ITEM_MARK = re.compile(r"[•·●▪■◦*>–-]|\d{1,2}[.)] ")
_ENDINGS = tuple(".!?:")


def as_block(line: Span, text: VideoText) -> Block:
    """A block of this line alone, with the role that the timeline gave it."""
    return replace(join_lines([line])[0], role=text.block_of(line).role)


def stands_alone(line: Span, lines: Sequence[Span]) -> bool:
    """Whether a line is a whole item: nothing adjoins it in its row, and it does not wrap."""
    if layout.right_of(line, lines, reach=2) or layout.left_of(line, lines, reach=2):
        return False
    alike = [other for other in lines if 0.6 < height(other.box) / height(line.box) < 1.6]
    above, below = (side(line, alike, _MAX_LINE_SPACING) for side in (layout.over, layout.under))
    return (
        begins_item(line)
        and not any(_may_wrap(other, line) for other in above)
        and not any(_may_wrap(line, other) for other in below)
    )


def _may_wrap(upper: Span, lower: Span) -> bool:
    """Whether two rows may be one sentence: they are set close, and the first is full."""
    if not begins_item(lower):
        return True
    if _ITEM_MARK.match(lower.text) or upper.text.endswith(_ENDINGS):
        return False
    first_word = (len(lower.text.split()[0]) + 1) * layout.letter_width(lower)
    is_full = upper.box[2] + first_word > lower.box[2]
    return is_full and lower.box[1] - upper.box[3] <= _PARAGRAPH_SPACING * height(upper.box)


def begins_item(line: Span) -> bool:
    """Whether a line starts an item: it has a bullet, or does not start with a small letter."""
    return without_bullet(line.text) != line.text or not line.text[:1].islower()
