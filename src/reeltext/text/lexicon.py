"""Whether a reading has a word that is misread, or partly hidden. OCR is often sure of those."""

from functools import cache, lru_cache

import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_LATIN = regex.compile(r"[\p{Latin}\d]+")
_OTHER_LATIN = ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "sv", "tr")
_COMMON_WORDS = 60_000
"""The most frequent words of a language, for which an unknown one may be a slip."""
_MIN_WORD_FREQUENCY = 1e-7
"""Under this frequency the lists hold cut words too, such as "universit"."""
_MAX_SHORT_LETTERS = 3
_MIN_SHORT_FREQUENCY, _MIN_ACRONYM_FREQUENCY = 1e-5, 1e-6
"""The frequency that a short word needs. Nearly any two or three letters are some rare word."""


@lru_cache(maxsize=4096)
def has_broken_word(text: str, language: str | None) -> bool:
    """Whether a word is one slip away from a common word, as "Harbovr" is.

    A name that is like no word passes, as do codes. `language` is that of a further recogniser.
    """
    from wordfreq import available_languages

    words = [word for word in _WORD.findall(text) if sum(map(str.isdigit, word)) <= len(word) / 5]
    if language:
        own = (
            word for word in words if len(word) > _MAX_SHORT_LETTERS and not _LATIN.fullmatch(word)
        )
        # The shorter lists lack too many of a word's endings.
        is_listed = language in available_languages("large")
        return is_listed and any(_is_slip(word.casefold(), language) for word in own)
    is_code = any(map(str.isdigit, text))
    latin = (
        w for w in words if _LATIN.fullmatch(w) and not (is_code and len(w) <= _MAX_SHORT_LETTERS)
    )
    return any(map(_is_broken, latin))


def english_share(text: str) -> float:
    """The share of a text's words that are common in English."""
    words, known = _WORD.findall(text.casefold()), _frequencies("en", "small")
    return sum(known.get(word, 0) >= _MIN_SHORT_FREQUENCY for word in words) / max(1, len(words))


def _is_broken(word: str) -> bool:
    plain = word.casefold()
    if len(word) <= _MAX_SHORT_LETTERS:
        least = _MIN_ACRONYM_FREQUENCY if word.isupper() else _MIN_SHORT_FREQUENCY
        lists = ("en", *_OTHER_LATIN) if word.islower() else ("en",)
        return all(_frequencies(code, "small").get(plain, 0) < least for code in lists)
    return _is_slip(plain, "en") and all(
        plain not in _frequencies(c, "small") for c in _OTHER_LATIN
    )


def _is_slip(word: str, language: str) -> bool:
    """Whether it is no word, but is one letter from a common word, or the start or end of one."""
    frequency, common = _frequencies(language, "large").get(word, 0), _common(language)
    if frequency:
        return frequency < _MIN_WORD_FREQUENCY and any(each.startswith(word) for each in common)
    near = extractOne(word, common, scorer=Levenshtein.distance, score_cutoff=1)
    return bool(near) or any(each.startswith(word) or each.endswith(word) for each in common)


def _frequencies(language: str, size: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, size)


@cache
def _common(language: str) -> list[str]:
    return list(_frequencies(language, "large"))[:_COMMON_WORDS]
