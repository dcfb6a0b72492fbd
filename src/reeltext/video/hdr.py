"""Tone mapping: an HDR picture as an ordinary screen shows it, and not grey and faded."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

PQ, HLG = 16, 18
"""The two HDR transfer functions, by their numbers in H.273."""
_WHITE_NITS = 203
"""The brightness of paper and of captions in HDR, by BT.2408."""
_KNEE = 0.6
"""Light up to this share of white is kept as it is, and the rest is compressed."""
_DISPLAY_GAMMA = 2.4
_TABLE_SIDE = 52
_BT2020_LUMA = np.array([0.2627, 0.6780, 0.0593])
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_mapped(pixels: NDArray[np.uint8], transfer: int) -> NDArray[np.uint8]:
    """RGB pixels in BT.709. They are returned as they are unless `transfer` is PQ or HLG."""
    if transfer not in {PQ, HLG}:
        return pixels
    return np.array(Image.fromarray(pixels).filter(_colour_table(transfer)))


@cache
def _colour_table(transfer: int) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, _TABLE_SIDE)
    # In Pillow's table, red changes fastest.
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = np.maximum(nits / _WHITE_NITS @ _BT2020_TO_BT709.T, 0)
    # Scaling by the brightest channel keeps the hue.
    excess = np.maximum(light.max(axis=-1, keepdims=True) - _KNEE, 0)
    light *= (_KNEE + excess / (1 + excess / (1 - _KNEE))) / (_KNEE + excess)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, (light ** (1 / _DISPLAY_GAMMA)).ravel().tolist())


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """BT.2100's display function for PQ."""
    root = signal ** (32 / 2523)
    share = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
    return np.asarray(10_000 * share ** (8192 / 1305))


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """BT.2100's display function for HLG, on a screen of 1,000 nits."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(1000 * (scene @ _BT2020_LUMA)[..., None] ** 0.2 * scene)
