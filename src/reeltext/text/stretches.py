"""A video as samples, each with what led up to it. This runs in the decoder's process."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from reeltext.text.engine import Picture

Frame = tuple[float, Picture]
"""A time, and what is on show from then."""
_THUMBNAIL_PIXELS = 640 * 360
_MOST_APART = 0.34
"""Seconds between whole frames, so that one of them holds any line that shows for 0.4 s."""
_LEAST_TAIL = 0.2
_ROUNDING = 0.0005


@dataclass(frozen=True)
class Stretch:
    """The frames after one sample, up to and with the next."""

    time: float
    frame: Picture
    between: list[Frame] = field(default_factory=list)
    """A few whole frames, evenly spaced."""
    thumbnails: list[Frame] = field(default_factory=list)
    """Every frame that differs from the one before, small and grey."""
    is_sample: bool = True
    """False for the video's last frame, which is read although it is off the grid."""


def stretches(
    path: Path, step: float, duration: float, size: tuple[int, int] | None = None
) -> Iterator[Stretch]:
    from reeltext.video.decode import every_frame

    return stretches_of(every_frame(path, size), step, duration)


def stretches_of(frames: Iterable[Frame], step: float, duration: float) -> Iterator[Stretch]:
    """One for each of the times 0, `step`, 2 `step`, ... before `duration`."""
    parts = math.ceil(step / _MOST_APART)
    ticks = ((index, round(index * step / parts, 6)) for index in itertools.count())
    index, due = next(ticks)
    between: list[Frame] = []
    thumbnails: list[Frame] = []
    small, sampled = None, 0.0
    closed = itertools.chain(frames, [(max(duration, 2 * _ROUNDING) + _ROUNDING, None)])
    for (time, frame), (until, following) in itertools.pairwise(closed):
        assert frame is not None
        before, small = small, _thumbnail(frame)
        if before is None or not np.array_equal(before, small):
            thumbnails.append((time, small))
        while due + _ROUNDING < until:
            if index % parts == 0:
                yield Stretch(due, frame, between, thumbnails)
                between, thumbnails, sampled = [], [], due
            elif thumbnails:
                between.append((due, frame))
            index, due = next(ticks)
        if following is None and thumbnails and time - sampled >= _LEAST_TAIL:
            earlier = [each for each in between if each[0] < time]
            yield Stretch(time, frame, earlier, thumbnails, is_sample=False)


def _thumbnail(frame: Picture) -> Picture:
    scale = math.sqrt(_THUMBNAIL_PIXELS / frame[..., 0].size)
    if scale < 1:
        size = max(1, round(frame.shape[1] * scale)), max(1, round(len(frame) * scale))
        frame = np.asarray(cv2.resize(frame, size))
    return np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY))
