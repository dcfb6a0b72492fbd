"""The coarse scan of a stretch of a long video, which looks at two frames for each sample."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from reeltext.text.boxes import same_place
from reeltext.text.engine import Engine, Reading
from reeltext.text.reading.change import changed_share
from reeltext.text.reading.coarse_reader import CoarseReader, GreyFrame
from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.intervals import thumbnail
from reeltext.text.reading.span_builder import SpanBuilder
from reeltext.text.reading.stretches import Stretch
from reeltext.text.span import Sample, Span
from reeltext.text.unread import UnreadLines
from reeltext.video.lazy_frames import LazyFrame, lazy_frames_at

_MAX_NOISE_LEVELS = 12
"""If no pixel has changed by more since the reader last looked, it need not look again."""
_OPEN_SAMPLES = 10
"""More than the reader waits between two looks at one place, and so may be late by."""


@dataclass(frozen=True)
class Moment:
    """A sample, with the frames half a step before and after it where the stretch has them."""

    before: GreyFrame | None
    sample: GreyFrame
    after: GreyFrame | None


def moments(path: Path, stretch: Stretch) -> Iterator[Moment]:
    first, half = round(2 * stretch.start / stretch.step), stretch.step / 2
    times = (round(n * half, 6) for n in range(first, math.ceil(round(stretch.end / half, 6))))
    return moments_of(lazy_frames_at(path, times, stretch.size))


def moments_of(frames: Iterable[LazyFrame]) -> Iterator[Moment]:
    """Each sample with the frames before and after it. Every other frame is a sample."""
    greys, before = map(GreyFrame, frames), None
    for sample in greys:
        after = next(greys, None)
        yield Moment(before, sample, after)
        before = after


class CoarseScan:
    """Builds the text spans of one stretch, timed to half a step."""

    def __init__(self, engine: Engine, stretch: Stretch) -> None:
        self._end, self._frame_width = stretch.end, stretch.size[0]
        self._reader = CoarseReader(engine, stretch.size[::-1])
        self._thumbnails = Thumbnails(steady_seconds=stretch.step / 2)
        self._builder = SpanBuilder(self._thumbnails)
        self._open: deque[tuple[float, list[Reading]]] = deque()
        """The latest samples with their lines, which the builder has not been given yet."""
        self._previous: GreyFrame | None = None
        self._looked_at: GreyFrame | None = None
        self.samples: list[Sample] = []
        self.unread = UnreadLines()

    def add(self, moment: Moment) -> None:
        sample = moment.sample
        coming = (frame for frame in (sample, moment.after) if frame)
        self._thumbnails.extend([(x.time, thumbnail(x.grey)) for x in coming], self._frame_width)
        change = changed_share(self._previous.grey, sample.grey) if self._previous else 1.0
        read = False
        if self._is_due(sample):
            neighbours = [frame for frame in (moment.after, moment.before) if frame]
            read = self._reader.advance(sample, neighbours, change)
            self._looked_at = sample
        self._open_sample(sample.time, [line for line in self._reader.lines if line.text])
        if len(self._open) > _OPEN_SAMPLES:
            self._builder.add(*self._open.popleft())
        self.samples.append(Sample(time=sample.time, change=change, read=read))
        self.unread.add(sample.grey[..., None], sample.pixels, self._reader.lines)
        self._previous = sample

    def finish(self) -> list[Span]:
        while self._open:
            self._builder.add(*self._open.popleft())
        return self._builder.finish(self._end, self._frame_width)

    def _open_sample(self, time: float, lines: list[Reading]) -> None:
        """Take a sample's lines. One that was found late joins the earlier samples that show it."""
        known = set(self._open[-1][1]) if self._open else set()
        for line in (line for line in lines if line not in known):
            for earlier, others in reversed(self._open):
                is_taken = any(same_place(line.box, other.box) for other in others)
                if is_taken or not self._thumbnails.was_there(line.box, time, earlier):
                    break
                others.append(line)
        self._open.append((time, lines))

    def _is_due(self, sample: GreyFrame) -> bool:
        if self._reader.is_behind or not self._looked_at:
            return True
        return cv2.norm(sample.grey, self._looked_at.grey, cv2.NORM_INF) > _MAX_NOISE_LEVELS
