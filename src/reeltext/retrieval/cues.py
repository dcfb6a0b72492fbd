"""Reads a question's cues: what it says of its text's role, form, colour, place and order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import regex

from reeltext.retrieval.colours import COLOURS
from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import Embed
from reeltext.text import forms
from reeltext.text.blocks import is_unspaced
from reeltext.text.span import TextRole

Pattern = Any
"""A compiled pattern of `re` or of `regex`, which share no type."""

_ROLES: dict[TextRole, str] = {
    "subtitle": "subtitle, subtitles, caption, captions, lyric, lyrics",
    "title": "title, headline, heading, lower third",
    "ticker": "ticker, crawl, scrolling",
    "scoreboard": "score, scoreboard, points",
    "clock": "clock, timestamp, timer",
    "watermark": "watermark, logo, channel",
    "interface": "button, menu, tab, toolbar, status bar",
    "scene": """sign, signs, signboard, board, billboard, banner, poster, plate, registration,
        painted, printed, shirt, jersey, wall, cover, brand, sponsor, advertised""",
}
"""The phrases by which a question names each role, between commas."""
_FORMS: dict[str, Pattern] = {
    "website, address, url, link, site": forms.WEB_ADDRESS,
    "email": forms.EMAIL_ADDRESS,
    "hashtag": regex.compile(r"#[^\W\d]\w+"),
    "handle, username": forms.HANDLE,
    "price, cost, costs": forms.PRICE,
    "date, what day, which day": forms.DATE,
    "year": regex.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)"),
    "clock, what time, timer": forms.TIME,
    "quarter, period": forms.PERIOD,
    "percent, percentage": regex.compile(r"\d ?%"),
    "plate, registration, licence, license": regex.compile(
        r"^(?=(?:.*\d){2})[\p{Lu}\p{Han}\d][\p{Lu}\d ·.-]{3,13}$"
    ),
}
"""Phrases of a question, and the pattern that its answer then has."""
_NUMBERS = "number, how many, how much, digit, digits, score, points, count"
_NAMES = "who, whom, whose, name, brand, sponsor, team, player, company, city"
_SCRIPTS: dict[str, Pattern] = {
    "english, latin": regex.compile(r"\p{Latin}{3,}"),
    "chinese, kanji, japanese": regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]+"),
    "korean": regex.compile(r"\p{Hangul}+"),
    "arabic": regex.compile(r"\p{Arabic}+"),
    "russian, ukrainian, cyrillic": regex.compile(r"\p{Cyrillic}+"),
    "hindi": regex.compile(r"\p{Devanagari}+"),
}
_CHARACTERS: dict[str, Pattern] = {
    _NUMBERS: regex.compile(r"(?<![\d:])\d+(?![\d:])"),
    f"{_NAMES}, word, words, letters, slogan, title, headline": regex.compile(
        r"\p{L}{3,}|[\p{Han}\p{Hangul}]+"
    ),
    **_SCRIPTS,
}
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_COUNTS = ("single", "two", "three", "four", "five", "six", "seven", "eight")
_MARKS = {
    "first": "first, beginning, begins, start, starts, opening, initial",
    "last": "last, final, end, ending, closing",
    "top": "top, upper",
    "bottom": "bottom, lower",
    "left": "left",
    "right": "on the right, at the right, top right, bottom right",
    "corner": "corner",
    "large": "big, large, biggest, largest, main",
    "small": "small, tiny",
}
_ENGLISH = ("what", "which", "who", "whom", "whose", "when", "where", "how", "the")
"""A question with any of these words is taken to be in English."""
_MIN_TRANSLATION_COSINE = 0.8
_NEGATIVE_WORDS = "the a is of on in what which this that it and written text video screen say"
"""Negative classes for translation, so that a word which is no cue has something to match."""
_AMBIGUOUS = {"logo"}
"""Cues that are never translated into. "logo" is a common small word in Portuguese."""
_MAX_WORD_CHARACTERS = 4
"""The longest run that is tried as a word, in a script with no spaces."""


def _phrases(lists: Iterable[str]) -> set[str]:
    return {phrase.strip() for listed in lists for phrase in listed.split(",")}


_KNOWN = sorted(
    _phrases([*_ROLES.values(), *_FORMS, *_CHARACTERS, *_MARKS.values(), *COLOURS, *_ORDINALS])
)
_ORDER = _phrases([_MARKS["first"], _MARKS["last"]])
_LENGTH = regex.compile(rf" ({'|'.join(_COUNTS)}) (word|digit)s? ")
_TIME_IN_VIDEO = regex.compile(
    r"\b(?:at|around) (?:about )?(?P<seconds>\d{1,5}(?:\.\d+)?) ?(?:s|secs?|seconds?)\b"
    r"|\b(?P<minutes>\d{1,3}):(?P<seconds>[0-5]\d) (?:in|into|of) the (?:video|clip)",
    regex.IGNORECASE,
)
"""A time in the video, as in "at 12 seconds" or "1:30 into the clip".

