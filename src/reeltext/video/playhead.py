"""Finding the frame on show at a time, while decoding as little as gives the very same frame."""

import math
from collections import deque

import av

from reeltext.video.facts import Size, UnreadableVideo
from reeltext.video.track import INDEXED, Decoded, Packet, Track
from reeltext.video.upright import Pixels, Upright

ROUNDING = 0.0005  # Matroska keeps times in whole milliseconds.
_MIN_SEEK_SECONDS = 30.0
"""Over a shorter gap, reading the packets costs next to nothing, so there is no seek."""
REORDERING = 2.0  # Seconds by which an index, in decoding order, may run ahead of the display.
_MAX_QUEUE_BYTES = 16 << 20
_TIMED_PACKETS = INDEXED | {"mpegts", "ogg", "flv"}


class FalseKeyframe(Exception):
    """Decoding could not start at a packet that is marked as a keyframe, as in gradual refresh."""


class Playhead:
    """Moves forward through a track. Its times are seconds from the first displayed frame.

    Packets wait in a queue until a wanted frame needs them, and a later keyframe drops them unread.
    That needs no index, so it is exact in files where seeking is not.
    """

    def __init__(self, track: Track, *, shortcuts: bool = True, size: Size | None = None) -> None:
        """`size` is the upright canvas; by default, that of the first frame."""
        self._track = track
        self._shortcuts = shortcuts and track.format in _TIMED_PACKETS
        self._packets = track.packets()
        self._queue: deque[Packet] = deque()
        self._decoded: deque[Decoded] = deque()
        self._drained = self._moved = False
        self._needed_from = -math.inf
        if (first := self._peek()) is None:
            raise UnreadableVideo(track.path, "none of its frames can be decoded")
        self._origin = first.time
        self._shown: Decoded | None = first
        self.upright = Upright.of(first).on_canvas(size) if size else Upright.of(first)

    @property
    def duration(self) -> float:
        """The length of what has been read so far."""
        return round(((self._track.end or 0) - self._origin) * self._track.tick, 6)

    @property
    def origin(self) -> float:
        """The time of the first displayed frame on the file's own clock."""
        return self._origin * self._track.tick

    @property
    def next_time(self) -> float | None:
        """When the frame on show gives way to another. None for the last."""
        coming = self._peek()
        return coming and round((coming.time - self._origin) * self._track.tick, 6)

    def pixels_at(self, time: float, max_side: int | None = None) -> Pixels:
        """The pixels of `frame_at`, upright and sized as a player shows them."""
        return self.upright.pixels(self.frame_at(time), self._peek(), max_side)

    def frame_at(self, time: float) -> Decoded:
        """The frame on show at a time, which must not go back. Past the end, it is the last."""
        target = self._origin + (max(time, 0.0) + ROUNDING) / self._track.tick
        if self._shortcuts and time - self.duration > _MIN_SEEK_SECONDS:
            self._seek(target)
        self._moved = True
        while True:
            if self._shortcuts and not self._queue:
                self._read_ahead(target)
            coming = self._peek()
            if coming is None or coming.time > target:
                break
            frame = self._decoded.popleft().frame
            # After a jump, frames ahead of the keyframe lack the pictures that they refer to.
            if self._shown is not None or (frame.key_frame and not frame.is_corrupt):
                self._shown = coming
        if self._shown is None:
            raise FalseKeyframe
        return self._shown

    def run_out(self, looks: int) -> set[Size]:
        """Read the remaining packets, to learn the whole duration. Returns the upright sizes met.

        A size changes only at a keyframe, and about `looks` of those are decoded.
        """
        track, sizes, due = self._track, {self.upright.size}, 0.0
        stated = (track.container.duration or 0) / av.time_base
        for packet in self._packets:
            if packet.is_keyframe and self.duration >= due:
                due = self.duration + max(1.0, max(stated, self.duration) / looks)
                self._forget()
                found = track.decode(packet) + track.decode(None)
                sizes.update(self.upright.turned(each.size) for each in found)
        return sizes

    def _seek(self, target: float) -> None:
        """Jump by the index, unless that would land in what has been decoded already."""
        track = self._track
        if track.format not in INDEXED or self._drained:
            return
        goal = int(target - REORDERING / track.tick)
        index = track.stream.index_entries
        found = index.search_timestamp(goal)
        # Matroska loads its index only at the first seek.
        if self._moved and (found < 0 or index[found].timestamp <= (track.end or 0)):
            return
        try:
            track.container.seek(goal, stream=track.stream)
        except av.FFmpegError as error:
            raise FalseKeyframe from error
        self._packets = self._track.packets()
        self._forget()

    def _forget(self) -> None:
        self._queue.clear()
        self._decoded.clear()
        self._track.stream.codec_context.flush_buffers()
        self._shown = None

    def _read_ahead(self, target: float) -> None:
        """Queue the packets up to `target`, from the last keyframe before it."""
        if (self._track.end or 0) > target and self._shown is not None:
            return
        size = 0
        for packet in self._packets:
            due = packet.pts is not None and packet.pts <= target
            if due and packet.is_keyframe:
                self._forget()
                size = 0
            self._queue.append(packet)
            size += packet.size
            if not due or size > _MAX_QUEUE_BYTES:
                break
        # Two packets, because each may be one field of an interlaced frame.
        starts = sorted(p.pts for p in self._queue if p.pts is not None and p.pts <= target)
        if len(starts) > 1:
            self._needed_from = starts[-2]

    def _peek(self) -> Decoded | None:
        """The next frame after the one on show, decoded if need be. None at the end."""
        context = self._track.stream.codec_context
        while not self._decoded and not self._drained:
            packet = self._queue.popleft() if self._queue else next(self._packets, None)
            self._drained = packet is None
            # Only H.264 promises that no frame at all depends on a "non-reference" one.
            if packet is not None and packet.pts is not None and context.name == "h264":
                context.skip_frame = "NONREF" if packet.pts < self._needed_from else "DEFAULT"
            self._decoded.extend(self._track.decode(packet))
        return self._decoded[0] if self._decoded else None
