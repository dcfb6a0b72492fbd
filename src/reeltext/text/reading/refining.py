"""Timing one coarsely read span to the frame. This runs in the decoder's process."""

from collections.abc import Iterator
from pathlib import Path

from reeltext.text.reading.edges import Thumbnails
from reeltext.text.reading.intervals import thumbnail
from reeltext.text.span import Box, Span, Window
from reeltext.video.facts import Size
from reeltext.video.lazy_frames import lazy_frames_between

_REACH_STEPS = (1, 3)
"""An edge is sought within the first of these many steps, and then within the second."""
_MARGIN_SECONDS = 0.2
"""The frames beside a time tell which of its strokes hold still."""


def exact_window(path: Path, size: Size, span: Span, step: float, end: float) -> Iterator[Window]:
    """Yields a still span's first frame, and the first without it. `end` is the video's."""
    first, last = min(span.start + step / 2, span.time), max(span.end - step, span.time)
    before = [max(0.0, span.start - steps * step) for steps in _REACH_STEPS]
    after = [min(end, span.end + (steps - 1) * step) for steps in _REACH_STEPS]
    coming = _edge(path, size, span.box, first, before) if span.start > 0 else None
    going = _edge(path, size, span.box, last, after)
    yield span.start if coming is None else coming, span.end if going is None else going


def _edge(path: Path, size: Size, box: Box, shown: float, others: list[float]) -> float | None:
    """Where a line stops showing, between `shown` and the first of `others` to lack it."""
    for other in others:
        thumbnails = Thumbnails()
        first, last = min(shown, other) - _MARGIN_SECONDS, max(shown, other) + _MARGIN_SECONDS
        frames = lazy_frames_between(path, max(0.0, first), last, size)
        thumbnails.extend([(frame.time, thumbnail(frame.grey)) for frame in frames], size[0])
        if edge := thumbnails.edge(box, shown, other, moving=False):
            return edge.time
    return None
