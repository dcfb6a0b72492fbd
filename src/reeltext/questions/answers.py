"""Whether a block is fit to be an answer: whole, legible, and spelled one way."""

import math
import re
from collections import Counter

import regex
from Levenshtein import ratio
from rapidfuzz.fuzz import partial_ratio

from reeltext.questions.video_text import VideoText, appearances, is_readable
from reeltext.questions.wording import without_bullet
from reeltext.text import forms
from reeltext.text.blocks import UNSPACED, Block
from reeltext.text.boxes import centre, height
from reeltext.text.lexicon import has_broken_word
from reeltext.text.likeness import folded, is_misspelling, letters, numbers
from reeltext.text.roles import word_count
from reeltext.text.span import Span, TextRole, Window

MOST_WORDS = 14
"""With more, an answer would not fit in the 32 tokens that a model is given."""
SURE, _SURE_OF_ADDRESS = 0.93, 0.88
_WRAPPING_WORDS = 4
_LEAST_HEIGHT = 11
"""Pixels. OCR misreads smaller text, and with confidence."""
_NEAR_SECONDS: dict[TextRole | None, float] = {"scene": 45.0, "subtitle": 0.5}
"""How far to look for other readings. Filmed text returns, and a like cue is another cue."""
_FILMED_SHARE = 0.028
_HIDDEN_SECONDS = 3.0
"""Filmed text is often hidden or blurred for this long without having gone."""
_ALIKE = 0.7
_AS_TALL = 0.6
OVERLAYS = {"watermark", "scoreboard", "clock", "ticker", "subtitle"}
_CELLS = {"scoreboard", "subtitle"}
"""One cell is often read together with the next, and one cue may repeat the words of another."""
_PIECE = r"[$€£¥₹#@]?[^\W_]+(?:(?:[-.:/'’,&·@]|://|:-)[^\W_]+)*[%°]?"
_TOKEN = re.compile(rf"[(\"“¿¡—]?{_PIECE}[)\"”'’]?[.,:;!?。，！？]*|[-–—&/+×?!]")
_OPEN_ENDED = re.compile(r"\b(?:the|an?|of|to|for|from|and|with|by|in)$|[-,:;]$", re.IGNORECASE)


def as_answer(text: str) -> str:
    """Without its bullet or colon, or the mark that OCR makes of a logo, or its "wWw"."""
    plain = without_bullet(text).strip("©®™ ").removesuffix(":")
    is_jumbled = re.match(r"(?i:www\.)", plain) and not plain.startswith(("www", "WWW"))
    return plain.lower() if is_jumbled else plain


def is_fragment(block: Block, screen: VideoText) -> bool:
    """Whether it is filmed, and too cut or misread for anyone to give it as an answer."""
    is_filmed = block.role in {"scene", None} and is_readable(block)
    return is_cut(block, screen) or (is_filmed and has_broken_word(block.text, None))


def is_cut(block: Block, screen: VideoText) -> bool:
    """Whether it is filmed, and may run out of the frame."""
    return block.role in {"scene", None} and _is_at_edge(block, *screen.file.size)


def flaw(answer: str, block: Block, screen: VideoText) -> str | None:
    """What keeps a block, or the whole words of it that are `answer`, from being asked for."""
    # Small filmed text is one of many, and is misread.
    is_lost = block.role == "scene" and block.line_height < _FILMED_SHARE * min(screen.file.size)
    # An address's capitals and small letters look alike, and no metric tells them apart.
    least = _SURE_OF_ADDRESS if forms.WEB_ADDRESS.fullmatch(answer) else SURE
    if block.confidence < least or block.line_height < _LEAST_HEIGHT or is_lost:
        return "too small or unclear"
    if letters(answer) == letters(block.text) and _is_several_things(block):
        return "several items, read as one"
    if block.role == "title" and _runs_on_below(block, screen):
        return "only a part of a longer text"
    if word_count(answer) > MOST_WORDS:
        return "too long for an answer"
    words = answer.casefold().split()
    is_row = re.fullmatch(r"(.)\1{2,}", answer)  # Of coins, or of windows.
    is_odd = is_row or _OPEN_ENDED.search(answer) or len(set(words)) < len(words)
    # Vowel signs are no letters to `re`. Only a further recogniser reads them.
    spelled = regex.sub(r"[\p{M}\u200c\u200d।]", "", answer) if block.lines[0].language else answer
    is_side = block.role == "scoreboard" and re.fullmatch("[A-Z]{2}", answer)
    if not (is_side or is_phrase(spelled)) or (block.role == "scene" and is_odd):
        return "not a whole phrase, name or number"
    if _is_at_edge(block, screen.video.width, screen.video.height):
        return "the frame's edge may cut it"
    if letters(answer) == letters(block.text) and (found := _against_other_readings(block, screen)):
        return found
    language = block.lines[0].language
    is_broken = (language or block.role == "scene") and has_broken_word(answer, language)
    return "a word is misread or partly hidden" if is_broken else None


def is_phrase(text: str) -> bool:
    """Whether it is words, numbers and codes with no stray marks, and more than an initial."""
    plain = letters(text)
    enough = len(plain) >= (2 if re.search(rf"[\d{UNSPACED}]", plain) else 3)
    balanced = text.count("(") == text.count(")") and text.count('"') % 2 == 0
    tokens = re.split(r"\s+|(?<=[，。！？：、])", text.strip())
    # Two watermarks on top of each other read as a jumble of scripts.
    jumbled = len(re.findall(rf"[{UNSPACED}](?=[a-z])|[a-z](?=[{UNSPACED}])", plain)) > 2
    return (
        enough
        and balanced
        and not jumbled
        and all(_TOKEN.fullmatch(token) for token in tokens if token)
    )


