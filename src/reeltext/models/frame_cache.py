"""Frames on disk, so that each is decoded, sized and compressed once for all who use it.

Two forms are kept under `cache/frames/`: `pixels`, which are exactly the decoder's, and `jpeg`,
which hosted models, offline requests and the report share. A file is named by its source's key,
its size and its time, so the cache never changes what a model is shown.
"""

import io
import os
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from filelock import FileLock
from PIL import Image

from reeltext.files import replacing
from reeltext.models.eviction import Bound
from reeltext.models.protocol import FrameSource

VERSION = 2
"""Raise it when the same video, time and size would give other pixels."""
BEST_QUALITY = 90
MAX_BYTES = {"pixels": 4e9, "jpeg": 8e9}
"""Past these, the files that were used longest ago go. A day of video is 4 GB as JPEG."""
_SIZE = struct.Struct("<II")
_CHECKSUM_BYTES = 4


def jpegs_at(
    video: FrameSource, times: Sequence[float], max_side: int, quality: int = BEST_QUALITY
) -> Iterator[bytes]:
    """The frames of `video.frames_at` as JPEG files."""
    if isinstance(video, CachedFrames):
        return video.jpegs_at(times, max_side, quality)
    return (_to_jpeg(frame, quality) for frame in video.frames_at(times, max_side))


@dataclass(frozen=True)
class CachedFrames:
    """A source of frames that asks `source` only for those that are not yet on disk."""

    source: FrameSource
    cache: Path
    """The study's cache."""
    planned: set[float] = field(default_factory=set, compare=False, repr=False)
    """Times that other requests will want. Those that the decoder passes are stored on its way."""

    @property
    def key(self) -> str:
        return self.source.key

    @property
    def size(self) -> tuple[int, int]:
        return self.source.size

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        def decode(missing: list[float]) -> Iterator[tuple[float, bytes]]:
            passed = {time for time in self.planned.copy() if missing[0] <= time <= missing[-1]}
            self.planned.difference_update(passed)
            wanted = sorted({*missing, *(t for t in passed if not shelf.file(t).exists())})
            return zip(wanted, map(_packed, self.source.frames_at(wanted, max_side)), strict=True)

        shelf = self._shelf("pixels", max_side, "zst")
        return map(_unpacked, shelf.contents(times, decode))

    def store(self, times: Sequence[float]) -> None:
        """Decode and store those of the whole frames at these times that are not on disk yet."""
        shelf = self._shelf("pixels", None, "zst")
        next(self.frames_at([time for time in times if not shelf.file(time).exists()]), None)

    def jpegs_at(self, times: Sequence[float], max_side: int, quality: int) -> Iterator[bytes]:
        def compress(missing: list[float]) -> Iterator[tuple[float, bytes]]:
            jpegs = (_to_jpeg(frame, quality) for frame in self.frames_at(missing, max_side))
            return zip(missing, jpegs, strict=True)

        return self._shelf("jpeg", max_side, f"q{quality}").contents(times, compress)

    def _shelf(self, form: str, max_side: int | None, suffix: str) -> "_Shelf":
        root = self.cache / "frames" / form
        side = min(max_side or max(self.size), max(self.size))  # No frame is ever enlarged.
        folder = root / self.key / f"v{VERSION}-{side}-{suffix}"
        return _Shelf(folder, _bound(root, MAX_BYTES[form]))


_bound = cache(Bound)
"""One for each folder, which is then measured once in a process."""


@dataclass(frozen=True)
class _Shelf:
    """One video's frames in one size and form, each in a file that ends with its checksum."""

    folder: Path
    bound: Bound

    def file(self, time: float) -> Path:
        return self.folder / f"{float(time)}.frame"

    def contents(
        self, times: Sequence[float], make: Callable[[list[float]], Iterator[tuple[float, bytes]]]
    ) -> Iterator[bytes]:
        """What is stored for each time. `make` is given all the missing times at once."""
        for place, time in enumerate(times):
            yield self._read(time) or self._fill(times[place:], make)

    def _fill(
        self, times: Sequence[float], make: Callable[[list[float]], Iterator[tuple[float, bytes]]]
    ) -> bytes:
        """Store what is missing, and return the first time's, which may be evicted at once."""
        # Overlapping windows are opened side by side, and would each decode the frames they share.
        with FileLock(self.folder / ".lock"):
            if found := self._read(times[0]):
                return found
            self.bound.enforce()
            missing = {times[0], *(time for time in times if not self.file(time).exists())}
            first = b""
            for time, content in make(sorted(missing)):
                with replacing(self.file(time), synced=False) as scratch:
                    self.bound.note(scratch.write_bytes(content + _checksum(content)))
                first = content if time == times[0] else first
            return first

    def _read(self, time: float) -> bytes | None:
        """The stored bytes of a frame; None if its file is missing or damaged."""
        stored = b""
        with suppress(OSError):
            stored = (file := self.file(time)).read_bytes()
            os.utime(file)  # Eviction goes by this time.
        content = stored[:-_CHECKSUM_BYTES]
        return content if stored.endswith(_checksum(content)) else None


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _to_jpeg(frame: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    # Subsampled colour smears small coloured text, so it goes only when bytes are short.
    frame.save(file, "JPEG", quality=quality, subsampling=0 if quality == BEST_QUALITY else 2)
    return file.getvalue()


def _packed(frame: Image.Image) -> bytes:
    """A frame's size and pixels. PNG would take longer than decoding the video again."""
    import pyarrow as pa

    pixels: bytes = pa.compress(frame.tobytes(), "zstd", asbytes=True)
    return _SIZE.pack(*frame.size) + pixels


def _unpacked(content: bytes) -> Image.Image:
    import pyarrow as pa

    width, height = _SIZE.unpack_from(content)
    pixels = pa.decompress(content[_SIZE.size :], 3 * width * height, "zstd", asbytes=True)
    return Image.frombytes("RGB", (width, height), pixels)
