"""Asks for a slide's first line by its title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import MAX_LINES, as_block, begins_item, stands_alone
from reeltext.questions.video_text import VideoText, is_legible, is_readable
from reeltext.questions.wording import is_clean, without_bullet
from reeltext.text import layout
from reeltext.text.blocks import Block
from reeltext.text.boxes import centre, covered, height
from reeltext.text.likeness import letters
from reeltext.text.span import Span

_PAGE_ROLES = {"title", "body", "interface"}
"""The roles of text on a picture that holds still."""
_MIN_TITLE_SCALE = 1.1
"""How much wider a title's letters are than those of the lines under it."""
_MAX_TITLE_DEPTH = 0.4
"""How far down the frame a title may stand."""
_SLACK_SECONDS = 1.0


@dataclass(frozen=True)
class Slide:
    """A title with the lines under it, from the top."""

    title: Block
    body: Sequence[Span]
    lines: Sequence[Span]
    """All the lines of the frame."""


def first_line_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each slide that begins with a list, and keeps its first item."""
    for slide in find_slides(text):
        title, (first, second, *_) = slide.title, slide.body
        is_list = abs(first.box[0] - second.box[0]) < height(first.box) and begins_item(second)
        is_whole = stands_alone(first, slide.lines) and not first.text.endswith(":")
        is_words = len(first.text.split()) > 1  # A lone word or number is often a chart's label.
        if (
            is_list
            and is_whole
            and is_words
            and is_legible(first)
            and _stays_first(first, title, text)
        ):
            answer = without_bullet(first.text)
            yield Draft(
                generator="template:heading",
                kind="quoted",
                question=f'What is the first line under the heading "{title.text}"?',
                answer=Excerpt(answer, as_block(first, text)),
                shown=(max(title.start, first.start), min(title.end, first.end)),
                quotes=(Excerpt(title.text, title),),
                twin_subject=f'the line "{answer}"',
            )


def find_slides(text: VideoText) -> list[Slide]:
    """A video's slides, in order; none unless it has two, since one may be any still picture."""
    upper = (
        b for b in text.blocks if centre(b.lines[0].box)[1] < _MAX_TITLE_DEPTH * text.video.height
    )
    slides = [slide for block in upper if (slide := _slide_under(_heading_of(block, text), text))]
    return slides if len({letters(slide.title.text) for slide in slides}) > 1 else []


def _heading_of(block: Block, text: VideoText) -> Block:
    """A title of up to two rows; or else the top row, which may have been joined to the body."""
    top, *rest = block.lines
    wraps = block.role == "title" and len(rest) == 1 and not _is_smaller(rest[0], top)
    return block if wraps else as_block(top, text)


def _slide_under(title: Block, text: VideoText) -> Slide | None:
    is_steady = is_legible(title) and not title.moving and title.role in _PAGE_ROLES
    # Points are often revealed one by one, so a slide is fullest at its end.
    lines = text.at(max(title.time, title.end - _SLACK_SECONDS)) if is_steady else []
    others = [line for line in lines if line not in title.lines]
    # A header, footer or logo is there before the slide comes, or after it goes.
    own = [line for line in others if _shows_within(line, title)]
    body = [line for line in own if is_readable(line) and text.block_of(line).role in _PAGE_ROLES]
    if len(body) < 2 or len(lines) > MAX_LINES or any(centre(x.box)[1] < title.box[3] for x in own):
        return None
    return Slide(title, body, lines) if _is_title(title, body, others) else None


def _is_title(block: Block, body: Sequence[Span], others: Sequence[Span]) -> bool:
    """Whether a block is the topmost large text of its frame, and goes on in no other line."""
    top, bottom = block.lines[0], block.lines[-1]
    scale = layout.letter_width(top) / median(map(layout.letter_width, body))
    level_or_above = (line for line in others if line.box[1] < centre(top.box)[1])
    return (
        is_clean(block.text)
        and not top.text[0].islower()
        and (scale >= _MIN_TITLE_SCALE or block.role == "title")
        and all(height(line.box) < 0.8 * height(top.box) for line in level_or_above)
        and all(_is_smaller(line, bottom) for line in layout.under(bottom, others, reach=0.6))
    )


def _is_smaller(line: Span, title: Span) -> bool:
    is_narrower = _MIN_TITLE_SCALE * layout.letter_width(line) <= layout.letter_width(title)
    return is_narrower or height(line.box) < 0.75 * height(title.box)


def _shows_within(line: Span, title: Span) -> bool:
    return title.start - _SLACK_SECONDS <= line.start and line.end <= title.end + _SLACK_SECONDS


def _stays_first(first: Span, title: Block, text: VideoText) -> bool:
    """Whether no other line stands as high under the title, at any time."""
    band = (0.0, title.box[3], float(text.video.width), first.box[3])
    shown = text.during(title.start + _SLACK_SECONDS, title.end - _SLACK_SECONDS)
    return all(line in (first, *title.lines) or covered(line.box, band) < 0.5 for line in shown)
