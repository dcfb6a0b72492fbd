"""Checks a draft against the video's pixels, read again in other frames and at another scale."""

import re
import unicodedata
from collections.abc import Sequence

from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import MIN_ANSWER_CONFIDENCE
from reeltext.text.blocks import Block
from reeltext.text.boxes import covered, height, padded, text_of, width
from reeltext.text.engine import Reading

READ_OTHERWISE = "a second reading differs"
RUNS_ON = "it may be only a part of a longer text"
_MOMENTS = (0.35, 0.65)
"""When a text is read again, as shares of its time on screen."""
_MAX_UNREAD_SHARE = 0.7


def check_second_reading(context: Context, draft: Draft) -> str | None:
    """Rejects a draft unless two more readings give its answer and its quotations exactly."""
    if not (reader := context.reader):
        return None
    for excerpt in dict.fromkeys((draft.answer, *draft.quotes)):
        if not all(_is_read_again(excerpt, time, reader) for time in _times(excerpt.block)):
            return READ_OTHERWISE
    block = draft.answer.block
    lines = [line for line, _outline in reader.whole(_times(block)[0])]
    if block.role != "scoreboard" and _runs_on(block, lines):
        return RUNS_ON
    return "most text around it cannot be read" if _is_mostly_unread(lines) else None


def _times(block: Block) -> list[float]:
    return [round(block.start + share * (block.end - block.start), 2) for share in _MOMENTS]


def _is_read_again(excerpt: Excerpt, time: float, reader: FrameReader) -> bool:
    block = excerpt.block
    found = reader.enlarged(time, block.box, block.line_height)
    in_place = [
        line for line in found if covered(block.box, line.box) + covered(line.box, block.box) > 0.6
    ]
    # The detector misses some enlarged lines, and then the known boxes are read.
    in_place = in_place or reader.watch([time], [line.box for line in block.lines])[0]
    shown = _plain(text_of(in_place))
    if excerpt.words == block.text:
        return _spelling(shown) == _spelling(_plain(block.text))
    return _holds_whole(shown, _plain(excerpt.words))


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
    reach = padded(block.box, size, 0.7 * size if block.role == "subtitle" else -0.3 * size)
    return any(
        covered(line.box, reach) > 0
        and covered(line.box, block.box) + covered(block.box, line.box) < 0.6
        and 0.6 * size < height(line.box) < width(line.box)
        for line in lines
    )


def _is_mostly_unread(lines: Sequence[Reading]) -> bool:
    """Whether the frame is in a script that OCR lacks, where it makes up a word now and then."""
    unsure = (line for line in lines if line.confidence < MIN_ANSWER_CONFIDENCE or not line.text)
    unread = sum(width(line.box) for line in unsure)
    return len(lines) >= 4 and unread >= _MAX_UNREAD_SHARE * sum(width(x.box) for x in lines)
