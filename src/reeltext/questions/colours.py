"""The colours of a text's letters and of its background, as a viewer would name them."""

import colorsys
import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from reeltext.text.blocks import Outline

_HUES = {
    "red": (-22, 12),
    "orange": (20, 38),
    "yellow": (44, 66),
    "green": (85, 160),
    "blue": (195, 250),
    "purple": (265, 295),
    "pink": (310, 332),
}
"""Degrees. People disagree about the hues in between, which get no name."""
_ALIKE = 75
"""A distance in RGB under which one colour could be called by another's name."""
_STRIP = (192, 32)
_PADDING = 3
"""Rows of the strip. A detector's outline reaches past a narrow sign."""
_MOSTLY = 0.6


@dataclass(frozen=True)
class Colour:
    """The usual shade of some pixels."""

    rgb: tuple[float, float, float]
    name: str | None
    """None unless most of the pixels go by one."""

    def could_be_called_as(self, other: "Colour") -> bool:
        return self.name == other.name or math.dist(self.rgb, other.rgb) < _ALIKE


@dataclass(frozen=True)
class TextColours:
    """The colours of a text's letters and of what is behind them."""

    letters: Colour
    background: Colour


def colours_of(frame: Image.Image, outline: Outline) -> TextColours:
    """The pixels are split along their main contrast. The background has most, and the rim."""
    top_left, top_right, bottom_right, bottom_left = outline
    corners = (*top_left, *bottom_left, *bottom_right, *top_right)
    strip = frame.transform(_STRIP, Image.Transform.QUAD, corners)
    pixels = np.asarray(strip, dtype=np.float32)[_PADDING:-_PADDING].reshape(-1, 3)
    row = _STRIP[0]
    _strengths, axes = np.linalg.eigh(np.cov(pixels.T) + np.eye(3))
    shade = pixels @ axes[:, -1]
    shade -= np.mean(np.percentile(shade, (4, 96)))
    shade *= -1 if np.median(shade) > 0 else 1
    # The edges of strokes blend with the background, so only their cores count.
    ground, core = np.percentile(shade, (50, 93))
    colours = _colour(pixels[shade >= core]), _colour(pixels[shade <= ground])
    if np.median([shade[:row], shade[-row:]]) > 0:  # Bold letters may be the larger side.
        return TextColours(*(replace(colour, name=None) for colour in colours))
    return TextColours(*colours)


def _colour(pixels: np.ndarray) -> Colour:
    some = pixels[:: math.ceil(len(pixels) / 100)].tolist()
    name, count = Counter(_name(*pixel) for pixel in some).most_common(1)[0]
    red, green, blue = np.median(pixels, axis=0).tolist()
    return Colour((red, green, blue), name if count >= _MOSTLY * len(some) else None)


def _name(red: float, green: float, blue: float) -> str | None:
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if value < 42 or (value < 72 and saturation < 0.35):
        return "black"
    if value > 175 and saturation < 0.22:
        return "white"
    if saturation < 0.4 or value < 70:
        return None
    degrees = (360 * hue + 25) % 360 - 25
    name = next((name for name, (low, high) in _HUES.items() if low <= degrees <= high), None)
    # A dark yellow or orange is brown.
    return None if name in {"yellow", "orange"} and value < 165 else name
