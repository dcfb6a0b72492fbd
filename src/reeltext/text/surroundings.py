"""What else a video shows when, and where, a block of text does."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import median

from reeltext.text.blocks import Block
from reeltext.text.boxes import centre
from reeltext.text.likeness import letters
from reeltext.text.span import Sample

NEAR_SECONDS = 30
_LASTING_SECONDS = 45.0
_MAX_STILL_CHANGE = 0.02
"""A slide or a screen recording changes less than this share of its picture in a usual second."""
_MAX_PAGE_CHANGE = 0.2
"""With a webcam or a film in a part of the screen, it changes less than this share."""
_MIN_PAGE_ROWS, _MIN_PAGE_LETTERS = 5, 80
"""What a page has in place, above the rows of subtitles and tickers."""
_PAGE_BOTTOM = 0.8
_BANDS = 10


class Surroundings:
    """One video's blocks, indexed by time and height, so that each meets only its neighbours."""

    def __init__(
        self, blocks: Sequence[Block], samples: Sequence[Sample], size: tuple[int, int]
    ) -> None:
        self.width, self.height = size
        self._times = [sample.time for sample in samples]
        self._changes = [sample.change for sample in samples]
        duration = max([samples[-1].time + 1 if samples else 0, *(block.end for block in blocks)])
        self.long_life = min(_LASTING_SECONDS, 0.7 * duration)
        """The seconds from which a text counts as lasting."""
        self._cells: dict[tuple[int, int], list[Block]] = defaultdict(list)
        self._by_second: dict[int, list[Block]] = defaultdict(list)
        self._life: dict[str, float] = defaultdict(float)
        for block in blocks:
            for second in range(int(block.start), int(block.end - 1e-6) + 1):
                self._by_second[second].append(block)
            if not block.moving:
                self._life[letters(block.text)] += block.end - block.start
                first, last = (int(time // NEAR_SECONDS) for time in (block.start, block.end))
                for period in range(first, last + 1):
                    self._cells[period, self._band(block)].append(block)
        self._shows_a_page = cache(self._has_rows_of_text)

    def place(self, block: Block) -> tuple[float, float]:
        """A block's centre, as shares of the frame's width and height."""
        across, down = centre(block.box)
        return across / self.width, down / self.height

    def size(self, block: Block) -> float:
        """The height of its lines, as a share of the frame's short side."""
        return block.line_height / min(self.width, self.height)

    def life(self, block: Block) -> float:
        """The seconds for which its text holds a place, in the whole video."""
        return self._life[letters(block.text)]

    def shown_with(self, block: Block) -> list[Block]:
        """The other blocks of the second in which it is clearest."""
        return [other for other in self.during(int(block.time)) if other is not block]

    def during(self, second: int) -> Sequence[Block]:
        return self._by_second.get(second, ())

    def neighbours(self, block: Block) -> Iterable[Block]:
        """The blocks that hold their place at about its height and time, itself included."""
        period, band = int(block.time // NEAR_SECONDS), self._band(block)
        keys = ((period + step, band + down) for step in (-1, 0, 1) for down in (-1, 0, 1))
        return {id(other): other for key in keys for other in self._cells.get(key, ())}.values()

    def is_on_a_screen(self, block: Block) -> bool:
        """Whether the block is on a slide or a screen recording, and not over filmed footage.

        Such a picture holds still, or is a page of text with something moving in a part of it.
        """
        early, late = block.time - NEAR_SECONDS, block.time + NEAR_SECONDS
        own = self._changes_within(max(block.start, early), min(block.end, late))
        change = median(self._changes_within(max(0.0, early), late) or [0.0])
        if len(own) > 1:
            change = min(change, median(own))
        if change < _MAX_STILL_CHANGE:
            return True
        # A menu may be clearest while its page is still empty.
        seconds = map(int, (block.time, (block.start + block.end) / 2))
        return change < _MAX_PAGE_CHANGE and any(map(self._shows_a_page, seconds))

    def _has_rows_of_text(self, second: int) -> bool:
        lines = [
            line
            for block in self.during(second)
            for line in block.lines
            if line.end - line.start >= 2 and line.box[3] < _PAGE_BOTTOM * self.height
        ]
        rows, bottom = 0, 0.0
        for box in sorted((line.box for line in lines), key=lambda box: box[3]):
            if centre(box)[1] > bottom:
                rows, bottom = rows + 1, box[3]
        count = sum(len(letters(line.text)) for line in lines)
        return rows >= _MIN_PAGE_ROWS and count >= _MIN_PAGE_LETTERS

    def _changes_within(self, start: float, end: float) -> list[float]:
        return self._changes[bisect_right(self._times, start) : bisect_left(self._times, end)]

    def _band(self, block: Block) -> int:
        return int(self.place(block)[1] * _BANDS)
