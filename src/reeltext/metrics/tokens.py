"""Splits a reply into words, values and symbols, each with its clause and its punctuation."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from reeltext.metrics.unicode import UNSPACED, comparable
from reeltext.metrics.values import Value, value_at
from reeltext.metrics.vocabulary import ABBREVIATIONS, CONTRASTS
from reeltext.metrics.wrappers import plain_maths


@dataclass(frozen=True)
class Token:
    """A word, a value such as `$4.50`, or a symbol such as `+`."""

    written: str
    text: str
    """In lowercase, without the spaces and punctuation that do not change its meaning."""
    value: Value | None
    gap: str
    """The spaces and punctuation before it. "And" counts as punctuation, and is written `&`."""
    clause: int
    quote: int | None
    """Which quotation or bold passage it lies in."""
    opens_sentence: bool


_WORD = regex.compile(
    rf"[{UNSPACED}]\p{{M}}*"
    r"|\p{Hangul}+?(?=(?:입니다|이에요|예요|이다|이라고|라고)\b)"  # Korean joins "is" to its noun.
    rf"|(?:[[\p{{L}}\p{{M}}]--[{UNSPACED}]]|(?<=\p{{L}})'(?=\p{{L}}))+"
    r"|\d+(?:\.\d+)*|(?<=\p{L})#|[\p{Sm}\p{Sc}\p{So}^%--[|~®©™]]|(?<=\d ?)\*(?= ?\d)",
    regex.V1,
)
_QUOTED = regex.compile(
    r"\"[^\"]*\"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|`[^`]+`|\*\*[^*]+\*\*"
    r"|(?<!\w)'.{1,300}?'(?!\w)"
)
_SENTENCE_END = regex.compile(r"[.!?]\W*\s|[。\n]")
_CLAUSE_END = regex.compile(r"[,;、،()&|—]|\s[-–]\s")
_NOT_ANOTHER = regex.compile(r"(?<=\b[\p{Lu}\d]\w* )not [\p{Lu}\d]")  # "Oslo not Rome"
_NOISE = regex.compile(
    r"(?im)\bhttps?://(?:www\.)?|\bwww\.|[™®©\ufe0f]|^ *(?:\d\d?[.)]|[-*•]) +(?=\S)"
)
_NOT_A_NUMBER = regex.compile(
    r"(?i)(?<=\b(?:the|no|this|that|which|any|each|only) )one\b|one (?:of|that|can|is)\b"
    r"|0\d\d|0\d\.\d+\.\d"  # A code such as 007.
    r"|(?<=\b(?:version|python|section|chapter|figure|table) )\d+\.\d*[1-9]0\b"  # 3.10 is not 3.1.
)


@lru_cache(maxsize=4096)
def tokens_of(text: str) -> tuple[Token, ...]:
    """The tokens of a text, in order."""
    text = _prepared(text)
    quotes = {
        place: number
        for number, match in enumerate(_QUOTED.finditer(text))
        for place in range(*match.span())
    }
    tokens: list[Token] = []
    gap, clause, position = "", 0, 0
    for start, end, value in _pieces(text):
        written, gap, position = text[start:end], gap + text[position:start], end
        word = written.casefold()
        between_numbers = tokens and tokens[-1].value and text[end : end + 2].strip().isdigit()
        if word == "and" and tokens and text[end:].strip():
            gap += "&"
        elif word == "to" and between_numbers:
            gap += "-"
        else:
            opens = not tokens or bool(_SENTENCE_END.search(gap))
            contrasts = word in CONTRASTS or _NOT_ANOTHER.match(text, start)
            clause += bool(opens or contrasts or _CLAUSE_END.search(gap))
            tokens.append(
                Token(written, _plain(word), value, gap, clause, quotes.get(start), opens)
            )
            gap = ""
    return tuple(tokens)


def without_accents(text: str) -> str:
    """The text without accents on Latin letters. In other scripts, a mark is often a vowel."""
    if text.isascii():
        return text
    return str(regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", text)))


def _prepared(text: str) -> str:
    text = regex.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", plain_maths(text))
    # NFKC would make a Chinese comma look like a decimal one.
    text = comparable(text.replace("，", ", ")).translate(str.maketrans("‘’⁄", "''/"))
    text = regex.sub(r"(?![0-9])\d", lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    return str(regex.sub(r"[^\S\n]+", " ", _NOISE.sub("", text)))


def _pieces(text: str) -> Iterator[tuple[int, int, Value | None]]:
    """Where each token starts and ends, and its value if it has one."""
    position, last_value_end = 0, -2
    while position < len(text):
        before = text[position - 1 : position]
        # The dash in "B-12" or "2 -1" is no minus, and the point in "No.5" is no decimal one.
        is_punctuation = text[position] in "-." and (
            (before.isascii() and before.isalnum())
            or before == "."
            or position <= last_value_end + 1
        )
        may_be_value = not (is_punctuation or _NOT_A_NUMBER.match(text, position))
        if may_be_value and (found := value_at(text, position)):
            yield position, found[1], found[0]
            position = last_value_end = found[1]
        elif word := _WORD.match(text, position):
            yield position, word.end(), None
            position = word.end()
        else:
            position += 1


def _plain(word: str) -> str:
    word = regex.sub(r"(?<=\d):(?=\d)", "-", word)  # The score 21:19 is 21-19.
    return ABBREVIATIONS.get(word) or regex.sub(r"[ ']", "", word)
