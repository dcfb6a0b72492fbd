"""Whether the timeline's reading of a text is fit to be an answer or a quotation."""

import re

import regex

from reeltext.questions.video_text import MIN_ANSWER_CONFIDENCE, MIN_HEIGHT_PIXELS, VideoText
from reeltext.text import forms
from reeltext.text.blocks import UNSPACED, Block
from reeltext.text.boxes import same_place
from reeltext.text.lexicon import has_broken_word
from reeltext.text.likeness import folded, is_misspelling, letters
from reeltext.text.span import Span

_NEARBY_SECONDS = 1.0
_PIECE = r"[$€£¥₹#@]?[^\W_]+(?:(?:[-.:/'’,&·@]|://|:-)[^\W_]+)*[%°]?"
_TOKEN = re.compile(rf"[(\"“¿¡—]?{_PIECE}[)\"”'’]?[.,:;!?。，！？]*|[-–—&/+×?!]")
"""A word, number or code with its punctuation, such as `(well-known),` or `$4.50`."""
_I_OR_L = re.compile(r"\b(?:[A-Z]+l[A-Z]*|l[A-Z]+)s?\b")
"""An l among capitals, as in "Al" or "APl". Most screen fonts draw it like an I."""


def flaw(words: str, block: Block, text: VideoText) -> str | None:
    """Why `words`, which are all or part of `block`, cannot be trusted; None if they can."""
    if block.confidence < MIN_ANSWER_CONFIDENCE or block.line_height < MIN_HEIGHT_PIXELS:
        return "too small or unclear"
    language = block.lines[0].language
    # Vowel signs are no letters to `re`.
    if not is_phrase(regex.sub(r"[\p{M}\u200c\u200d।]", "", words)):
        return "not a whole phrase, name or number"
    if language is None and _I_OR_L.search(words):
        return "an l may be a capital I"
    if min(block.box[0], text.video.width - block.box[2]) < block.line_height / 3:
        return "the frame's edge may cut it"
    if block.role != "scoreboard" and any(_has_better_reading(x, text) for x in block.lines):
        return "readings disagree"
    if language and not forms.WEB_ADDRESS.fullmatch(words) and has_broken_word(words, language):
        return "a word is misread or partly hidden"
    return None


def is_phrase(words: str) -> bool:
    """Whether a text is words, numbers and codes with no stray marks, and more than an initial."""
    plain = letters(words)
    is_long_enough = plain.isdigit() or len(plain) >= (2 if re.search(r"\d|[^ -ӿ]", plain) else 3)
    is_balanced = words.count("(") == words.count(")") and words.count('"') % 2 == 0
    tokens = re.split(r"\s+|(?<=[，。！？：、])", words.strip())
    # Two texts on top of each other read as a jumble of scripts.
    is_jumbled = len(re.findall(rf"[{UNSPACED}](?=[a-z])|[a-z](?=[{UNSPACED}])", plain)) > 2
    return (
        is_long_enough
        and is_balanced
        and not is_jumbled
        and all(_TOKEN.fullmatch(token) for token in tokens if token)
    )


def _has_better_reading(line: Span, text: VideoText) -> bool:
    """Whether a fuller or a longer-lived reading of the line stands in its place about then."""
    own = folded(line.text)
    for other in text.during(line.start - _NEARBY_SECONDS, line.end + _NEARBY_SECONDS):
        theirs = folded(other.text)
        if theirs == own or theirs in own or not same_place(other.box, line.box):
            continue
        outlives = other.end - other.start >= line.end - line.start
        if own in theirs or (outlives and is_misspelling(other.text, line.text)):
            return True
    return False
