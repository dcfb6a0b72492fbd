"""The close scan of a video, which looks at every frame to time lines and to find brief ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reeltext.text.boxes import core, covered, height, padded, same_row
from reeltext.text.engine import Engine, Picture, Reading, box_in, quad_of, read_lines
from reeltext.text.reading.brief_lines import BriefLineFinder, SampleLines
from reeltext.text.reading.change import changed_share
from reeltext.text.reading.close_reader import CloseReader
from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.intervals import Frame, Interval
from reeltext.text.reading.joining import in_order
from reeltext.text.reading.span_builder import SpanBuilder
from reeltext.text.reading.stretches import Stretch
from reeltext.text.reading.tracks import Track
from reeltext.text.span import Sample, Span
from reeltext.text.unread import UnreadLines

_MIN_DETECTOR_PIXELS, _MAX_DETECTOR_PIXELS = 260_000, 1_000_000
"""The range of sizes at which the detector sees a moving picture. Smaller text needs more."""
_LEGIBLE_HEIGHT_PIXELS = 13
_FINE_EVERY_SAMPLES = 8
"""One in so many samples gets twice the pixels, in case there is smaller text."""
_MIN_SURE_CONFIDENCE = 0.95


class CloseScan:
    """Builds text spans in one pass over a video, and holds only its last two intervals."""

    def __init__(self, engine: Engine, stretch: Stretch) -> None:
        self._engine, self._end, self._frame_width = engine, stretch.end, stretch.size[0]
        self._reader, self._thumbnails = CloseReader(engine), Thumbnails()
        self._builder = SpanBuilder(self._thumbnails)
        self._brief_lines = BriefLineFinder(engine, self._thumbnails)
        self._brief_spans: list[Span] = []
        self._previous: Interval | None = None
        self.samples: list[Sample] = []
        self.unread = UnreadLines(is_one_picture=stretch.end <= 1)

    def add(self, interval: Interval) -> None:
        time, frame, previous = interval.time, interval.frame, self._previous
        self._thumbnails.extend(interval.thumbnails, self._frame_width)
        pixels = self._pixels(interval)
        change = _change(previous.frame if previous else None, frame)
        is_due = change is not None or self._reader.may_lack_small_text
        read = is_due and self._reader.advance(frame, pixels)
        earlier, readings = self._builder.latest, self._reader.readings
        self._builder.add(time, readings)
        if previous:
            if pixels:
                self._confirm(earlier, [*previous.between, *interval.between])
            before = SampleLines(previous.time, [reading for _track, reading in earlier])
            after = SampleLines(time, readings)
            self._brief_spans += self._brief_lines.between(before, after, interval.between, pixels)
        self._previous = interval
        if interval.is_sample:
            self.samples.append(Sample(time=time, change=change or 0.0, read=read))
            self.unread.add(frame, lambda: frame, self._reader.lines)

    def finish(self) -> list[Span]:
        return in_order([*self._builder.finish(self._end, self._frame_width), *self._brief_spans])

    def _confirm(self, lines: Sequence[tuple[Track, Reading]], frames: Sequence[Frame]) -> None:
        """Read a brief caption on other frames too, since what moves behind it can mislead."""
        for track, line in lines:
            if not (track.going and track.going.redrawn and track.length <= 2):
                continue
            start = track.coming.time if track.coming else self._builder.times[track.start]
            box = padded(line.box, height(line.box), 0)
            others = (other.box for _track, other in lines if other is not line)
            if not any(map(str.isalpha, line.text)) or any(
                covered(core(box), o) > 0.02 for o in others if same_row(o, box)
            ):
                continue
            for frame in (frame for time, frame in frames if start <= time < track.going.time):
                inside = quad_of(box_in(frame, quad_of(box)))
                (again,) = read_lines(self._engine, frame, [inside])
                agrees = again.text == track.best.reading.text
                if again.text:
                    track.vote(track.stop - 1, replace(again, box=line.box))
                if agrees:
                    break

    def _pixels(self, interval: Interval) -> int | None:
        """The detector's size for a sample. None, or full size, if the picture holds still."""
        times = self._builder.times
        if not (times and self._thumbnails.is_moving(times[-1], interval.time)):
            return None
        smallest = _smallest([reading for _track, reading in self._builder.latest])
        needed = (
            interval.frame[..., 0].size * (_LEGIBLE_HEIGHT_PIXELS / smallest) ** 2
            if smallest
            else 0
        )
        least = _MIN_DETECTOR_PIXELS * (1 if len(times) % _FINE_EVERY_SAMPLES else 2)
        # In few steps, since the detector is compiled for each size.
        while least < min(needed, _MAX_DETECTOR_PIXELS):
            least *= 2
        return least


def _change(previous: Picture | None, frame: Picture) -> float | None:
    """The share of a frame that changed: 1 for the first, and None for an exact repeat."""
    if previous is None or previous.shape != frame.shape:
        return 1.0
    return None if np.array_equal(previous, frame) else changed_share(previous, frame)


def _smallest(lines: Sequence[Reading]) -> float | None:
    """The height in pixels of the smallest line that was read with confidence."""
    sure = (
        line for line in lines if line.confidence >= _MIN_SURE_CONFIDENCE and len(line.text) > 3
    )
    return min((height(line.box) for line in sure), default=None)
