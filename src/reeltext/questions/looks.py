"""What a viewer sees of a text besides its words: its colours, and the thing that carries it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeVar

import numpy as np

from reeltext.models.vectors import Vectors
from reeltext.questions.colours import TextColours
from reeltext.questions.frame_reader import FrameReader
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.text.blocks import Block

Name = TypeVar("Name")
PLATE = "licence plate"
_VEHICLE, _BOARD = "vehicle", "sign or board"
_SURFACES = {
    "a licence plate of a vehicle": PLATE,
    "a bus with writing on it": "bus",
    "a truck or a van with writing on it": "truck",
    "a person wearing a shirt or a sports jersey with print on it": "shirt",
    "an advertising board in a stadium": "advertising board",
    "a shop sign or a billboard in a street": "sign",
    "a road sign or a station sign": "sign",
    "the cover of a book": "book cover",
    "a product's packaging, tube or bottle": "product",
    "a logo or a watermark over a video": None,
    "a caption or a graphic on television": None,
    "a presentation slide or a screenshot": None,
    "a wall or a backdrop with logos": "wall",
    "a video game": None,
}
"""What text is often written on, and its name in a question. The unnamed ones draw off doubt."""
_BROADER = {_VEHICLE: (PLATE, "bus", "truck"), _BOARD: ("advertising board", "sign", "wall")}
"""For a text that is surely on one of several things, but not surely on which."""
_ON_A_VEHICLE = "a {paint} {sort}", ("car", "van", "bus", "truck", "motorcycle"), 2.5
CARRIERS = dict.fromkeys((PLATE, "bus", "truck", _VEHICLE), _ON_A_VEHICLE) | {
    "shirt": ("a person in a {paint} {sort}", ("shirt",), 1.5)
}
"""The surfaces whose colour is not that behind the letters: how to ask, and how far to look."""
_PAINTS = ("white", "silver", "black", "red", "blue", "teal", "green", "yellow", "orange")
_TEMPERATURE = 100


@dataclass(frozen=True)
class Looks:
    """A block as it looks in its frame. Each trait is worked out only when it is asked for."""

    block: Block
    reader: FrameReader
    pictures: PictureIndex

    @cached_property
    def colours(self) -> TextColours:
        return self.reader.colours(self.block)

    @cached_property
    def surfaces(self) -> dict[str | None, float]:
        """The chance of each thing that it may be written on."""
        seen = self.pictures.around(self.block)
        chances = _summed(_SURFACES.values(), self._chances(list(_SURFACES), seen))
        return chances | {name: sum(chances[x] for x in some) for name, some in _BROADER.items()}

    def carriers(self, surface: str) -> tuple[dict[str, float], dict[str, float]]:
        """If it is on a vehicle or a shirt, the chance of each sort, and of each colour."""
        phrase, sorts, reach = CARRIERS[surface]
        pairs = list(product(sorts, _PAINTS))
        phrases = [phrase.format(sort=sort, paint=paint) for sort, paint in pairs]
        chances = self._chances(phrases, self.pictures.around(self.block, reach))
        by_sort, by_paint = (_summed(names, chances) for names in zip(*pairs, strict=True))
        return by_sort, by_paint

    def _chances(self, phrases: list[str], seen: Vectors) -> list[float]:
        weights = np.exp(_TEMPERATURE * (self.pictures.encoder.texts(phrases) @ seen))
        return [float(weight) for weight in weights / weights.sum()]


def first_likely(chances: dict[Name, float], least: float) -> Name | None:
    return next((name for name, chance in chances.items() if chance >= least), None)


def _summed(names: Iterable[Name], chances: Iterable[float]) -> dict[Name, float]:
    sums: dict[Name, float] = {}
    for name, chance in zip(names, chances, strict=True):
        sums[name] = sums.get(name, 0.0) + chance
    return sums
