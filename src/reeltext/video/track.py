"""The picture track of a file: its packets, on one unbroken clock, and its decoder."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from reeltext.video.facts import Size, UnreadableVideo

# FFmpeg would also open text, pictures, and playlists that point at other files. The sound
# formats are here so that they can be refused for what they are.
FORMATS = (
    "mov,matroska,mpegts,mpeg,ogg,avi,flv,asf,mxf,nut,rm,dv,gif,ivf,yuv4mpegpipe,"
    "h264,hevc,m4v,mpegvideo,mp3,wav,flac,aac"
)
INDEXED = {"mov", "matroska"}
"""The formats in which a seek lands on a keyframe, with true times."""
_MAX_PACKETS_BEFORE_ZERO = 1000
_MAX_GAP_SECONDS = 10.0
"""In a broadcast stream, a longer gap is a jump of the clock. FFmpeg's own tools agree."""
Packet: TypeAlias = "av.Packet[VideoStream]"


class Decoded(NamedTuple):
    """A frame as it is stored, with its time in ticks."""

    time: int
    frame: av.VideoFrame
    pixel_aspect: float

    @property
    def size(self) -> Size:
        """The frame's width and height, once its pixels are made square."""
        return max(1, round(self.frame.width * self.pixel_aspect)), self.frame.height


class Track:
    """A file's moving picture. Times are ticks of its own clock; `tick` is one in seconds."""

    def __init__(self, path: Path, container: InputContainer) -> None:
        self.path, self.container = path, container
        self.stream = _moving_stream(path, container)
        if self.stream.codec_context is None or not self.stream.time_base:
            raise UnreadableVideo(path, "its codec is unknown")
        self.stream.thread_type = "AUTO"
        if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
            self.stream.thread_count = int(threads)
        self.format = container.format.name.split(",")[0]
        self.tick = float(self.stream.time_base)
        self.rate = float(self.stream.guessed_rate or 25)
        """Frames a second, as a guess: never a way to tell the time."""
        self.end: int | None = None
        """When the last frame that has been read so far stops showing."""
        self.broken = False
        """Whether reading stopped at a torn packet or an error."""
        self._frame_ticks = max(1, round(1 / self.rate / self.tick))
        self._shift = self._next_time = 0
        self._lag: int | None = None
        self._last_dts: int | None = None
        self._pixel_aspect = self.stream.sample_aspect_ratio
        # The container's word outranks the codec's, which alone can change along the way.
        self._follows_codec = self._pixel_aspect == self.stream.codec_context.sample_aspect_ratio

    def packets(self) -> Iterator[Packet]:
        """The packets that hold a picture, from the present position to the end or the damage."""
        try:
            for packet in self._demux():
                # MP4 marks the packet that a cut went through. Broadcast streams also mark
                # packets that are merely next to a join, and those decode well.
                if packet.is_corrupt and self.format != "mpegts":
                    self.broken = True
                    continue
                self._keep_time(packet)
                # An empty packet means "repeat the frame", but would tell a decoder to stop.
                if packet.size:
                    yield packet
        except av.FFmpegError:
            self.broken = True

    def decode(self, packet: "Packet | None") -> list[Decoded]:
        """The frames that a packet releases, or with None the rest. Bad data releases none."""
        try:
            frames = self.stream.codec_context.decode(packet)
        except av.FFmpegError:
            return []
        return [Decoded(self._time_of(frame), frame, self._aspect_of(frame)) for frame in frames]

    def _aspect_of(self, frame: av.VideoFrame) -> float:
        # Between keyframes, the decoder may already speak of the next group of pictures.
        if frame.key_frame and self._follows_codec:
            self._pixel_aspect = self.stream.codec_context.sample_aspect_ratio
        return float(self._pixel_aspect or 1)

    def _time_of(self, frame: av.VideoFrame) -> int:
        time = frame.best_effort_timestamp
        if self.format == "avi":
            # AVI knows only the order of decoding, which the display follows at a fixed lag.
            if self._lag is None:
                self._lag = (frame.dts or 0) - self._next_time
            time = None if frame.dts is None else frame.dts - self._lag
        if time is None:
            time = self._next_time
        self._next_time = time + (frame.duration or self._frame_ticks)
        return time

    def _demux(self) -> Iterator[Packet]:
        packets = self.container.demux(self.stream)
        if self.format == "matroska" and self.end is None:
            # Its frames from before zero come without times, so count back from zero.
            head = list(islice(packets, 1))
            if head and head[0].pts is None:
                head += islice(packets, _MAX_PACKETS_BEFORE_ZERO)
                self._next_time = -sum(p.duration or 0 for p in head if p.pts is None)
            return chain(head, packets)
        return packets

    def _keep_time(self, packet: Packet) -> None:
        if self.format in {"mpegts", "mpeg"} and packet.dts is not None:
            # Where recordings were joined the clock jumps, and a player plays on. FFmpeg takes a
            # long step back for an overflow, and reports it as a step of up to 26 hours forward.
            if self._last_dts is not None and self.end is not None:
                gap = (packet.dts + self._shift - self.end) * self.tick
                if packet.dts < self._last_dts or gap > _MAX_GAP_SECONDS:
                    self._shift = self.end - (packet.dts if packet.pts is None else packet.pts)
            self._last_dts = packet.dts
            packet.dts += self._shift
            if packet.pts is not None:
                packet.pts += self._shift
        start = packet.dts if packet.pts is None or self.format == "avi" else packet.pts
        if start is None and packet.size and self.format not in INDEXED:
            start = self.end or 0  # A bare stream has only a rate.
        if start is not None and not packet.is_discard:
            end = start + (packet.duration or self._frame_ticks)
            self.end = end if self.end is None else max(self.end, end)


def _moving_stream(path: Path, container: InputContainer) -> VideoStream:
    """The default picture track, unless that is a cover and another one moves."""
    streams = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
    if not streams:
        has_sound = bool(container.streams.audio)
        raise UnreadableVideo(path, "it holds only audio" if has_sound else "it has no picture")
    streams.sort(key=lambda stream: Disposition.default not in stream.disposition)
    if len(streams) == 1:
        return streams[0]
    pictures = Counter[int]()
    with open_container(path) as again, suppress(av.FFmpegError):
        for packet in again.demux():
            pictures[packet.stream.index] += bool(packet.size)
            if pictures[streams[0].index] > 1:
                break
    return next((stream for stream in streams if pictures[stream.index] > 1), streams[0])


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise UnreadableVideo(path, "there is no such file")
    if not path.stat().st_size:
        raise UnreadableVideo(path, "the file is empty")
    try:
        # A relative name with a colon in it would be taken for a protocol.
        container = av.open(
            str(path.absolute()),
            container_options={"format_whitelist": FORMATS},
            metadata_errors="replace",
        )
    except OSError as error:
        raise UnreadableVideo(path, str(error.strerror).lower()) from error
    except av.FFmpegError as error:
        raise UnreadableVideo(path, "it is not a video, or is cut off before its index") from error
    with container:
        yield container


@contextmanager
def open_track(path: Path) -> Iterator[Track]:
    with open_container(path) as container:
        yield Track(path, container)
