"""Tells clean words from OCR noise."""

import re

_WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*"
_NUMBER = r"[$€£¥#]?\d+(?:[.,:/-]\d+)*(?:%|[^\W\d_]{1,3})?"
_CODE = r"[A-Z]{1,4}-?\d+[A-Z]?"
_TOKEN = re.compile(rf"[(\"“]?({_WORD}|{_NUMBER}|{_CODE})[)\"”]?[.,:;!?。，]?")
_JOINERS = {"-", "–", "—", "&", "/", "+", "x", "×"}
_BULLET = re.compile(r"^(?:[•·●▪■◦*>]+\s*|[#–-]+\s+|#+(?=[^\W\d]))")


def digits(text: str) -> str:
    """The text's digits alone."""
    return re.sub(r"\D+", "", text)


def without_bullet(text: str) -> str:
    """The text without the mark that begins an item of a list."""
    return _BULLET.sub("", text.strip())


def bare(token: str) -> str | None:
    """A word, number or code without its punctuation; None for anything else."""
    match = _TOKEN.fullmatch(token)
    return match[1] if match else None


def is_clean(text: str) -> bool:
    """Whether this is whole words and numbers, as a person would quote them."""
    tokens = text.split()
    return (
        bool(tokens and bare(tokens[0]) and bare(tokens[-1]))
        and all(token in _JOINERS or _is_sound(bare(token)) for token in tokens)
        and text.count("(") == text.count(")")
        and '"' not in text
    )


def _is_sound(word: str | None) -> bool:
    # A stray letter is most often an icon, or the rest of a word that the line's end cut.
    if word and len(word) == 1 and word.isalpha():
        return word in "aAI"
    return bool(word)