A bare "at 9:51" is more often a clock on screen, which is sought as text.
"""
_SETTING = regex.compile(
    r"^Find this scene:.*\.\s|(?<=\w),? (?:when|while|as the) .*", regex.DOTALL
)
"""The clauses that tell the moment, and say nothing of the answer."""


def asking_part(question: str) -> str:
    """The question without the clause that says which moment is meant.

    In "What is the score when the clock shows 9:51?", the clock is not what is asked for.
    """
    return str(_SETTING.sub("", question))


@dataclass(frozen=True)
class Cues:
    """The traits that a question asks of its answer, as the English phrases that name them."""

    said: frozenset[str]
    words: int | None = None
    """The number of words in the answer, where the question says so."""
    digits: int | None = None
    second: float | None = None
    """The time in the video that the question gives, as in "at 12 seconds"."""

    @classmethod
    def of(cls, question: str, embed: Embed | None = None) -> Self:
        """The cues of a question. One that is not in English needs a multilingual `embed`."""
        query, whole = Query.of_question(asking_part(question)), Query.of_question(question)
        words = f" {' '.join(query.unquoted)} "
        said = {phrase for phrase in _KNOWN if f" {phrase} " in words}
        said |= _ORDER.intersection(whole.unquoted)
        if embed and query.unquoted and not whole.says(*_ENGLISH):
            said |= _translated(query.unquoted, embed)
        lengths = {unit: _COUNTS.index(count) + 1 for count, unit in _LENGTH.findall(words)}
        given = _TIME_IN_VIDEO.search(question)
        second = 60 * int(given["minutes"] or 0) + float(given["seconds"]) if given else None
        return cls(frozenset(said), lengths.get("word"), lengths.get("digit"), second)

    @cached_property
    def roles(self) -> set[TextRole]:
        return {role for role, listed in _ROLES.items() if self._says(listed)}

    @cached_property
    def forms(self) -> list[Pattern]:
        """The patterns that the answer should have and that few texts do, such as a date's."""
        return [form for listed, form in _FORMS.items() if self._says(listed)]

    @cached_property
    def characters(self) -> list[Pattern]:
        """Patterns for the answer's sort of characters: digits, letters or a script."""
        return [kind for listed, kind in _CHARACTERS.items() if self._says(listed)]

    @cached_property
    def scripts(self) -> list[Pattern]:
        return [script for listed, script in _SCRIPTS.items() if self._says(listed)]

    @property
    def describes(self) -> bool:
        """Whether the question describes what its text is written on, as in "the blue sign"."""
        return bool(self.colours) or "scene" in self.roles

    @property
    def wants_a_name(self) -> bool:
        return self._says(_NAMES) and not self.wants_a_number

    @property
    def wants_a_number(self) -> bool:
        return self._says(_NUMBERS) and self.said.isdisjoint({"who", "whose"})

    @cached_property
    def turn(self) -> int | None:
        """The answer's place in an order, if the question gives one: 3 for "the third"."""
        return next((turn for turn, word in enumerate(_ORDINALS, 2) if word in self.said), None)

    @cached_property
    def marks(self) -> set[str]:
        """The cues of order, position and size that were said, as keys of `_MARKS`."""
        return {mark for mark, listed in _MARKS.items() if self._says(listed)}

    @cached_property
    def colours(self) -> list[int]:
        """The colours that were said, as indices into `COLOURS`."""
        return [place for place, colour in enumerate(COLOURS) if colour in self.said]

    def _says(self, listed: str) -> bool:
        return not self.said.isdisjoint(_phrases([listed]))


def _translated(words: tuple[str, ...], embed: Embed) -> set[str]:
    """The English cue phrases that words of a question in another language stand for."""
    runs = (
        "".join(words[first : first + length])
        for length in range(2, _MAX_WORD_CHARACTERS + 1)
        for first in range(len(words) - length + 1)
        if all(map(is_unspaced, words[first : first + length]))
    )
    pieces = sorted({*(word for word in words if len(word) > 1), *runs}) or list(words)
    targets = sorted({*_KNOWN, *_NEGATIVE_WORDS.split()} - _AMBIGUOUS)
    likeness = embed(pieces) @ embed(targets).T
    nearest = {targets[row.argmax()] for row in likeness if row.max() >= _MIN_TRANSLATION_COSINE}
    return nearest.intersection(_KNOWN)
