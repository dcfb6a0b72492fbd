"""How well the timeline finds the words of rendered videos, and their times."""

import string
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from reeltext.progress import say
from reeltext.text.boxes import same_place
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Span
from reeltext.text.timeline import read_video
from reeltext.video.render import Line, Recipe, Truth, render_video

TARGETS = {"word_recall": 0.95, "word_precision": 0.90, "starts_within_1s": 0.95}
_LEAST_SECONDS = 2.0
TEXT_SIZES = (16, 32)
# Off the whole second, so that true starts fall between samples.
_SCENE_SECONDS = 10.3


@dataclass
class Tally:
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


def measure_timeline(
    seeds: Sequence[int] = (101, 102, 103), choice: EngineChoice | None = None
) -> dict[str, Any]:
    """Render and read 720p videos of every kind of scene over a moving background.

    Each seed gives one video for each text size. Seeds below 100 were used for tuning.
    """
    overall, by_size = Tally(), {size: Tally() for size in TEXT_SIZES}
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            for size, tally in by_size.items():
                path = Path(folder) / f"seed-{seed}-{size}px.mp4"
                say(f"Rendering {path.name}")
                truth = render_video(path, recipe_for(seed, size))
                spans = read_video(path, choice).spans
                tally.add(spans, truth)
                overall.add(spans, truth)
    figures = overall.figures()
    return {
        "engine": (choice or EngineChoice()).name,
        "seeds": list(seeds),
        **figures,
        "by_text_size": {str(size): tally.figures() for size, tally in by_size.items()},
        "targets": TARGETS,
        "met": all((figures[name] or 0) >= target for name, target in TARGETS.items()),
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
