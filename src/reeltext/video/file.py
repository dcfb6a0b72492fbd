"""A probed video as a source of frames."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL.Image import Image

from reeltext.video import supervised
from reeltext.video.facts import HANG_KEPT_SECONDS, DecoderFault

# Each of a video's requests would otherwise wait out the same hang.
_last_hang: dict[str, float] = {}


@dataclass(frozen=True)
class VideoFile:
    """A video or a still image on disk, decoded in a worker process."""

    path: Path
    key: str
    """Equal for equal content, wherever the file lies."""
    size: tuple[int, int]
    """The width and height of an upright frame."""
    verify: Callable[[], None] | None = field(default=None, compare=False, repr=False)
    """Raises if the file no longer has the content that `key` names."""

    def frames_at(self, times: Sequence[float], max_side: int | None = None) -> Iterator[Image]:
        """The RGB frame on show at each of the ascending `times`, shrunk to `max_side`."""
        if self.verify:
            self.verify()
        if time.time() - _last_hang.get(self.key, 0.0) < HANG_KEPT_SECONDS:
            raise supervised.stalled(self.path)
        try:
            yield from supervised.frames_at(self.path, times, max_side, self.size)
        except DecoderFault as fault:
            if fault.hung:
                _last_hang[self.key] = time.time()
            raise
