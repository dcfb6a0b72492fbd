"""One pass over a video: its samples are read, and the frames between them time and fill in."""

from collections.abc import Sequence
from dataclasses import replace

from reeltext.text.boxes import core, covered, height, padded, same_row
from reeltext.text.engine import Engine, Reading, box_in, quad_of, read_lines
from reeltext.text.engines.scripts.languages import Language
from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.glimpses import Glimpses, Look
from reeltext.text.reading.joining import join, with_glimpses
from reeltext.text.reading.reader import Reader
from reeltext.text.reading.stretches import Frame, Stretch
from reeltext.text.reading.tracks import Track, Tracker
from reeltext.text.span import Sample, Span
from reeltext.text.unread import DOUBTFUL, UnreadLines

_LEAST_PIXELS, _MOST_PIXELS = 260_000, 1_000_000
"""What the detector is given of a moving picture, between which its smallest text decides."""
_LEGIBLE_HEIGHT = 13
_FINE_EVERY = 8
"""One in so many samples gets twice the pixels, in case there is smaller text."""
_SURE = 0.95


class Watcher:
    """Takes a video's stretches in order, and holds only the last two."""

    def __init__(self, engine: Engine, duration: float) -> None:
        self._engine, self._duration = engine, duration
        self._reader, self._tracker = Reader(engine, follows=True), Tracker()
        self._thumbnails = Thumbnails()
        self._glimpses = Glimpses(engine, self._thumbnails)
        self.unread = UnreadLines()
        self._samples: list[Sample] = []
        self._times: list[float] = []
        self._glimpsed: list[Span] = []
        self._last: list[tuple[Track, Reading]] = []
        self._between: Sequence[Frame] = []
        self._frame_width = 0

    def add(self, stretch: Stretch, change: float | None) -> Reading | None:
        """`change` is None for an exact repeat. Returns an unread line of the sample."""
        time, frame = stretch.time, stretch.frame
        self._frame_width = frame.shape[1]
        self._thumbnails.extend(stretch.thumbnails, self._frame_width)
        pixels = self._pixels(stretch)
        is_due = change is not None or self._reader.is_coarse
        read = is_due and self._reader.advance(frame, pixels)
        readings = self._reader.readings
        tracks = self._tracker.add(readings)
        self._times.append(time)
        if len(self._times) > 1:
            self._time_last(len(self._times) - 2)
            if pixels:
                self._confirm_last([*self._between, *stretch.between])
            before = Look(self._times[-2], [reading for _track, reading in self._last])
            after = Look(time, readings)
            self._glimpsed += self._glimpses.between(before, after, stretch.between, pixels)
            self._thumbnails.forget(before.time)
        self._last = list(zip(tracks, readings, strict=True))
        self._between = stretch.between
        if not stretch.is_sample:
            return None
        self._samples.append(Sample(time=time, change=change or 0.0, read=read))
        return self.unread.add(frame, self._reader.lines, is_only=self._duration <= 1)

    def finish(self, languages: Sequence[Language]) -> tuple[list[Sample], list[Span]]:
        self._time_last(len(self._times) - 1)
        times = [*self._times, max([self._duration, *self._times])]
        joined = join(self._tracker.tracks, times, self._frame_width, follows=True)
        spans = with_glimpses(joined, self._glimpsed)
        spans = [replace(span, language=_language(span.text, languages)) for span in spans]
        if not self.unread.matter:
            return self._samples, spans
        pairs = zip(self._samples, self.unread.samples, strict=True)
        samples = [replace(sample, unread=unread) for sample, unread in pairs]
        return samples, [span for span in spans if span.language or span.confidence >= DOUBTFUL]

    def _time_last(self, sample: int) -> None:
        """Time the lines that came or went around a sample, now that both its sides are known."""
        time, edge = self._times[sample], self._thumbnails.edge
        for track, line in self._last:
            if track.start == sample > 0:
                track.coming = edge(line.box, time, self._times[sample - 1], moving=track.moving)
            track.going = None
            if track.stop == sample + 1 < len(self._times):
                track.going = edge(line.box, time, self._times[sample + 1], moving=track.moving)

    def _confirm_last(self, frames: Sequence[Frame]) -> None:
        """Read a brief caption on other frames too, since what moves behind it can mislead."""
        for track, line in self._last:
            if not (track.going and track.going.redrawn and track.length <= 2):
                continue
            start = track.coming.time if track.coming else self._times[track.start]
            box = padded(line.box, height(line.box), 0)
            others = (other.box for _track, other in self._last if other is not line)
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

    def _pixels(self, stretch: Stretch) -> int | None:
        """None for a picture that holds still, of which only what changes is looked at."""
        if not (self._times and self._thumbnails.is_moving(self._times[-1], stretch.time)):
            return None
        smallest = _smallest([reading for _track, reading in self._last])
        needed = stretch.frame[..., 0].size * (_LEGIBLE_HEIGHT / smallest) ** 2 if smallest else 0
        least = _LEAST_PIXELS * (1 if len(self._times) % _FINE_EVERY else 2)
        # In few steps, since the detector is compiled for each size.
        while least < min(needed, _MOST_PIXELS):
            least *= 2
        return least


def _language(text: str, languages: Sequence[Language]) -> str | None:
    return next((language.code for language in languages if language.script.fits(text)), None)


def _smallest(lines: Sequence[Reading]) -> float | None:
    sure = (line for line in lines if line.confidence >= _SURE and len(line.text) > 3)
    return min((height(line.box) for line in sure), default=None)
