"""A video's picture index: one vector for each sample, by which a described scene is found."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.models.vectors import Vectors, cached_vectors
from reeltext.retrieval.picture_encoder import PictureEncoder
from reeltext.text.blocks import Block
from reeltext.text.boxes import centre, width
from reeltext.text.span import Sample, Window

_LARGE_CHANGE_SHARE, _SMALL_CHANGE_SHARE = 0.35, 0.02
_MAX_WAIT_SECONDS = 4.0
"""A sample is embedded after a large change of the picture, or this long after a small one."""
_FRAME_SIDE_PIXELS = 448


@dataclass(frozen=True, eq=False)
class PictureIndex:
    """The vectors of one video's pictures, in order of time."""

    video: FrameSource
    times: Sequence[float]
    """The samples that were embedded. Each stands for all until the next."""
    duration: float
    vectors: Vectors
    encoder: PictureEncoder
    folder: Path

    def place(self, time: float) -> int:
        """The row that stands for a time."""
        return max(0, bisect_right(self.times, time) - 1)

    def match(self, description: str) -> NDArray[np.float32]:
        """The cosine of each row with a text."""
        return np.asarray(self.vectors @ self.encoder.texts([description])[0])

    def likeness(self, time: float) -> NDArray[np.float32]:
        """The cosine of each row with the picture at a time."""
        return np.asarray(self.vectors @ self.vectors[self.place(time)])

    def around(self, text: Block, zoom_out: float = 1.0) -> Vectors:
        """The vector of a square around a text in its clearest frame: what it is written on."""
        (across, down), (x, y), time = self.video.size, centre(text.box), text.time
        reach = zoom_out * max(0.9 * width(text.box), 3 * text.line_height)
        sides = max(0, x - reach), max(0, y - reach), min(across, x + reach), min(down, y + reach)
        left, top, right, bottom = map(round, sides)
        box = left, top, right, bottom
        key = content_key(self.encoder.fingerprint, time, box)
        parts = (frame.crop(box) for frame in self.video.frames_at([time]))
        entry = self.folder / f"{self.video.key}-{key}.npz"
        return np.asarray(cached_vectors(entry, lambda: self.encoder.pictures(parts))[0])

    def windows(self, chosen: NDArray[np.bool_]) -> list[Window]:
        """The unbroken stretches that the chosen rows stand for."""
        bounds = [*self.times, self.duration]
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        return [(bounds[first], bounds[stop]) for first, stop in edges.reshape(-1, 2)]


def index_pictures(
    video: FrameSource,
    samples: Sequence[Sample],
    duration: float,
    encoder: PictureEncoder,
    cache: Path,
) -> PictureIndex:
    """Embed a video's distinct pictures.

    They are cached by its content and the encoder's weights.
    """
    times, folder = _times_to_embed(samples), cache / "pictures"
    entry = (
        folder / f"{video.key}-{content_key(encoder.fingerprint, times, _FRAME_SIDE_PIXELS)}.npz"
    )
    vectors = cached_vectors(
        entry, lambda: encoder.pictures(video.frames_at(times, _FRAME_SIDE_PIXELS))
    )
    return PictureIndex(video, times, duration, vectors, encoder, folder)


def _times_to_embed(samples: Sequence[Sample]) -> list[float]:
    """The times of the samples whose picture differs enough from the last one embedded."""
    times, drift = [samples[0].time], 0.0
    for before, sample in pairwise(samples):
        drift += sample.change
        # A new slide changes little of the picture, but it comes after stillness.
        sudden = sample.change >= _SMALL_CHANGE_SHARE > before.change * 4
        if (
            drift >= _LARGE_CHANGE_SHARE
            or sudden
            or (drift >= _SMALL_CHANGE_SHARE and sample.time - times[-1] >= _MAX_WAIT_SECONDS)
        ):
            times.append(sample.time)
            drift = 0.0
    return times
