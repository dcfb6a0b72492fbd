"""How well the timeline finds the words of rendered videos, and their times."""

import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from reeltext.text.boxes import same_place
from reeltext.text.span import Span
from reeltext.video.render import Line, Recipe, Truth

_LEAST_SECONDS = 2.0
TEXT_SIZES = (16, 32)
# Off the whole second, so that true starts fall between samples.
_SCENE_SECONDS = 10.3


@dataclass
class WordCounts:
    """Counts of the true words, and of those found."""

    shown: int = 0
    """The words of lines that are whole on screen for two seconds or longer."""
    found: int = 0
    reported: int = 0
    right: int = 0
    start_errors: list[float] = field(default_factory=list)
    """One for each word found."""

    def add(self, spans: Sequence[Span], truth: Truth) -> None:
        """A word counts only in its own place and time, and once: a repeat lowers precision."""
        unfound = {line: words_of(line.text) for line in truth.lines}
        self.shown += sum(words.total() for line, words in unfound.items() if _lasts(line))
        for span in spans:
            words = words_of(span.text)
            self.reported += words.total()
            for line in truth.lines:
                if line.enters <= span.time < line.leaves and same_place(
                    span.box, truth.box_at(line, span.time)
                ):
                    common = words & unfound[line]
                    words -= common
                    unfound[line] -= common
                    self.right += common.total()
                    if _lasts(line):
                        self.found += common.total()
                        self.start_errors += [abs(span.start - line.start)] * common.total()

    def figures(self) -> dict[str, float | None]:
        """A share of nothing is None."""
        errors = self.start_errors
        return {
            "words": self.shown,
            "word_recall": self.found / self.shown if self.shown else None,
            "word_precision": self.right / self.reported if self.reported else None,
            "starts_within_1s": fmean(error <= 1 for error in errors) if errors else None,
            "start_error_mean": fmean(errors) if errors else None,
            "start_error_max": max(errors, default=None),
        }


def recipe_for(seed: int, text_size: int) -> Recipe:
    return Recipe(
        seconds=4 * _SCENE_SECONDS,
        scene_seconds=_SCENE_SECONDS,
        # Each size gets its own words.
        seed=seed * 100 + text_size,
        text_sizes=(text_size,),
        lines=8,
        moving_background=True,
    )


def _lasts(line: Line) -> bool:
    return round(line.end - line.start, 3) >= _LEAST_SECONDS


def words_of(text: str) -> Counter[str]:
    stripped = (word.strip(string.punctuation) for word in text.casefold().split())
    return Counter(filter(None, stripped))
