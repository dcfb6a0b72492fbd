"""Checks a draft against the video's pixels, read again in other frames and at another scale."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import MIN_ANSWER_CONFIDENCE
from reeltext.text.blocks import Block
from reeltext.text.boxes import covered, height, padded, same_place, text_of, width
from reeltext.text.engine import Reading
from reeltext.text.span import Window

READ_OTHERWISE = "a second reading differs"
RUNS_ON = "it may be only a part of a longer text"
TEXT_BETWEEN = "another text may come between"
_BLANK_STEP_SECONDS = 0.5
_MOMENTS = (0.35, 0.65)
"""When a text is read again, as shares of its time on screen."""
_WRAPPING_ROLES = {"subtitle", "title"}
"""Their rows are all of one text, so one more row above or below belongs to it."""
_MAX_UNREAD_SHARE = 0.7


def check_second_reading(context: Context, draft: Draft) -> str | None:
    """Rejects a draft unless two more readings give its answer and its quotations exactly."""
    if not (reader := context.reader):
        return None
    for excerpt in dict.fromkeys((draft.answer, *draft.quotes)):
        if not all(_is_read_again(excerpt, time, reader) for time in _times(excerpt.block)):
            return READ_OTHERWISE
    block = draft.answer.block
    if draft.blank and not _is_blank(block, draft.blank, reader):
        return TEXT_BETWEEN
    lines = reader.whole(_times(block)[0])
    if block.role != "scoreboard" and _runs_on(block, lines):
        return RUNS_ON
    return "most text around it cannot be read" if _is_mostly_unread(lines) else None


def _times(block: Block) -> list[float]:
    return [round(block.start + share * (block.end - block.start), 2) for share in _MOMENTS]


def _is_read_again(excerpt: Excerpt, time: float, reader: FrameReader) -> bool:
    block = excerpt.block
    found = reader.enlarged(time, block.box, block.line_height)
    # The detector misses some enlarged lines, and then the known boxes are read.
    in_place = (
        _in_place(found, block) or reader.watch([time], [line.box for line in block.lines])[0]
    )
    shown = _plain(text_of(in_place))
    if excerpt.words == block.text:
        return _spelling(shown) == _spelling(_plain(block.text))
    return _holds_whole(shown, _plain(excerpt.words))


def _is_blank(block: Block, window: Window, reader: FrameReader) -> bool:
    """Whether OCR finds nothing in a block's place, at any of several times in the window."""
    times = np.arange(*window, _BLANK_STEP_SECONDS).round(2).tolist()
    looks = (reader.enlarged(time, block.box, block.line_height) for time in times)
    return not any(_in_place(lines, block) for lines in looks)


def _in_place(lines: Sequence[Reading], block: Block) -> list[Reading]:
    return [line for line in lines if same_place(line.box, block.box)]


def _holds_whole(shown: str, words: str) -> bool:
    """Whether a text has the words, with no more of a word or a number on either side."""
    before, after = (r"\d" if end.isdigit() else r"[^\W\d]" for end in (words[0], words[-1]))
    spelled = r"\s*".join(map(re.escape, _spelling(words)))
    return bool(re.search(rf"(?<!{before}){spelled}(?!{after})", shown))


def _spelling(text: str) -> str:
    """The text without spaces and a last stop, of which OCR is unsure."""
    return "".join(text.split()).rstrip(".,;:")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _runs_on(block: Block, lines: Sequence[Reading]) -> bool:
    """Whether the detector finds more text, readable or not, that touches the block's own."""
    size = block.line_height
    reach = padded(
        block.box,
        size,
        (0.7 if block.role == "subtitle" else 0.2) * size
        if block.role in _WRAPPING_ROLES
        else -0.3 * size,
    )
    return any(
        covered(line.box, reach) > 0
        and not same_place(line.box, block.box)
        and 0.6 * size < height(line.box) < width(line.box)
        for line in lines
    )


def _is_mostly_unread(lines: Sequence[Reading]) -> bool:
    """Whether the frame is in a script that OCR lacks, where it makes up a word now and then."""
    unsure = (line for line in lines if line.confidence < MIN_ANSWER_CONFIDENCE or not line.text)
    unread = sum(width(line.box) for line in unsure)
    return len(lines) >= 4 and unread >= _MAX_UNREAD_SHARE * sum(width(x.box) for x in lines)
