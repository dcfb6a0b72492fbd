"""What a question says of its text other than the words: role, form, colour, place and order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import regex

from reeltext.retrieval.colours import COLOURS
from reeltext.text import forms
from reeltext.text.blocks import is_unspaced
from reeltext.text.query import Query
from reeltext.text.search import Embed
from reeltext.text.span import TextRole

Pattern = Any
"""Of `re` or of `regex`, which share no type."""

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
_CHARACTERS: dict[str, Pattern] = {
    "number, how many, how much, digit, digits, score, points": regex.compile(
        r"(?<![\d:])\d+(?![\d:])"
    ),
    """who, whom, name, brand, sponsor, word, letters, slogan, team, player, company, city, title,
        headline""": regex.compile(r"\p{L}{3,}|[\p{Han}\p{Hangul}]+"),
    "english, latin": regex.compile(r"\p{Latin}{3,}"),
    "chinese, kanji, japanese": regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]+"),
    "korean": regex.compile(r"\p{Hangul}+"),
    "arabic": regex.compile(r"\p{Arabic}+"),
    "russian, ukrainian, cyrillic": regex.compile(r"\p{Cyrillic}+"),
    "hindi": regex.compile(r"\p{Devanagari}+"),
}
_MARKS = {
    "first": "first, beginning, start, opening, initial",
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
_TRANSLATES = 0.8
_DECOYS = "the a is of on in what which this that it and written text video screen say"
"""They draw off a question's other words, which are all nearest to something."""
_AMBIGUOUS = {"logo"}
"""It is a common word in Portuguese, so every language's small words lie near it."""
_LONGEST_WORD = 4
"""In characters, where a script has no spaces."""


def _phrases(lists: Iterable[str]) -> set[str]:
    return {phrase.strip() for listed in lists for phrase in listed.split(",")}


_KNOWN = sorted(_phrases([*_ROLES.values(), *_FORMS, *_CHARACTERS, *_MARKS.values(), *COLOURS]))


@dataclass(frozen=True)
class Cues:
    """The traits that a question asks of its answer, as the English phrases that name them."""

    said: frozenset[str]

    @classmethod
    def of(cls, query: Query, embed: Embed | None = None) -> Self:
        """A question in another language than English needs a multilingual `embed`."""
        words = f" {' '.join(query.unquoted)} "
        said = {phrase for phrase in _KNOWN if f" {phrase} " in words}
        if embed and query.unquoted and not query.says(*_ENGLISH):
            said |= _translated(query.unquoted, embed)
        return cls(frozenset(said))

    @cached_property
    def roles(self) -> set[TextRole]:
        return {role for role, listed in _ROLES.items() if self._says(listed)}

    @cached_property
    def forms(self) -> list[Pattern]:
        """Spellings that few texts have, such as a date's."""
        return [form for listed, form in _FORMS.items() if self._says(listed)]

    @cached_property
    def characters(self) -> list[Pattern]:
        """Digits, letters or a script, which many texts have."""
        return [kind for listed, kind in _CHARACTERS.items() if self._says(listed)]

    @cached_property
    def marks(self) -> set[str]:
        """Of order, place and size: the keys of `_MARKS`."""
        return {mark for mark, listed in _MARKS.items() if self._says(listed)}

    @cached_property
    def colours(self) -> list[int]:
        """Places in `COLOURS`."""
        return [place for place, colour in enumerate(COLOURS) if colour in self.said]

    def _says(self, listed: str) -> bool:
        return not self.said.isdisjoint(_phrases([listed]))


def _translated(words: tuple[str, ...], embed: Embed) -> set[str]:
    """The phrases that are the nearest in meaning to a word of the question, and near enough."""
    runs = (
        "".join(words[first : first + length])
        for length in range(2, _LONGEST_WORD + 1)
        for first in range(len(words) - length + 1)
        if all(map(is_unspaced, words[first : first + length]))
    )
    pieces = sorted({*(word for word in words if len(word) > 1), *runs}) or list(words)
    targets = sorted({*_KNOWN, *_DECOYS.split()} - _AMBIGUOUS)
    likeness = embed(pieces) @ embed(targets).T
    nearest = {targets[row.argmax()] for row in likeness if row.max() >= _TRANSLATES}
    return nearest.intersection(_KNOWN)
