"""The languages whose letters the bundled recogniser lacks, and what reads each."""

from collections.abc import Iterable
from dataclasses import dataclass

import regex
from rapidfuzz.distance import LCSseq

from reeltext.text.likeness import letters


@dataclass(frozen=True)
class Script:
    """A set of letters, and how the bundled recogniser misreads them."""

    letters: str
    """A pattern for one of them."""
    mistaken_for: str | None = None
    """A pattern for a whole line that it may make of them, and be sure of."""
    betrayed_by: str | None = None
    """A pattern for letters that it does have, in a word that it cannot then be trusted with."""
    least_share: float = 0.3
    """Of a line's letters, for the line to be in this script."""
    look_alikes: tuple[str, str] = ("", "")
    """Letters of its own, and the Latin ones that they are taken for."""

    def fits(self, text: str) -> bool:
        own = len(regex.findall(self.letters, text))
        return own > 0 and own >= self.least_share * sum(map(str.isalpha, text))

    def may_be_behind(self, text: str) -> bool:
        """Whether a sure reading by the bundled recogniser may yet be of this script."""
        looks_so = self.mistaken_for and regex.fullmatch(self.mistaken_for, text)
        return bool(looks_so) and any(map(str.isalpha, text))

    def explains(self, misreading: str, text: str) -> bool:
        """Whether `text` comes out as `misreading`, once its other letters are skipped."""
        latin = str.maketrans(*self.look_alikes)
        seen, made = (letters(each).translate(latin) for each in (misreading, text))
        return LCSseq.similarity(seen, made) >= 0.8 * len(seen)

    def is_betrayed_by(self, text: str) -> bool:
        return bool(self.betrayed_by and regex.search(self.betrayed_by, text))


@dataclass(frozen=True)
class Language:
    """A language, with the names that the recognisers have for it."""

    code: str
    name: str
    script: Script
    tesseract: str
    rapidocr: str | None = None


def _script(name: str) -> Script:
    return Script(rf"\p{{{name}}}")


_CYRILLIC = Script(
    r"\p{Cyrillic}",
    mistaken_for=r"[^DFGLQSVZdfglqsvz\p{Han}]+",
    look_alikes=("авсенкмортхупгиьбзі", "abcehkmoptxynrub63i"),
)
_GREEK = Script(
    r"\p{Greek}",
    mistaken_for=r"[^CDFGJLQRSUVWa-z\p{Han}]+|.*\p{Greek}.*",
    betrayed_by="[α-ω]{3}",
    look_alikes=("αβεζηικμνορτυχ", "abezhikmnoptyx"),
)
_VIETNAMESE = Script("[\u1ea0-\u1ef9ơưƠƯ]", r"\P{Han}+", "[ơưƠƯồẠ]", least_share=0)
_ARABIC, _DEVANAGARI = _script("Arabic"), _script("Devanagari")

LANGUAGES = {
    language.code: language
    for language in (
        Language("ru", "Russian", _CYRILLIC, "rus", "eslav"),
        Language("uk", "Ukrainian", _CYRILLIC, "ukr", "eslav"),
        Language("be", "Belarusian", _CYRILLIC, "bel", "eslav"),
        Language("bg", "Bulgarian", _CYRILLIC, "bul", "cyrillic"),
        Language("sr", "Serbian", _CYRILLIC, "srp", "cyrillic"),
        Language("kk", "Kazakh", _CYRILLIC, "kaz", "cyrillic"),
        Language("ko", "Korean", _script("Hangul"), "kor", "korean"),
        Language("ar", "Arabic", _ARABIC, "ara", "arabic"),
        Language("fa", "Persian", _ARABIC, "fas", "arabic"),
        Language("ur", "Urdu", _ARABIC, "urd", "arabic"),
        Language("hi", "Hindi", _DEVANAGARI, "hin", "devanagari"),
        Language("mr", "Marathi", _DEVANAGARI, "mar", "devanagari"),
        Language("ne", "Nepali", _DEVANAGARI, "nep", "devanagari"),
        Language("el", "Greek", _GREEK, "ell", "el"),
        Language("th", "Thai", _script("Thai"), "tha", "th"),
        Language("ta", "Tamil", _script("Tamil"), "tam", "ta"),
        Language("te", "Telugu", _script("Telugu"), "tel", "te"),
        Language("vi", "Vietnamese", _VIETNAMESE, "vie"),
        Language("he", "Hebrew", _script("Hebrew"), "heb"),
        Language("bn", "Bengali", _script("Bengali"), "ben"),
        Language("gu", "Gujarati", _script("Gujarati"), "guj"),
        Language("kn", "Kannada", _script("Kannada"), "kan"),
        Language("ml", "Malayalam", _script("Malayalam"), "mal"),
        Language("pa", "Punjabi", _script("Gurmukhi"), "pan"),
        Language("hy", "Armenian", _script("Armenian"), "hye"),
        Language("ka", "Georgian", _script("Georgian"), "kat"),
    )
}


def language_of(code: str) -> Language | None:
    """The language of a code such as `ru`, `RU` or `ru-RU`; None if it is not listed here."""
    return LANGUAGES.get(regex.split("[-_]", code.strip().lower())[0])


def named(codes: Iterable[str]) -> list[Language]:
    """The languages of these codes, as far as they are listed here."""
    return [language for language in map(language_of, codes) if language]
