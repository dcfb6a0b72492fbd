"""The units of the text timeline."""

from dataclasses import dataclass
from math import inf
from typing import Literal

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the upright frame."""
Window = tuple[float, float]
"""From the first time until just before the second."""
WHOLE: Window = (0.0, inf)
TextRole = Literal[
    "subtitle", "title", "ticker", "scoreboard", "clock", "watermark", "scene", "interface", "body"
]
"""What a text is to a viewer. A headline is a `title`, and `scene` is text that was filmed."""


@dataclass(frozen=True, kw_only=True)
class Span:
    """One line of text, for as long as it stays on screen."""

    text: str
    start: float
    """The first frame that shows it."""
    end: float
    """The first frame that no longer does, or the video's end."""
    time: float
    """The frame with the clearest reading, at which `box` holds."""
    box: Box
    confidence: float
    moving: bool = False
    """Whether it leaves that box during the span."""
    role: TextRole | None = None
    """None until the whole video's spans have been through `with_roles`."""
    language: str | None = None
    """The language of the further recogniser that read it, if one did."""
    slant: float = 0.0
    """The degrees by which the line is turned clockwise, within its upright box."""


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One frame of the base grid, which has one a second by default."""

    time: float
    change: float
    """The share of the picture that differs from the previous sample."""
    read: bool
    """Whether any of it went to the OCR engine."""
    unread: bool = False
    """Whether it shows a main line that no recogniser could read."""
