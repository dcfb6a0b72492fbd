"""Which lines of text the frames of a grid surely show, and which they surely lack."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice, zip_longest
from random import Random

from rapidfuzz.fuzz import partial_ratio

from reeltext.questions.answers import flaw
from reeltext.questions.generators.pages import as_block
from reeltext.questions.video_text import VideoText, appearances, is_quotable
from reeltext.questions.wording import is_clean, without_bullet
from reeltext.text.blocks import word_count
from reeltext.text.boxes import height, text_of
from reeltext.text.likeness import letters
from reeltext.text.personal import holds_personal_data
from reeltext.text.reading.stretches import MAX_CLOSE_SECONDS
from reeltext.text.span import Span
from reeltext.training.instructions.grids import Grid, Window

_MIN_LETTERS, _MAX_WORDS = 6, 12
_MIN_SHOWN_PIXELS = 10
"""A line that is lower than this in the frame that a model gets cannot be read."""
_MIN_ALIKE_PERCENT = 75
"""A frame with text this like a line may show that line, misread or half hidden."""
_MAX_MOVING_SECONDS = 0.5
"""A moving line is known to be whole only this close to its clearest reading."""
_MAX_LAG_SECONDS = 2.0
"""Filmed text, and any text of a coarsely read video, may show this long before OCR has it."""
_MIN_SHARED_SECONDS = 1.0
"""Lines that are on screen together for less than this may be in a transition."""
_MAX_DOUBT = 0.015
"""How far a line's confidence may be below its recogniser's best. A wrong letter costs more."""
_MIN_SAME_SCALE = 0.75
_MAX_PER_FRAME, _TRIES_PER_FRAME = 6, 12
_MIN_LARGEST_SCALE = 1.4


@dataclass(frozen=True)
class Sighting:
    """A line, at the first frame of a grid that shows it."""

    line: Span
    frame: int

    @property
    def words(self) -> str:
        return without_bullet(self.line.text)


class Sightings:
    """Looks up one video's lines on any of its grids."""

    def __init__(self, text: VideoText, max_side: int) -> None:
        self.text = text
        shrink = min(1.0, max_side / max(text.file.size))
        self._min_height = _MIN_SHOWN_PIXELS / shrink
        self._is_coarse = bool(text.reader) and text.video.duration > MAX_CLOSE_SECONDS
        self._is_sound = cache(self._is_sound_line)
        self._letters_at = cache(self._frame_letters)

    def moments(self) -> list[float]:
        """As few times as show every usable line, each far from its lines' starts and ends."""
        windows = (self._clear_window(line) for line in self.text.spans if self._is_sound(line))
        shared: list[Window] = []
        for start, end in sorted(windows, key=lambda window: window[1]):
            if shared and start + _MIN_SHARED_SECONDS <= shared[-1][1]:
                shared[-1] = (max(start, shared[-1][0]), shared[-1][1])
            else:
                shared.append((start, end))
        return sorted({round((start + end) / 2, 1) for start, end in shared})

    def first_on(self, grid: Grid, draw: Random) -> list[Sighting]:
        """Some lines whose first frame is certain. Each frame gives one before any gives two."""
        frames = draw.sample(range(len(grid.times)), len(grid.times))
        by_frame = (islice(self._new_at(grid, frame, draw), _MAX_PER_FRAME) for frame in frames)
        in_turn = (one for turn in zip_longest(*by_frame) for one in turn if one)
        return list({letters(one.words): one for one in in_turn}.values())

    def absent_from(self, grid: Grid, draw: Random) -> Iterator[str]:
        """Some lines of the video that the grid does not show."""
        spans = self.text.spans
        shown = grid.passed_before(len(grid.times)) if grid.is_shuffled else grid.clips
        for line in draw.sample(spans, min(len(spans), _TRIES_PER_FRAME * len(grid.times))):
            words = without_bullet(line.text)
            if (
                not _overlaps(line, shown)
                and self._is_sound(line)
                and not self._shows_during(words, shown)
                and all(self.lacks(words, time) for time in grid.times)
            ):
                yield words

    def largest_at(self, time: float) -> str | None:
        """The line that is much larger than any other in a frame, if there is one."""
        lines = sorted(self.text.at(time), key=lambda line: -height(line.box))
        if not (lines and self.is_clear(lines[0], time)):
            return None
        line, *others = lines
        # A slanted or filmed line has a box that is higher than its letters.
        stands_out = all(height(line.box) >= _MIN_LARGEST_SCALE * height(x.box) for x in others)
        block = self.text.block_of(line)
        is_whole = len(block.lines) == 1 and block.role != "scene" and not line.moving
        return without_bullet(line.text) if stands_out and is_whole else None

    def is_clear(self, line: Span, time: float) -> bool:
        """Whether a line is on screen at a time, whole, large enough, and read to the letter."""
        start, end = self._clear_window(line)
        return start <= time < end and self._is_sound(line)

    def lacks(self, words: str, time: float) -> bool:
        """Whether a frame has nothing that is like the words."""
        wanted = letters(words)
        shown = self._letters_at(time).ljust(len(wanted))
        return not partial_ratio(wanted, shown, score_cutoff=_MIN_ALIKE_PERCENT)

    def _new_at(self, grid: Grid, frame: int, draw: Random) -> Iterator[Sighting]:
        time, passed = grid.times[frame], grid.passed_before(frame)
        new = [line for line in self.text.at(time) if not _overlaps(line, passed)]
        large = [line for line in new if height(line.box) >= self._min_height]
        for line in draw.sample(large, min(len(large), _TRIES_PER_FRAME)):
            sighting = Sighting(line, frame)
            if self.is_clear(line, time) and not self._came_sooner(sighting, grid):
                yield sighting

    def _came_sooner(self, sighting: Sighting, grid: Grid) -> bool:
        """Whether a line may have shown by the time of the frame before its own."""
        line, words, earlier = sighting.line, sighting.words, grid.times[: sighting.frame]
        is_filmed = line.moving or self.text.block_of(line).role == "scene"
        lag = _MAX_LAG_SECONDS * (is_filmed or self._is_coarse)
        passed = [(start, end + lag) for start, end in grid.passed_before(sighting.frame)]
        is_lacking = all(self.lacks(words, time) for time in earlier)
        return not is_lacking or self._shows_during(words, passed)

    def _shows_during(self, words: str, windows: Sequence[Window]) -> bool:
        return any(_overlaps(line, windows) for line in self.text.showing(words))

    @staticmethod
    def _clear_window(line: Span) -> Window:
        if not line.moving:
            return line.start, line.end
        around = line.time - _MAX_MOVING_SECONDS, line.time + _MAX_MOVING_SECONDS
        return max(line.start, around[0]), min(line.end, around[1])

    def _is_sound_line(self, line: Span) -> bool:
        words = without_bullet(line.text)
        return (
            is_quotable(line)
            and height(line.box) >= self._min_height
            and is_clean(words)
            and sum(map(str.isalpha, words)) > 1
            and len(letters(words)) >= _MIN_LETTERS
            and word_count(words) <= _MAX_WORDS
            and not any(map(holds_personal_data, (line.text, self.text.block_of(line).text)))
            and self._is_steadily_read(line)
            and not flaw(words, as_block(line, self.text), self.text)
        )

    def _is_steadily_read(self, line: Span) -> bool:
        """Whether OCR had no doubt of a line, and is unlikely to have missed it in any frame.

        Words that come and go as a logo, on a filmed thing or in smaller print are often missed.
        """
        if not self.text.reader:
            return True
        if line.confidence < self._best_confidence[line.language] - _MAX_DOUBT:
            return False
        showings = self.text.showing(without_bullet(line.text))
        return len(appearances(showings)) == 1 or all(
            height(other.box) >= _MIN_SAME_SCALE * height(line.box)
            and self.text.block_of(other).role not in {"scene", "watermark"}
            for other in showings
        )

    @cached_property
    def _best_confidence(self) -> dict[str | None, float]:
        """By recogniser, since each has a scale of its own."""
        rising = sorted(self.text.spans, key=lambda line: line.confidence)
        return {line.language: line.confidence for line in rising}

    def _frame_letters(self, time: float) -> str:
        return letters(text_of(self.text.at(time)))


def _overlaps(line: Span, windows: Iterable[Window]) -> bool:
    return any(line.start <= end and start < line.end for start, end in windows)
