"""What an OCR engine does: find lines of text, and read them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from reeltext.errors import ReeltextError
from reeltext.text.span import Box

Picture = NDArray[np.uint8]
"""Height × width × 3, in RGB."""
Quad = NDArray[np.float32]
"""The four corners of a line of text, clockwise from the top left: 4 × 2."""
Band = tuple[int, int]
"""Rows of a picture, across its whole width: the first, and the one after the last."""
MIN_READ_CONFIDENCE = 0.65
"""A reading with less confidence than this is rejected, and its text is empty."""


@dataclass(frozen=True)
class Reading:
    """One line of text in one frame."""

    text: str
    box: Box
    confidence: float
    slant: float = 0.0
    """In degrees, clockwise."""


class Recogniser(Protocol):
    """Reads the text of lines that a detector has found."""

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        """Each line's text and confidence. The text is empty where the engine rejects it."""


class Engine(Recogniser, Protocol):
    """A detector and a recogniser, loaded."""

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        """The lines within `bands`. An engine that looks at whole frames may add the others.

        With `pixels`, it may first shrink the whole frame to that many.
        """


@dataclass(frozen=True)
class EngineOptions:
    """What a user may set for any engine."""

    languages: tuple[str, ...]
    weights: Path | None
    precision: str | None = None
    """OpenVINO's name for one. By default it is the processor's fastest."""
    quick: bool = False
    """Whether it reads for a coarse scan, and so may give up a little accuracy for speed."""

    def refuse_weights(self, engine: str) -> None:
        if self.weights is not None:
            raise ReeltextError(f"{engine} brings its own weights. Remove the `weights` setting.")


@dataclass(frozen=True)
class EngineSpec:
    """An engine's descriptor: its name, what it needs, and how it is loaded."""

    name: str
    packages: tuple[str, ...]
    """The distributions that it needs. Their versions key what it has read."""
    install: str
    """The command that installs them."""
    load: Callable[[EngineOptions], Engine]
    further: Callable[[EngineOptions], Mapping[str, str]] = lambda _options: {}
    """The languages that may be added without installing anything, and what would read each."""


def box_of(quad: Quad) -> Box:
    (left, top), (right, bottom) = quad.min(axis=0).tolist(), quad.max(axis=0).tolist()
    return left, top, right, bottom


def box_in(frame: Picture, quad: Quad) -> Box:
    """A quad's box in whole pixels, clipped to the frame, which its padding may pass."""
    return box_of(np.clip(quad.round(), 0, (frame.shape[1], frame.shape[0])))


def slant_of(quad: Quad) -> float:
    """The degrees by which its top side is turned clockwise."""
    across, down = (quad[1] - quad[0]).tolist()
    return round(math.degrees(math.atan2(down, across)), 1)


def quad_of(box: Box) -> Quad:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def read_lines(engine: Engine, frame: Picture, quads: Sequence[Quad]) -> list[Reading]:
    """One reading for each quad, illegible ones included."""
    results = engine.recognise(frame, quads) if quads else []
    return [
        Reading(" ".join(text.split()), box_in(frame, quad), confidence, slant_of(quad))
        for quad, (text, confidence) in zip(quads, results, strict=True)
    ]


def read_frame(engine: Engine, frame: Picture) -> list[Reading]:
    """Every legible line of a frame, with nothing reused."""
    quads = engine.detect(frame, [(0, len(frame))])
    return [reading for reading in read_lines(engine, frame, quads) if reading.text]
