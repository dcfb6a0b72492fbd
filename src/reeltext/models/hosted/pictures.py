"""A prefix's frames as pictures or a clip, encoded once for all the prompts that share them."""

import io
import os
import threading
from dataclasses import dataclass

from PIL import Image

from reeltext.models.clips import encode_clip
from reeltext.models.frame_cache import BEST_QUALITY, jpegs_at
from reeltext.models.hosted.exchange import Part, Picture
from reeltext.models.protocol import Frame, Prefix

QUALITIES = (BEST_QUALITY, 75, 50)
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
    """A prefix with its frames compressed.

    A picture that is over `frame_bytes` even at the lowest quality is left for the server to judge.
    """
    if prefix.clip_seconds:
        with _DECODERS:
            clip = encode_clip(prefix, max_side)
        words = (prefix.text,) if prefix.text.strip() else ()
        return Encoded((clip, *words), clip.size, f"silent video at {clip.fps:.3g} fps")
    pictures: dict[float, Picture] = {}
    size, form, wanted = None, "", sorted(set(prefix.times))
    for quality in QUALITIES:
        if prefix.video and wanted:
            with _DECODERS:
                jpegs = jpegs_at(prefix.video, wanted, max_side, quality)
                pictures |= zip(wanted, map(Picture, jpegs), strict=True)
            size, form = Image.open(io.BytesIO(pictures[wanted[-1]].jpeg)).size, f"jpeg {quality}"
            wanted = [time for time in wanted if len(pictures[time].jpeg) > frame_bytes]
    # Anthropic refuses a text part that is blank.
    parts = tuple(
        pictures[part.time] if isinstance(part, Frame) else part
        for part in prefix.parts
        if isinstance(part, Frame) or part.strip()
    )
    return Encoded(parts, size, form)
