"""How much of each named colour lies on and around a text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.models.vectors import cached_vectors
from reeltext.text.blocks import Block
from reeltext.text.boxes import padded

_HUES = {
    "red": (345, 15),
    "orange": (15, 42),
    "yellow": (40, 72),
    "green": (70, 175),
    "blue": (170, 255),
    "purple": (250, 300),
    "pink": (295, 355),
}
"""Each colour's range on the colour wheel, in degrees."""
COLOURS = (*_HUES, "white", "black")
_FRAME_SIDE_PIXELS = 640
_HUE_MARGIN_LINES, _BLACK_WHITE_MARGIN_LINES = 0.3, 3.0
"""How far around a text its colours are counted, in heights of a line.

Most text is black or white itself, so those two are sought further out.
"""


def colour_shares(video: FrameSource, texts: Sequence[Block], folder: Path) -> NDArray[np.float32]:
    """The share of each of `COLOURS` around each text in its clearest frame: [texts, colours].

    The result is cached in `folder`.
    """
    places = [(text.time, text.box, text.line_height) for text in texts]

    def measure() -> NDArray[np.float32]:
        shares = np.zeros((len(texts), len(COLOURS)), dtype=np.float32)
        times = sorted({text.time for text in texts})
        for time, frame in zip(times, video.frames_at(times, _FRAME_SIDE_PIXELS), strict=True):
            masks, zoom = _masks(frame), frame.width / video.size[0]
            for row, text in zip(shares, texts, strict=True):
                if text.time == time:
                    row[:] = _shares(masks, text, zoom)
        return shares

    return cached_vectors(folder / f"{video.key}-{content_key(COLOURS, places)}.npz", measure)


def _masks(frame: Image) -> Sequence[NDArray[np.bool_]]:
    """For each of `COLOURS`, which pixels of the frame have it."""
    hue, saturation, value = np.moveaxis(np.asarray(frame.convert("HSV")) / 255, 2, 0)
    vivid = (saturation > 0.3) & (value > 0.25)
    hues = [vivid & ((360 * hue - low) % 360 < (high - low) % 360) for low, high in _HUES.values()]
    return [*hues, (saturation < 0.2) & (value > 0.7), value < 0.25]


def _shares(masks: Iterable[NDArray[np.bool_]], text: Block, zoom: float) -> list[float]:
    shares = []
    for colour, mask in zip(COLOURS, masks, strict=True):
        reach = (
            _HUE_MARGIN_LINES if colour in _HUES else _BLACK_WHITE_MARGIN_LINES
        ) * text.line_height
        left, top, right, bottom = (max(0, int(zoom * x)) for x in padded(text.box, reach, reach))
        part = mask[top : bottom + 1, left : right + 1]
        shares.append(float(part.sum()) / max(1, part.size))
    return shares
