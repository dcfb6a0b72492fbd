"""When two readings are one text: the same, misread, or a part of it."""

import re
import unicodedata
from difflib import SequenceMatcher

import Levenshtein

_NUMBER = re.compile(r"(?:(?<![\w-])[-−+])?[$€£¥]?\d+(?:[.,:]\d+)*%?")
_ACCENTS = re.compile("[\u0300-\u036f]")
_LOOK_ALIKES = str.maketrans("oil|", "0111")
_MIN_SHARED_BEGINNING_LETTERS = 16
_MIN_MISSPELLED_LIKENESS, _MIN_PART_SHARE = 0.7, 0.92


def numbers(text: str) -> list[str]:
    """The numbers in a text, with their signs and separators, so 1.5, 15 and -15 all differ."""
    return _NUMBER.findall(text)


def letters(text: str) -> str:
    """The text without what OCR wavers on: case, accents, spaces and punctuation."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", bare)))


def folded(text: str) -> str:
    """A text's letters with look-alikes merged: O with 0, and l with I and 1."""
    return letters(text).translate(_LOOK_ALIKES)


def identity(text: str) -> tuple[str, ...]:
    """A key that is equal for readings which are surely the same text."""
    return letters(text), *numbers(text)


def looks_the_same(one: str, other: str) -> bool:
    """Whether two texts differ only as O does from 0, or l from 1."""
    return folded(one) == folded(other) and letters(one) != letters(other)


def is_misspelling(one: str, other: str) -> bool:
    """Whether the numbers agree, and the words that differ share most of their letters.

    "Techrgies" is one for "Technologies"; "Gate A" is not for "Gate B".
    """
    if numbers(one) != numbers(other):
        return False
    words, other_words = ([letters(word) for word in text.split()] for text in (one, other))
    return all(
        Levenshtein.ratio("".join(words[a:b]), "".join(other_words[c:d]))
        >= _MIN_MISSPELLED_LIKENESS
        for _edit, a, b, c, d in SequenceMatcher(None, words, other_words).get_opcodes()
    )


def is_part(part: str, whole: str, *, cut: bool = False) -> bool:
    """Whether `part` is `whole` half typed, half drawn or half hidden.

    Its first and last characters may be misread, being incomplete. Its numbers must be those of
    `whole`, unless the frame's edge has `cut` it.
    """
    short, long = letters(part), letters(whole)
    if len(short) >= len(long) or not (cut or _keeps_values(part, whole)):
        return False
    inner = short[1:-1] if len(short) > 5 else short[:-1] if len(short) > 2 else short
    blocks = SequenceMatcher(None, inner, long, autojunk=False).get_matching_blocks()
    return inner in long or sum(b.size for b in blocks if b.size >= 3) >= _MIN_PART_SHARE * len(
        inner
    )


def is_half_drawn(part: str, whole: str) -> bool:
    """Whether two lines share a long beginning, and differ in more than their numbers."""
    short, long = letters(part), letters(whole)
    begins_alike = short[:_MIN_SHARED_BEGINNING_LETTERS] == long[:_MIN_SHARED_BEGINNING_LETTERS]
    return begins_alike and len(short) < len(long) and _form(part) != _form(whole)


def _keeps_values(part: str, whole: str) -> bool:
    """Whether the numbers of `part` are those of `whole`, as far as they go.

    A last number may be half typed, but Score 1 is another value than Score 12.
    """
    values, complete = numbers(part), numbers(whole)
    if not values:
        return True
    if _form(part) == _form(whole):
        return False
    if part.rstrip(".,:|_").endswith(values[-1]):
        last = values.pop()
        if not any(value.startswith(last) for value in complete):
            return False
    return set(values) <= set(complete)


def _form(text: str) -> str:
    return re.sub(r"[\s.,:]", "", _NUMBER.sub("#", text)).casefold()
