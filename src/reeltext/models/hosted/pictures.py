"""A prefix's frames as pictures or a clip, encoded once for all the prompts that share them."""

import io
import os
import threading
from dataclasses import dataclass

from PIL.Image import Image

from reeltext.models.clips import encode_clip
from reeltext.models.hosted.exchange import Part, Picture
from reeltext.models.protocol import Frame, Prefix

QUALITIES = (90, 75, 50)
"""Tried in turn until a frame is within its share of the request."""
_DECODERS = threading.Semaphore(os.cpu_count() or 1)
"""Each is a process, and a model may have hundreds of requests in flight."""


@dataclass(frozen=True)
class Encoded:
    """A prefix that is ready to send."""

    parts: tuple[Part, ...]
    size: tuple[int, int] | None = None
    form: str = ""
    """How the frames are given, such as `jpeg 90`, with the lowest quality that any needed."""


def encode(prefix: Prefix, max_side: int, frame_bytes: float) -> Encoded:
    """Decode and compress a prefix's frames.

    A picture that is over `frame_bytes` even at the lowest quality is left for the server to judge.
    """
    if prefix.clip_seconds:
        with _DECODERS:
            clip = encode_clip(prefix, max_side)
        words = (prefix.text,) if prefix.text.strip() else ()
        return Encoded((clip, *words), clip.size, f"silent video at {clip.fps:.3g} fps")
    times = sorted(set(prefix.times))
    frames = prefix.video.frames_at(times, max_side) if prefix.video and times else iter(())
    pictures: dict[float, Picture] = {}
    size, qualities = None, []
    with _DECODERS:
        for time, frame in zip(times, frames, strict=True):
            pictures[time], quality = _compress(frame, frame_bytes)
            qualities.append(quality)
            size = frame.size
    # Anthropic refuses a text part that is blank.
    parts = tuple(
        pictures[part.time] if isinstance(part, Frame) else part
        for part in prefix.parts
        if isinstance(part, Frame) or part.strip()
    )
    return Encoded(parts, size, f"jpeg {min(qualities)}" if qualities else "")


def _compress(frame: Image, most_bytes: float) -> tuple[Picture, int]:
    for quality in QUALITIES:
        file = io.BytesIO()
        # Subsampled colour smears small coloured text, so it goes only when bytes are short.
        frame.save(file, "JPEG", quality=quality, subsampling=0 if quality == QUALITIES[0] else 2)
        if file.tell() <= most_bytes:
            break
    return Picture(file.getvalue()), quality