def is_variant(other: Span, ours: Span) -> bool:
    """Whether another reading is of the same text: a part of it, more of it, or a misreading."""
    theirs, own = folded(other.text), folded(ours.text)
    if theirs == own:
        return True
    if not theirs or letters(ours.text).isdigit() or letters(other.text).isdigit():
        return False
    values, own_values = set(numbers(other.text)), set(numbers(ours.text))
    short, long = sorted((theirs, own), key=len)
    # Where a text is cut, its last letter is often misread.
    is_part = short in long or (4 < len(short) < len(long) and short[:-1] in long)
    if is_part and (values <= own_values or own_values <= values):
        return True
    return _is_slip(other, ours) or is_misspelling(other.text, ours.text)


def _is_slip(other: Span, ours: Span) -> bool:
    """A reading with other digits is another value, unless it is nearly ours for one sample."""
    return (
        _life(other) <= 1 < _life(ours) and ratio(folded(other.text), folded(ours.text)) >= _ALIKE
    )


def shown(block: Block, screen: VideoText) -> Window:
    """From when a block's text is whole until it goes, across brief gaps in its reading."""
    if block.role not in {"scene", "watermark", "scoreboard"}:
        return block.start, block.end
    longest = max(block.lines, key=lambda line: len(line.text))
    whole = len(block.lines) == 1 and not letters(block.text).isdigit()
    showing = screen.showing(longest.text) if whole else []
    found = [line for line in showing if screen.block_of(line).role == block.role]
    stretches = appearances(sorted([block, *found], key=lambda span: span.start), _HIDDEN_SECONDS)
    return next(window for window in stretches if window[0] <= block.start < window[1])


def part_shown(part: str, block: Block, screen: VideoText) -> Window:
    """When a block, or a part of it, shows. A part may outlast it, as a date does by a clock."""
    if letters(part) == letters(block.text):
        return shown(block, screen)
    start, end = block.start, block.end
    same = [other for other in screen.blocks if part in other.text and other.role == block.role]
    for other in reversed(same):
        start = other.start if other.start < start <= other.end + 2 else start
    for other in same:
        end = other.end if other.start - 2 <= end < other.end else end
    return start, end


def _is_several_things(block: Block) -> bool:
    """On a page or a screen, lines that are no wrapped sentence are a list or a menu."""
    first, *rest = block.lines
    goes_on = len(rest) == 1 and (block.text.isupper() or not rest[0].text[:1].isupper())
    wraps = goes_on and word_count(first.text) >= _WRAPPING_WORDS
    return block.role in {"body", "interface"} and bool(rest) and not wraps


def _runs_on_below(block: Block, screen: VideoText) -> bool:
    """Whether a line nearly its size hangs from it. A long line's box is often too tall to join."""
    left, _top, right, bottom = block.box
    return any(
        line.box[1] < bottom < centre(line.box)[1]
        and left < centre(line.box)[0] < right
        and height(line.box) >= _AS_TALL * block.line_height
        and (line.start, line.end) == (block.start, block.end)
        for line in screen.at(block.time)
    )


def _is_at_edge(block: Block, across: int, down: int) -> bool:
    left, top, right, bottom = block.box
    if block.role in {"body", "interface"}:  # An editor's lines begin at the very edge.
        return across - right < block.line_height / 2
    # Text that was laid over the picture may touch its edge, but it is not cut.
    if block.role not in {"scene", None} and not block.moving:
        return min(left, across - right) < 1 and block.role != "subtitle"
    margin = block.line_height / 3
    return min(left, across - right) < margin or min(top, down - bottom) < 2


def _against_other_readings(block: Block, screen: VideoText) -> str | None:
    reach = _NEAR_SECONDS.get(block.role, _HIDDEN_SECONDS)
    start, end = max(block.start, block.time - reach), min(block.end, block.time + reach)
    ours, lives, readings = letters(block.text), Counter[str](), {}
    for other in screen.blocks_during([(start - reach, end + reach)]):
        if (other.role in OVERLAYS) == (block.role in OVERLAYS):
            lives[letters(other.text)] += math.ceil(_life(other))
            readings[letters(other.text)] = other
    own_life = max(lives.pop(ours, 0), _life(block))
    for theirs, life in lives.items():
        other = readings[theirs]
        if ours.isdigit() or partial_ratio(ours, theirs) < 70:
            continue
        if not (is_variant(other, block) or _is_slip(block, other)):
            continue
        if _is_within(ours, theirs):
            # A brand that repeats along a board, or a neighbour read with it once, adds nothing.
            by_words = f" {block.text.casefold()} " in f" {other.text.casefold()} "
            least = own_life / 4 if by_words else min(2, own_life / 2)
            if theirs.replace(ours, "") and life >= least and block.role not in _CELLS:
                return "only a part of a longer text"
        elif life >= own_life and not _is_within(theirs, ours):
            return "readings disagree"
    return None


def _is_within(part: str, whole: str) -> bool:
    """Whether one is the other with letters missing. The last that shows may be misread."""
    rest = iter(whole)
    return len(part) < len(whole) and all(letter in rest for letter in part[:-1] or part)


def _life(span: Span) -> float:
    return span.end - span.start
