"""The candidates for a question's evidence: each moment of a video, and each text on show then."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reeltext.retrieval.text_search import Scores
from reeltext.text.span import Span, Window

NO_TEXT = -1
_MIN_GAP_SECONDS = 3.0
"""Moments nearer than this are taken to show the same thing."""


def first_apart(ranked: Iterable[float], count: int) -> list[float]:
    """The first `count` of some times, passing over each that is close to an earlier one."""
    kept: list[float] = []
    for time in ranked:
        if len(kept) == count:
            break
        if all(abs(time - other) >= _MIN_GAP_SECONDS for other in kept):
            kept.append(time)
    return kept


@dataclass(frozen=True)
class Candidates:
    """A table of candidates, as columns of equal length.

    A row is a moment with one of the texts that it shows, or with no text.
    """

    times: NDArray[np.float64]
    texts: NDArray[np.intp]
    """The index of the row's text, or `NO_TEXT`."""
    moments: NDArray[np.intp]
    """The index of the row's moment, which is equal for equal times."""

    @classmethod
    def of(cls, texts: Sequence[Span], times: Sequence[float], window: Window) -> Self:
        """The candidates within a window, at `times` and at each text's clearest frame."""
        start, end = window
        clearest = (t.time if start <= t.time < end else max(t.start, start) for t in texts)
        moments = np.unique([start, *(time for time in times if start <= time < end), *clearest])
        lives = [np.arange(*np.searchsorted(moments, [text.start, text.end])) for text in texts]
        numbers = np.concatenate([np.arange(len(moments)), *lives])
        places = np.repeat(np.arange(NO_TEXT, len(texts)), [len(moments), *map(len, lives)])
        return cls(moments[numbers], places, numbers)

    def by_text(self, values: ArrayLike) -> Scores:
        """For each row, the value of its text; 0 for a row with none."""
        return np.append(np.asarray(values, dtype=float), 0.0)[self.texts]

    def best_of_text(self, values: Scores) -> Scores:
        """For each row, the highest of the rows' `values` among those of its text."""
        best = np.full(self.texts.max() + 2, -np.inf)
        np.maximum.at(best, self.texts, values)
        return best[self.texts]

    def by_moment(self, values: ArrayLike) -> Scores:
        """For each row, the highest value, if above 0, among the texts of its moment."""
        best = np.zeros(self.moments.max() + 1)
        np.maximum.at(best, self.moments, self.by_text(values))
        return best[self.moments]
