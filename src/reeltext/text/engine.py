"""What an OCR engine does: find lines of text, and read them."""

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
UNREAD = 0.65
"""With less confidence than this, a line was not really read."""


@dataclass(frozen=True)
class Reading:
    """One line of text in one frame."""

    text: str
    box: Box
    confidence: float


class Recogniser(Protocol):
    """What reads lines that have been found."""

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
    first_edition: bool = False
    """Read as for the first two builders, whose studies keep their timelines."""
    precision: str | None = None
    """OpenVINO's name for one. By default it is the processor's fastest."""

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
    """In whole pixels, and within the frame, which a quad's padding may pass."""
    return box_of(np.clip(quad.round(), 0, (frame.shape[1], frame.shape[0])))


def quad_of(box: Box) -> Quad:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def read_lines(engine: Engine, frame: Picture, quads: Sequence[Quad]) -> list[Reading]:
    """One reading for each quad, illegible ones included."""
    results = engine.recognise(frame, quads) if quads else []
    return [
        Reading(" ".join(text.split()), box_in(frame, quad), confidence)
        for quad, (text, confidence) in zip(quads, results, strict=True)
    ]


def read_frame(engine: Engine, frame: Picture) -> list[Reading]:
    """Every legible line of a frame, with nothing reused."""
    quads = engine.detect(frame, [(0, len(frame))])
    return [reading for reading in read_lines(engine, frame, quads) if reading.text]
