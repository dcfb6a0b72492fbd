"""What probing a video can find. Apart from the decoder, so that a rerun need not load that."""

import errno
import os
from dataclasses import dataclass
from pathlib import Path

from reeltext.errors import DiskFull, ReeltextError

Size = tuple[int, int]
"""Width and height."""

STILL_SECONDS = 0.04
"""The length of a still image: one frame at 25 a second."""
HANG_KEPT_SECONDS = 3600
"""For so long, a video that hung the decoder is not given to it again."""


@dataclass(frozen=True, kw_only=True)
class Probe:
    """What a file holds. Its width and height are those of a canvas that fits every frame."""

    duration: float
    """From the first displayed frame to the end of the last one."""
    width: int
    height: int
    codec: str
    damage: str = ""
    """Why only a part of it can be read; empty for a whole file."""
    first_size: Size | None = None
    """That of the first frame, if later ones have another shape."""


class UnreadableVideo(ReeltextError):
    """A file that gives no frames, and will give none until it is replaced."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"Cannot read {path}: {cause}. Replace the file or leave it out.")
        self.cause = cause


class DecoderFault(UnreadableVideo):
    """The file crashed the decoder, or hung it."""

    def __init__(self, path: Path, cause: str, *, hung: bool) -> None:
        super().__init__(path, cause)
        self.hung = hung


def check_room(message: str, place: Path) -> None:
    """Raises DiskFull if that is what another program's message says: no fault of the video's."""
    for words in map(os.strerror, (errno.ENOSPC, errno.EDQUOT)):
        if words in message:
            raise DiskFull(place, words.lower())
