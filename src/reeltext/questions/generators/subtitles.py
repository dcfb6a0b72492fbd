"""Asks for the subtitle that follows a quoted one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.video_text import VideoText
from reeltext.text.blocks import Block
from reeltext.text.boxes import covered, padded
from reeltext.text.roles import word_count

_MIN_CUES = 4
"""Fewer centred texts low in the picture may be a title card or a name, and no subtitles."""
_MAX_GAP_SECONDS = 0.5
"""A longer gap could hide a subtitle that OCR missed."""
_MIN_SECONDS = 1.0
_MIN_WORDS = 3
"""Shorter cues are captions that show word by word, or are easy to guess."""
_OPEN_ENDED = re.compile(
    r"\b(?:the|an?|of|to|for|from|and|or|but|with|by|in|on|at|that|is|are|was|my|your|our)$|[-,:;，]$",
    re.IGNORECASE,
)


def subtitle_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each subtitle that directly replaces another."""
    cues = [block for block in text.blocks if block.role == "subtitle"]
    for before, cue in pairwise(cues if len(cues) >= _MIN_CUES else ()):
        follows = abs(cue.start - before.end) <= _MAX_GAP_SECONDS
        if not follows or _OPEN_ENDED.search(cue.text) or not _are_alone(before, cue, text):
            continue
        if all(map(_is_full_cue, (before, cue))):
            yield Draft(
                generator="template:subtitle",
                kind="order",
                question=f'What does the subtitle after "{before.text}" say?',
                answer=Excerpt(cue.text, cue),
                shown=(cue.start, cue.end),
                quotes=(Excerpt(before.text, before),),
                twin_subject=f'the subtitle "{cue.text}"',
            )


def _is_full_cue(cue: Block) -> bool:
    return cue.end - cue.start >= _MIN_SECONDS and word_count(cue.text) >= _MIN_WORDS


def _are_alone(before: Block, cue: Block, text: VideoText) -> bool:
    """Whether no other text could be taken for a subtitle, or a part of one, while they show."""
    own = {*before.lines, *cue.lines}
    around = padded(cue.box, cue.line_height, cue.line_height)
    return not any(
        line not in own
        and (text.block_of(line).role == "subtitle" or covered(line.box, around) > 0.5)
        for line in text.during(before.start + _MAX_GAP_SECONDS, cue.end - _MAX_GAP_SECONDS)
    )
