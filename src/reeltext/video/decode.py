"""Upright RGB frames by their true times: seconds from the first displayed frame."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from reeltext.video.facts import Size
from reeltext.video.playhead import FalseKeyframe, Playhead
from reeltext.video.still import is_image, pictures_at, shrunk
from reeltext.video.track import open_track
from reeltext.video.upright import Pixels


def frames_at(
    path: Path, times: Iterable[float], max_side: int | None = None, size: Size | None = None
) -> Iterator[Image.Image]:
    """The frame on show at each of the ascending `times`, shrunk (never grown) to `max_side`.

    A time past the end gives the last frame. Raises UnreadableVideo if there is no frame at all.
    `size` is the canvas that a probe found; without it, frames are fitted into the first one's.
    """
    for _time, pixels, _inside in _play(path, times, max_side, size):
        yield Image.fromarray(pixels)


def stream_frames(
    path: Path, step: float = 1.0, size: Size | None = None
) -> Iterator[tuple[float, Pixels]]:
    """Each time 0, `step`, 2 `step`, ... before the video's end, with the frame on show then."""
    grid = (round(float(index * step), 6) for index in itertools.count())
    for time, pixels, inside in _play(path, grid, None, size):
        if not inside:
            return
        yield time, pixels


def _play(
    path: Path, times: Iterable[float], max_side: int | None, size: Size | None
) -> Iterator[tuple[float, Pixels, bool]]:
    """Each time, its frame, and whether it lies before the end."""
    if is_image(path):
        for time, shown in pictures_at(path, times):
            yield time, np.array(shrunk(shown.image, max_side)), time < shown.end
        return
    wanted, previous = iter(times), float("-inf")
    for shortcuts in (True, False):
        with open_track(path) as track:
            playhead = Playhead(track, shortcuts=shortcuts, size=size)
            for time in wanted:
                if time < previous:
                    raise ValueError(f"Frame times must ascend, but {time} follows {previous}.")
                previous = time
                try:
                    pixels = playhead.pixels_at(time, max_side)
                except FalseKeyframe:
                    wanted = itertools.chain([time], wanted)
                    break
                inside = time <= 0 or time < playhead.duration
                yield time, pixels, inside
            else:
                return
