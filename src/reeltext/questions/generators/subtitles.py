"""Asks for the subtitle that follows a quoted one."""

import re
from collections.abc import Iterator

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.video_text import VideoText
from reeltext.text.blocks import Block, word_count
from reeltext.text.boxes import covered, padded
from reeltext.text.lexicon import english_share

_MIN_CUES = 4
"""Fewer centred texts low in the picture may be a title card or a name, and no subtitles."""
_MAX_GAP_SECONDS = 3.0
_FADE_SECONDS = 0.3
"""For this long at each end, a subtitle may overlap the next, or be only half visible."""
_MIN_SECONDS = 1.0
_MIN_WORDS = 3
"""Shorter cues are captions that show word by word, or are easy to guess."""
_MAX_LANGUAGE_GAP = 0.45
"""Rows that differ more in their share of common English words are in two languages."""
_OPEN_ENDED = re.compile(
    r"\b(?:the|an?|of|to|for|from|and|or|but|with|by|in|on|at|that|is|are|was|my|your|our)$|[-,:;，]$",
    re.IGNORECASE,
)


def subtitle_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each subtitle that closely follows another."""
    cues = [block for block in text.blocks if block.role == "subtitle"]
    if len(cues) < _MIN_CUES:
        return
    for before, cue, after in zip(cues, cues[1:], [*cues[2:], None], strict=False):
        follows = -_FADE_SECONDS <= cue.start - before.end <= _MAX_GAP_SECONDS
        is_fair = follows and all(map(_is_full_cue, (before, cue))) and _is_sentence(cue, after)
        if is_fair and _are_alone(before, cue, text):
            yield Draft(
                generator="template:subtitle",
                kind="order",
                question=f'What does the subtitle after "{before.text}" say?',
                answer=Excerpt(cue.text, cue),
                shown=(cue.start, cue.end),
                quotes=(Excerpt(before.text, before),),
                blank=(before.end + _FADE_SECONDS, cue.start - _FADE_SECONDS / 2),
                twin_subject=f'the subtitle "{cue.text}"',
            )


def _is_full_cue(cue: Block) -> bool:
    """Whether a cue can be read and quoted as one text, and is no pair of translations."""
    shares = [english_share(line.text) for line in cue.lines] if len(cue.lines) > 1 else [0.0]
    is_one_language = max(shares) - min(shares) < _MAX_LANGUAGE_GAP
    is_long = cue.end - cue.start >= _MIN_SECONDS and word_count(cue.text) >= _MIN_WORDS
    return is_long and is_one_language


def _is_sentence(cue: Block, after: Block | None) -> bool:
    """Whether nothing shows that a cue begins or ends in the middle of a sentence."""
    if cue.text[0].islower() or _OPEN_ENDED.search(cue.text):
        return False
    goes_on = cue.text.isupper() or (after is not None and after.text[0].islower())
    return cue.text[-1] in ".!?" or not goes_on


def _are_alone(before: Block, cue: Block, text: VideoText) -> bool:
    """Whether no other text could be taken for a subtitle, or a part of one, while they show."""
    own = {*before.lines, *cue.lines}
    around = padded(cue.box, cue.line_height, cue.line_height)
    return not any(
        line not in own
        and (text.block_of(line).role == "subtitle" or covered(line.box, around) > 0.5)
        for line in text.during(before.start + _FADE_SECONDS, cue.end - _FADE_SECONDS)
    )
