"""A prefix's frames as a silent video, for a model whose file says `input = "video"`."""

import tempfile
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from reeltext.models.protocol import Prefix


@dataclass(frozen=True)
class Clip:
    """H.264 in MP4, with no sound. Each frame lasts as long as the stretch that it stands for."""

    mp4: bytes = field(repr=False)
    frames: int
    fps: float
    size: tuple[int, int]


def encode_clip(prefix: Prefix, max_side: int) -> Clip:
    """The clip of a prefix that has `clip_seconds`. Equal frames give equal bytes."""
    from reeltext.video.write import write_video  # The local engine imports without PyAV.

    assert prefix.video, "a clip has frames"
    assert prefix.clip_seconds, "only a prefix that is shown as a video is encoded as one"
    fps = len(prefix.times) / prefix.clip_seconds
    frames = prefix.video.frames_at(prefix.times, max_side)
    first = next(frames)
    # H.264 needs even sides. Losing one row or column blurs nothing, as resizing would.
    size = max(first.width // 2 * 2, 2), max(first.height // 2 * 2, 2)
    timed = ((n / fps, frame.crop((0, 0, *size))) for n, frame in enumerate(chain([first], frames)))
    with tempfile.TemporaryDirectory() as folder:
        write_video(file := Path(folder) / "clip.mp4", timed, size, fps)
        return Clip(file.read_bytes(), len(prefix.times), fps, size)
