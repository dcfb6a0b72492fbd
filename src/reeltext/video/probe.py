"""What a video file really holds, whatever its header says."""

import math
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from reeltext import limits
from reeltext.video.facts import Probe, UnreadableVideo
from reeltext.video.playhead import Playhead
from reeltext.video.still import is_image, probe_image
from reeltext.video.track import Packet, Track, open_container

_LONGEST_OGG_PAGE = 65_307
_UNSTATED_SIZE = b"\xff" * 4  # As a recording to a pipe leaves it.
_SIZED_KEYFRAMES = 32  # Keyframes that are decoded for their size.
_SLACK_SECONDS = 0.5  # Seconds by which the header of a whole file may overstate its length.


class _WatchedTrack(Track):
    """Reports each advance of its clock, and reads no further than the limit on length."""

    def __init__(
        self, path: Path, container: InputContainer, progress: Callable[[], object]
    ) -> None:
        super().__init__(path, container)
        self._progress = progress

    def packets(self) -> Iterator[Packet]:
        first = latest = None
        for packet in super().packets():
            if self.end is not None and self.end != latest:
                first, latest = self.end if first is None else first, self.end
                _check_length(self.path, (latest - first) * self.tick)
                self._progress()
            yield packet


def probe(path: Path, progress: Callable[[], object] = lambda: None) -> Probe:
    """Read every packet, but decode only a few keyframes. Raises UnreadableVideo."""
    if is_image(path):
        return probe_image(path, progress)
    with open_container(path) as container:
        track = _WatchedTrack(path, container, progress)
        context = track.stream.codec_context
        _check_size(path, context.width, context.height)
        playhead = Playhead(track)
        _check_size(path, *playhead.upright.size)
        sizes = playhead.run_out(_SIZED_KEYFRAMES)
        width, height = map(max, zip(*sizes, strict=True))
        _check_size(path, width, height)
        _check_length(path, playhead.duration)
        cut_short = track.broken or _is_torn(track) or _ends_early(track, progress)
        return Probe(
            duration=max(playhead.duration, track.tick),
            width=width,
            height=height,
            codec=context.codec.canonical_name,
            damage=f"the file breaks off after {playhead.duration:.1f} s" if cut_short else "",
            first_size=playhead.upright.size if len(sizes) > 1 else None,
        )


def _check_length(path: Path, seconds: float) -> None:
    if seconds > limits.VIDEO_SECONDS:
        raise UnreadableVideo(path, limits.TOO_LONG)


def _check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > limits.FRAME_SIDE:
        raise UnreadableVideo(
            path, f"its {width}x{height} frames pass the limit of {limits.FRAME_SIDE} a side"
        )


def _is_torn(track: Track) -> bool:
    """Whether the file ends inside one of the cells, chunks or pages that it is made of."""
    size = track.path.stat().st_size
    if track.format == "avi":
        return _stated_riff_size(track.path) > size
    if track.format == "mpegts":
        return all(size % cell for cell in (188, 192, 204))
    if track.format != "ogg":
        return False
    with track.path.open("rb") as file:
        file.seek(max(0, size - _LONGEST_OGG_PAGE))
        page = b"".join(file.read().rpartition(b"OggS\0")[1:])
    # Byte 26 counts the segments, whose lengths follow it.
    return len(page) < 27 or len(page) != 27 + page[26] + sum(page[27 : 27 + page[26]])


def _stated_riff_size(path: Path) -> int:
    """Where an AVI file's last chunk says that it ends. A large file has a chunk a gigabyte."""
    end = 0
    with path.open("rb") as file:
        while (header := file.read(8)).startswith(b"RIFF") and header[4:] != _UNSTATED_SIZE:
            end = file.seek(int.from_bytes(header[4:], "little"), os.SEEK_CUR)
    return end


def _ends_early(track: Track, progress: Callable[[], object]) -> bool:
    """Whether every stream stops before the stated end: sound may well outlast the picture."""
    container = track.container
    if track.format not in {"mov", "matroska", "flv"} or not container.duration:
        return False
    # Only MP4 counts its length from its first packet and not from zero.
    start = (container.start_time or 0) if track.format == "mov" else 0
    stated = (start + container.duration) / av.time_base - _SLACK_SECONDS
    if (track.end or 0) * track.tick >= stated:
        return False
    latest = -math.inf
    with open_container(track.path) as again:
        for packet in again.demux():
            if packet.pts is not None and packet.time_base is not None:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                if end >= stated:
                    return False
                if end > latest:
                    latest = end
                    progress()
    return True
