"""What to render."""

import math
from dataclasses import dataclass
from typing import Literal

from reeltext.errors import ReeltextError

Kind = Literal["slide", "ticker", "scoreboard", "signs"]
KINDS: tuple[Kind, ...] = ("slide", "ticker", "scoreboard", "signs")

# The frame that the longest word pair and the three rows of a scoreboard need, in text sizes.
_MIN_WIDTH_TEXT_SIZES, _MIN_HEIGHT_TEXT_SIZES = 13, 6


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The description of a video to render. Equal recipes give equal videos."""

    seconds: float = 60.0
    seed: int = 0
    size: tuple[int, int] = (1280, 720)
    fps: float = 10.0
    kinds: tuple[Kind, ...] = KINDS
    """The scenes take these in turn."""
    scene_seconds: float = 12.0
    text_sizes: tuple[int, ...] = (36,)
    """Font sizes in pixels. Each round of the kinds takes the next one."""
    lines: int = 4
    """The most lines on a slide under its heading."""
    moving_background: bool = False
    variable_rate: bool = False
    """Write a still picture only once a second, as screen recorders do."""

    def __post_init__(self) -> None:
        width, height = self.size
        if min(self.seconds, self.fps, self.scene_seconds * self.fps - 0.999) <= 0:
            raise ReeltextError("A video and its scenes need at least one frame. Make them longer.")
        if not self.kinds or set(self.kinds) - set(KINDS):
            raise ReeltextError(f"Choose the kinds of scene from {', '.join(KINDS)}.")
        if width % 2 or height % 2:
            raise ReeltextError(f"H.264 cannot hold {width}×{height}. Make both sides even.")
        largest = min(width // _MIN_WIDTH_TEXT_SIZES, height // _MIN_HEIGHT_TEXT_SIZES)
        if not self.text_sizes or not all(1 <= size <= largest for size in self.text_sizes):
            raise ReeltextError(f"At {width}×{height}, choose text sizes from 1 to {largest}.")

    @property
    def frame_count(self) -> int:
        return self.first_frame_from(self.seconds)

    def frame_at(self, time: float) -> int:
        """The frame on show at a time."""
        return math.floor(round(time * self.fps, 3))

    def first_frame_from(self, time: float) -> int:
        return math.ceil(round(time * self.fps, 3))
