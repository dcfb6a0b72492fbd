"""Turning the lines of one sample after another into timed spans."""

from collections.abc import Sequence

from reeltext.text.boxes import around, height, padded, same_place
from reeltext.text.engine import Reading
from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.joining import join
from reeltext.text.reading.tracks import Track, Tracker
from reeltext.text.span import Span

_WATCHED_LINES = 6
"""So many of a sample's largest lines are watched for going and coming back, as a cue may."""
_MIN_GAP_SECONDS = 0.06
_MIN_ENDING_CONFIDENCE = 0.9
_TELLING_MARKS = frozenset("?!？！")
"""OCR often drops a full stop or a comma, but seldom one of these."""


class SpanBuilder:
    """Follows lines from sample to sample, and times each by the frames in between.

    Extend the thumbnails up to a sample before adding it.
    """

    def __init__(self, thumbnails: Thumbnails) -> None:
        self._thumbnails, self._tracker = thumbnails, Tracker()
        self.times: list[float] = []
        self.latest: list[tuple[Track, Reading]] = []
        """The lines of the latest sample, each with its track."""
        self._last_seen: dict[Track, float] = {}

    def add(self, time: float, readings: Sequence[Reading]) -> None:
        """Take a sample's legible lines. The lines of the sample before then have their edges."""
        if len(self.times) > 1:
            self._thumbnails.forget(self.times[-2])
        self.times.append(time)
        tracks = self._tracker.add(readings, self._has_a_new_ending)
        if len(self.times) > 1:
            self._time_lines(len(self.times) - 2)
        earlier, self.latest = self.latest, list(zip(tracks, readings, strict=True))
        self._note_gaps()
        self._last_seen = {track: self.times[track.stop - 1] for track, _ in earlier + self.latest}

    def finish(self, end: float, frame_width: int) -> list[Span]:
        """All the spans. Lines that still show last until `end`."""
        self._time_lines(len(self.times) - 1)
        return join(self._tracker.tracks, [*self.times, max([end, *self.times])], frame_width)

    def _time_lines(self, sample: int) -> None:
        """Time the lines that came or went around a sample, now that both its sides are known."""
        time, edge = self.times[sample], self._thumbnails.edge
        for track, line in self.latest:
            if track.start == sample > 0:
                track.coming = edge(line.box, time, self.times[sample - 1], moving=track.moving)
            track.going = None
            if track.stop == sample + 1 < len(self.times):
                track.going = edge(line.box, time, self.times[sample + 1], moving=track.moving)

    def _note_gaps(self) -> None:
        for track, line in sorted(self.latest, key=lambda x: -height(x[1].box))[:_WATCHED_LINES]:
            if track in self._last_seen and not track.moving:
                gap = self._thumbnails.gap(line.box, self._last_seen[track], self.times[-1])
                if gap and gap[1] - gap[0] >= _MIN_GAP_SECONDS:
                    track.gaps.append(gap)

    def _has_a_new_ending(self, new: Reading, track: Track) -> bool:
        """Whether the frames show a line's last mark changing, as from "Now." to "Now?"."""
        old = track.best.reading
        endings = {old.text[-1], new.text[-1]}
        if len(endings) == 1 or not endings & _TELLING_MARKS:
            return False
        is_sure = min(old.confidence, new.confidence) >= _MIN_ENDING_CONFIDENCE
        if not is_sure or track.moving or not same_place(track.last_box, new.box):
            return False
        box = padded(around([track.last_box, new.box]), height(new.box) / 4, 0)
        return self._thumbnails.is_retouched(box, self.times[track.stop - 1], self.times[-1])
