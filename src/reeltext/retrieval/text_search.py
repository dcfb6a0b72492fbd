"""Ranks a video's spans against a question, in spite of OCR errors."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from reeltext.retrieval.query import Query, words_of
from reeltext.text.likeness import folded
from reeltext.text.span import WHOLE, Span, Window

Scores = NDArray[np.float64]
Embed = Callable[[Sequence[str]], NDArray[np.float32]]
"""A function that gives a vector of unit length for each text."""

_MIN_LIKENESS_PERCENT = 75
_MIN_FUZZY_LETTERS = 4
_RUN_TOGETHER_SCORE = 0.8
"""The score of a word found inside a longer one, as when OCR drops a space."""
_UNQUOTED_WEIGHT = 0.3
"""The weight of an unquoted word, in a question that also has a quotation."""
_NEARBY_WORD_WEIGHT, _NEARBY_QUOTE_WEIGHT = 0.6, 0.9
"""The weights of a match in another line of the same frame."""
_MIN_LITERAL_SCORE = 0.8
"""If no line's words match this well, lines are also matched by their meaning."""


def instant(time: float) -> Window:
    """The window of one frame."""
    return time, math.nextafter(time, math.inf)


@dataclass(frozen=True)
class Match:
    """A span, and how well it fits a query."""

    span: Span
    score: float
    """From 0 to 1. It is 1 if the line holds all that the question names."""


class TextIndex:
    """A fuzzy search index of one video's spans.

    Nothing outside a window has any effect on a ranking within it.
    """

    def __init__(self, spans: Sequence[Span], embed: Embed | None = None) -> None:
        self.spans = sorted(spans, key=lambda span: (span.start, span.box[1], span.box[0]))
        self._embed = embed
        self._starts = np.array([span.start for span in self.spans])
        self._ends = np.array([span.end for span in self.spans])
        self._times = np.array([span.time for span in self.spans])
        self._lines = [folded(span.text) for span in self.spans]

    def during(self, window: Window) -> list[Span]:
        return [self.spans[place] for place in self._places(window)]

    def at(self, time: float) -> list[Span]:
        return self.during(instant(time))

    def rank(self, query: Query, window: Window = WHOLE) -> Iterator[Match]:
        """The spans in the window that match at all: the best first, and of equals the earliest."""
        places = self._places(window)
        if not places.size or not query.words:
            return
        own, score = self._by_words(query, places, window)
        for quote in query.quotes:
            found = self._by_quote(quote, places)
            share = 1 / len(query.quotes)
            own += share * found
            score += share * np.maximum(
                found, _NEARBY_QUOTE_WEIGHT * self._nearby(found, places, window)
            )
        if query.quotes:
            own, score = own / 2, score / 2
        if self._embed and score.max() < _MIN_LITERAL_SCORE:
            meaning = self._meanings[places] @ self._embed([query.gist])[0]
            own, score = np.maximum(own, meaning), np.maximum(score, meaning)
        for i in np.argsort(-score.round(6), kind="stable"):
            if own[i] > 0:
                yield Match(self.spans[places[i]], float(score[i]))

    def _places(self, window: Window) -> NDArray[np.intp]:
        """The indices of the spans that show at some time in the window."""
        return np.flatnonzero((self._starts < window[1]) & (self._ends > window[0]))

    def _by_words(
        self, query: Query, places: NDArray[np.intp], window: Window
    ) -> tuple[Scores, Scores]:
        """The share of the query's words in each line, and in its frame. Rare words weigh more."""
        own, score, total = np.zeros(places.size), np.zeros(places.size), 0.0
        for word in query.words:
            found = self._by_word(word)[places]
            weight = math.log(2 + places.size / (1 + found.sum()))
            weight *= _UNQUOTED_WEIGHT if query.quotes and word not in query.quoted_words else 1
            own += weight * found
            score += weight * np.maximum(
                found, _NEARBY_WORD_WEIGHT * self._nearby(found, places, window)
            )
            total += weight
        return own / total, score / total

    def _by_word(self, word: str) -> Scores:
        """For each span, how nearly it holds the word, from 0 to 1."""
        key = folded(word)
        likes = {key: 1.0} if key in self._spans_by_word else {}
        # 417 is not nearly 471, and short words are nearly everything.
        if len(key) >= _MIN_FUZZY_LETTERS and not re.fullmatch(r"\d+", word):
            likes = {other: _RUN_TOGETHER_SCORE for other in self._spans_by_word if key in other}
            for other, likeness, _place in process.extract(
                key,
                self._vocabulary,
                scorer=fuzz.ratio,
                score_cutoff=_MIN_LIKENESS_PERCENT,
                limit=None,
            ):
                likes[other] = max(likes.get(other, 0), (likeness / 100) ** 2)
        found = np.zeros(len(self.spans))
        for other in sorted(likes, key=likes.__getitem__):
            found[self._spans_by_word[other]] = likes[other]
        return found

    def _by_quote(self, quote: str, places: NDArray[np.intp]) -> Scores:
        """How nearly each line holds the quotation's letters in order, whatever its spaces."""
        key, lines = folded(quote), [self._lines[place] for place in places]
        likeness = process.cdist([key], lines, scorer=fuzz.partial_ratio, dtype=np.float64)[0] / 100
        # The scorer also rewards a short line for being inside the quotation.
        held: Scores = likeness * np.minimum(1, np.array([*map(len, lines)]) / len(key))
        return np.where(likeness * 100 >= _MIN_LIKENESS_PERCENT, held**2, 0)

    def _nearby(self, found: Scores, places: NDArray[np.intp], window: Window) -> Scores:
        """For each span, the best of `found` among those on screen with it."""
        moments = np.clip(self._times[places], window[0], math.nextafter(window[1], 0))
        distinct, back = np.unique(moments, return_inverse=True)
        best, matched = np.zeros(distinct.size), np.flatnonzero(found)
        firsts = np.searchsorted(distinct, self._starts[places[matched]])
        stops = np.searchsorted(distinct, self._ends[places[matched]])
        for i in np.argsort(found[matched]):
            best[firsts[i] : stops[i]] = found[matched[i]]
        return best[back]

    @cached_property
    def _spans_by_word(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for place, span in enumerate(self.spans):
            for word in words_of(span.text):
                holders[folded(word)].append(place)
        return dict(holders)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(self._spans_by_word)

    @cached_property
    def _meanings(self) -> NDArray[np.float32]:
        assert self._embed is not None
        return self._embed([span.text for span in self.spans])
