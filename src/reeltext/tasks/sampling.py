"""Which frames a request shows."""

import math
import random
from functools import lru_cache

GRID_SECONDS = 2.0


def uniform_times(start: float, end: float, count: int) -> tuple[float, ...]:
    """`count` evenly spaced times from `start`, to a tenth of a second; fewer in a tiny clip."""
    step = (end - start) / count
    return tuple(sorted({math.floor((start + i * step) * 10 + 1e-6) / 10 for i in range(count)}))


def grid_size(duration: float) -> int:
    """How many times of the 0.5 fps grid lie in a video."""
    return max(1, math.ceil(duration / GRID_SECONDS))


def grid_place(time: float, start: float | None) -> int:
    """The place at or before the evidence, or the next if the text is not yet shown there."""
    place = math.floor(time / GRID_SECONDS)
    return place + 1 if start is not None and place * GRID_SECONDS < start else place


def grid_times(window: range) -> tuple[float, ...]:
    return tuple(place * GRID_SECONDS for place in window)


@lru_cache(maxsize=64)
def times_at_rate(fps: float, start: float, end: float) -> tuple[float, ...]:
    """A stretch's times at `fps`, counted from the video's start, so that rates share frames."""
    steps = range(math.ceil(start * fps - 1e-9), math.ceil(end * fps - 1e-9))
    return tuple(round(step / fps, 3) for step in steps) or (start,)


def shared_window(needle: int, length: int, total: int, seed: str) -> range:
    """The tile that holds grid place `needle`, in a tiling that starts at a seeded offset.

    Tiles at the video's edges slide inward to their full length.
    """
    offset = random.Random(seed).randrange(length)
    start = min(max(needle - (needle - offset) % length, 0), total - length)
    return range(start, start + length)


def slid_to_hold(window: range, first: int, last: int) -> range | None:
    """The window, moved as little as it takes to hold two grid places. None if it is too short."""
    if last - first >= len(window):
        return None
    start = min(max(window.start, last - len(window) + 1), first)
    return range(start, start + len(window))


def independent_window(needle: int, length: int, total: int, seed: str) -> range:
    """A window drawn evenly from all that hold grid place `needle`."""
    start = random.Random(seed).randint(max(0, needle - length + 1), min(needle, total - length))
    return range(start, start + length)
