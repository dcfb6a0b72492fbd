"""Grounding twins: when it is fair to ask at what time a question's text first appears."""

from collections.abc import Sequence

from Levenshtein import ratio

from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.frame_reader import FrameReader
from reeltext.text.blocks import Block
from reeltext.text.boxes import same_place, text_of
from reeltext.text.likeness import letters
from reeltext.text.span import Span, Window

TOLERANCE_SECONDS = 1.0
"""A twin's time must be this close to the truth, and further than this from the video's start."""
_MAX_LIKENESS_BEFORE, _MIN_LIKENESS_AFTER = 0.5, 0.9


def twin_of(context: Context, draft: Draft) -> str | None:
    """The wording of a draft's twin; None unless its text has one clear first appearance."""
    block, start = draft.answer.block, draft.shown[0]
    if not draft.twin_subject or start <= TOLERANCE_SECONDS:
        return None
    is_fair = _is_first_showing(block, start, context) and (
        not context.reader or appears_then(context.reader, block.lines, draft.shown)
    )
    return TWIN.format(subject=draft.twin_subject) if is_fair else None


def _is_first_showing(block: Block, start: float, context: Context) -> bool:
    """Whether neither the text nor a half-typed beginning of it showed much earlier."""
    longest = max((line.text for line in block.lines), key=len)
    just_before = context.text.during(start - TOLERANCE_SECONDS, start)
    beginnings = (
        line
        for line in just_before
        if same_place(line.box, block.box) and letters(block.text).startswith(letters(line.text))
    )
    earlier = (*context.text.showing(longest), *beginnings)
    return all(line.start > start - TOLERANCE_SECONDS / 2 for line in earlier)


def appears_then(reader: FrameReader, lines: Sequence[Span], shown: Window) -> bool:
    """Whether the lines' place lacks them just before `shown`, and holds them just after."""
    (start, end), step = shown, 0.8 * TOLERANCE_SECONDS
    times = [round(start - step, 2), round(min(start + step, (start + end) / 2), 2)]
    readings = reader.watch(times, [line.box for line in lines])
    before, after = (ratio(letters(text_of(read)), letters(text_of(lines))) for read in readings)
    return before <= _MAX_LIKENESS_BEFORE and after >= _MIN_LIKENESS_AFTER
