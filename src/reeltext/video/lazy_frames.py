"""Every frame of a video in grey, and in colour only on demand. Grey costs next to nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from reeltext.video.facts import Size
from reeltext.video.playhead import Playhead
from reeltext.video.still import is_image, pictures
from reeltext.video.track import open_track
from reeltext.video.upright import Pixels

_PLANAR = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}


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
    if is_image(path):
        yield from (LazyFrame.of(each.start, np.array(each.image)) for each in pictures(path))
        return
    with open_track(path) as track:
        playhead = Playhead(track, shortcuts=False, size=size)
        upright = playhead.upright
        is_turned = upright.transpose or upright.flip_x or upright.flip_y
        time: float | None = 0.0
        while time is not None:
            shown = playhead.frame_at(time)
            frame = shown.frame
            is_as_stored = (frame.width, frame.height) == upright.stored_size and not is_turned
            if is_as_stored and frame.format.name in _PLANAR and not frame.interlaced_frame:
                luma = np.asarray(frame.planes[0], np.uint8).reshape(frame.height, -1)
                yield LazyFrame(time, luma[:, : frame.width], cache(partial(upright.pixels, shown)))
            else:
                yield LazyFrame.of(time, playhead.pixels_at(time))
            time = playhead.next_time
