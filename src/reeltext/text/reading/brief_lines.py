"""Lines that show only between two samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from reeltext.text.boxes import around, covered, height, padded, same_place, same_row, width
from reeltext.text.engine import Engine, Picture, Quad, Reading, box_of, read_lines
from reeltext.text.likeness import folded, identity, numbers
from reeltext.text.lines import size_of, without_overlaps
from reeltext.text.reading.change import bands_around
from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.intervals import Frame
from reeltext.text.span import Box, Span

_MIN_CONFIDENCE = 0.88
_PASSING_PIXELS = 110_000
"""For the detector. A line that passes in under a second is legible only if it is large."""
_MIN_PASSING_SHARE = 0.035
"""Of the frame's short side."""
_MIN_ALIKE_PERCENT = 80
_MAX_LINES = 4
"""The largest of a frame. Nobody reads more in under a second, and a scrolling page has many."""


@dataclass(frozen=True)
class SampleLines:
    """What one sample shows."""

    time: float
    readings: Sequence[Reading]


class BriefLineFinder:
    """Reads frames between two samples, where strokes come and go unseen or text is moving."""

    def __init__(self, engine: Engine, thumbnails: Thumbnails) -> None:
        self._engine, self._thumbnails = engine, thumbnails

    def between(
        self, before: SampleLines, after: SampleLines, frames: Sequence[Frame], pixels: int | None
    ) -> list[Span]:
        """The lines that only `frames` show. `pixels` is the detector's size for the samples."""
        known, found = [*before.readings, *after.readings], list[Span]()
        passing = pixels is not None and _has_passing_text(before, after)
        for time, frame in frames:
            rows = self._thumbnails.brief_rows(time, before.time, after.time, len(frame))
            if passing and rows.mean() < 0.5:
                quads = self._large_lines(frame, before, after)
                rows[_rows_of(quads, len(frame))] = False
            else:
                quads = []
            if rows.any():
                quads += self._engine.detect(frame, bands_around(rows, []), pixels)
            times = [before.time, after.time, *{span.time for span in found}]
            quads = sorted(without_overlaps(quads), key=lambda quad: -size_of(quad)[1])
            unseen = (quad for quad in quads if self._is_new(box_of(quad), time, times))
            new = list(islice(unseen, _MAX_LINES))
            for reading in read_lines(self._engine, frame, new):
                if span := self._span(reading, time, (before.time, after.time), known):
                    found = [each for each in found if not _completes(span, each)] + [span]
                    known.append(reading)
        return found

    def _large_lines(self, frame: Picture, before: SampleLines, after: SampleLines) -> list[Quad]:
        """The large lines of a frame, but for those that both samples have read on their way."""
        ways = _ways(before, after)
        return [
            quad
            for quad in self._engine.detect(frame, [(0, len(frame))], _PASSING_PIXELS)
            if size_of(quad)[1] >= _MIN_PASSING_SHARE * min(frame.shape[:2])
            and size_of(quad)[0] >= 1.5 * size_of(quad)[1]
            and not any(covered(box_of(quad), way) > 0.8 for way in ways)
        ]

    def _is_new(self, box: Box, time: float, others: Sequence[float]) -> bool:
        return not any(self._thumbnails.shows_the_same(box, time, other) for other in others)

    def _span(
        self, reading: Reading, time: float, window: tuple[float, float], known: Sequence[Reading]
    ) -> Span | None:
        if reading.confidence < _MIN_CONFIDENCE or len(folded(reading.text)) < 2:
            return None
        coming, going = (
            self._thumbnails.edge(reading.box, time, other, moving=False) for other in window
        )
        stands_alone = bool(coming and going and coming.redrawn and going.redrawn)
        if any(_repeats(reading, other, exactly=stands_alone) for other in known):
            return None
        start, end = coming.time if coming else window[0], going.time if going else window[1]
        span = Span(**vars(reading), start=start, end=end, time=time)
        return replace(span, moving=not stands_alone)


def _has_passing_text(before: SampleLines, after: SampleLines) -> bool:
    """Whether a word comes, goes or moves far, as opposed to a number that changes in place."""

    def passes(line: Reading, others: Sequence[Reading]) -> bool:
        is_sure = line.confidence >= _MIN_CONFIDENCE and len(folded(line.text)) > 2
        return is_sure and not any(same_place(line.box, other.box) for other in others)

    return any(passes(line, after.readings) for line in before.readings) or any(
        passes(line, before.readings) for line in after.readings
    )


def _ways(before: SampleLines, after: SampleLines) -> list[Box]:
    """What each line sweeps that both samples read alike, and what tickers do."""
    ways = []
    for one in before.readings:
        for other in after.readings:
            is_ticker = same_row(one.box, other.box) and all(
                width(line.box) > 8 * height(line.box) for line in (one, other)
            )
            if is_ticker or folded(one.text) == folded(other.text):
                way = around([one.box, other.box])
                ways.append(padded(way, height(one.box), height(one.box) / 2))
    return ways


def _rows_of(quads: Sequence[Quad], rows: int) -> list[int]:
    extents = (box_of(np.clip(quad, 0, rows))[1::2] for quad in quads)
    return [row for top, bottom in extents for row in range(int(top), int(bottom))]


def _repeats(new: Reading, old: Reading, *, exactly: bool) -> bool:
    """Whether `new` tells nothing more: it is `old`, a part of it, or a misreading of either."""
    if identity(new.text) == identity(old.text):
        return True
    if exactly or (not set(numbers(new.text)) <= set(numbers(old.text)) and new.text[:1].isdigit()):
        return False
    ours, theirs = folded(new.text), folded(old.text)
    is_better = len(ours) > len(theirs) or new.confidence > old.confidence + 0.05
    return not is_better and partial_ratio(ours, theirs) >= _MIN_ALIKE_PERCENT


def _completes(new: Span, old: Span) -> bool:
    return old.moving and partial_ratio(folded(old.text), folded(new.text)) >= _MIN_ALIKE_PERCENT
