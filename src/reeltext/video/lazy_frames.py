"""A video's frames in grey, and in colour only on demand. Grey costs next to nothing."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reeltext.video.facts import Size
from reeltext.video.playhead import FalseKeyframe, Playhead
from reeltext.video.still import is_image, pictures, pictures_at
from reeltext.video.track import open_track
from reeltext.video.upright import Pixels

_PLANAR = re.compile(r"yuvj?4(20|22|44)p(10le)?")
"""The pixel formats whose first plane is the brightness, such as `yuv420p`."""


@dataclass(frozen=True)
class LazyFrame:
    """One upright frame, with the time at which `frames_at` gives it."""

    time: float
    grey: NDArray[np.uint8]
    pixels: Callable[[], Pixels]

    @classmethod
    def of(cls, time: float, pixels: Pixels) -> Self:
        return cls(time, pixels[..., 1], lambda: pixels)


def lazy_frames(path: Path, size: Size | None = None) -> Iterator[LazyFrame]:
    """Every frame of a video."""
    return lazy_frames_between(path, 0.0, math.inf, size)


def lazy_frames_between(
    path: Path, start: float, end: float, size: Size | None = None
) -> Iterator[LazyFrame]:
    """The frame on show at `start`, with that time, and every later one up to `end`."""
    if is_image(path):
        shown = (each for each in pictures(path) if each.end > start and each.start <= end)
        yield from (LazyFrame.of(max(start, x.start), np.array(x.image)) for x in shown)
        return
    for shortcuts in (True, False) if start else (False,):
        with open_track(path) as track:
            playhead = Playhead(track, shortcuts=shortcuts, size=size)
            try:
                playhead.frame_at(start)
            except FalseKeyframe:
                continue
            time: float | None = start
            while time is not None and time <= end:
                yield _frame_at(playhead, time)
                time = playhead.next_time
            return


def lazy_frames_at(
    path: Path, times: Iterable[float], size: Size | None = None
) -> Iterator[LazyFrame]:
    """The frame on show at each ascending time. Frames that none of these needs are not decoded."""
    if is_image(path):
        yield from (LazyFrame.of(time, np.array(x.image)) for time, x in pictures_at(path, times))
        return
    wanted = iter(times)
    for shortcuts in (True, False):
        with open_track(path) as track:
            playhead = Playhead(track, shortcuts=shortcuts, size=size)
            for time in wanted:
                try:
                    frame = _frame_at(playhead, time)
                except FalseKeyframe:
                    wanted = chain([time], wanted)
                    break
                yield frame
            else:
                return


def _frame_at(playhead: Playhead, time: float) -> LazyFrame:
    shown, upright = playhead.frame_at(time), playhead.upright
    frame, is_turned = shown.frame, upright.transpose or upright.flip_x or upright.flip_y
    is_as_stored = (frame.width, frame.height) == upright.stored_size and not is_turned
    if is_as_stored and _PLANAR.fullmatch(frame.format.name) and not frame.interlaced_frame:
        luma = np.asarray(frame.planes[0], np.uint8).reshape(frame.height, -1)
        if frame.format.name.endswith("10le"):
            luma = (luma.view("<u2") >> 2).astype(np.uint8)
        return LazyFrame(time, luma[:, : frame.width], cache(partial(upright.pixels, shown)))
    return LazyFrame.of(time, playhead.pixels_at(time))
