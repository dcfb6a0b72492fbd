"""Unicode normalisation in linear time, and words in any script."""

import re
import unicodedata
from typing import Literal

import regex

_PIECE = re.compile(r".{1,500}(?=\s|\Z)|.{1,500}", re.DOTALL)
_HYPHENS = str.maketrans("\u2010\u2212", "--", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Tibetan}\p{Yi}\p{Line_Break=SA}"
"""The scripts that put no spaces between words, for a character class of `regex`."""
_RAISED_AFTER_A_DIGIT = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻])")
_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[^ {UNSPACED}]+")


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """The text in a Unicode normal form.

    Python's time grows with the square of a run of accents, so a long text goes in pieces. They
    end before a space where there is one, and such a cut changes nothing.
    """
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _PIECE.findall(text))


def comparable(text: str) -> str:
    """The text under NFKC, with one kind of hyphen, and without characters that never show.

    NFKC alone would make `10²` equal to `102`, so a power is written `10^2`.
    """
    if text.isascii():
        return text
    return normalised("NFKC", _RAISED_AFTER_A_DIGIT.sub("^", text)).translate(_HYPHENS)


def words_of(text: str) -> list[str]:
    """A text's words. In a script with no spaces, such as Chinese, each character is one."""
    return text.split() if text.isascii() else _WORD.findall(" ".join(text.split()))
