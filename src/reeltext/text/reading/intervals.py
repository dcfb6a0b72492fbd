"""A video as samples, each with the frames that led up to it: the input of a close scan."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from reeltext.text.engine import Picture
from reeltext.video.lazy_frames import LazyFrame, lazy_frames

Frame = tuple[float, Picture]
"""A time, and what is on show from then."""
_THUMBNAIL_PIXELS = 640 * 360
_MAX_GAP_SECONDS = 0.34
"""Seconds between whole frames, so that one of them holds any line that shows for 0.4 s."""
_MIN_TAIL_SECONDS = 0.2
_ROUNDING_SECONDS = 0.0005


@dataclass(frozen=True)
class Interval:
    """The frames after one sample, up to and with the next."""

    time: float
    frame: Picture
    between: list[Frame] = field(default_factory=list)
    """A few whole frames, evenly spaced."""
    thumbnails: list[Frame] = field(default_factory=list)
    """Every frame that differs from the one before, small and grey."""
    is_sample: bool = True
    """False for the video's last frame, which is read although it is off the grid."""


def intervals(
    path: Path, step: float, duration: float, size: tuple[int, int] | None = None
) -> Iterator[Interval]:
    return intervals_of(lazy_frames(path, size), step, duration)


def intervals_of(frames: Iterable[LazyFrame], step: float, duration: float) -> Iterator[Interval]:
    """One interval for each of the times 0, `step`, 2 `step`, ... before `duration`."""
    parts = math.ceil(step / _MAX_GAP_SECONDS)
    ticks = ((index, round(index * step / parts, 6)) for index in itertools.count())
    index, due = next(ticks)
    between: list[Frame] = []
    thumbnails: list[Frame] = []
    small, sampled = None, 0.0
    for frame, following in itertools.pairwise(itertools.chain(frames, [None])):
        assert frame is not None
        time = frame.time
        until = (
            following.time
            if following
            else max(duration, 2 * _ROUNDING_SECONDS) + _ROUNDING_SECONDS
        )
        before, small = small, thumbnail(frame.grey)
        if before is None or not np.array_equal(before, small):
            thumbnails.append((time, small))
        while due + _ROUNDING_SECONDS < until:
            if index % parts == 0:
                yield Interval(due, frame.pixels(), between, thumbnails)
                between, thumbnails, sampled = [], [], due
            elif thumbnails:
                between.append((due, frame.pixels()))
            index, due = next(ticks)
        if following is None and thumbnails and time - sampled >= _MIN_TAIL_SECONDS:
            earlier = [each for each in between if each[0] < time]
            yield Interval(time, frame.pixels(), earlier, thumbnails, is_sample=False)


def thumbnail(grey: Picture) -> Picture:
    """A small copy of a grey frame, in which lines are timed."""
    scale = min(1.0, math.sqrt(_THUMBNAIL_PIXELS / grey.size))
    size = max(1, round(grey.shape[1] * scale)), max(1, round(len(grey) * scale))
    return np.asarray(cv2.resize(grey, size))
