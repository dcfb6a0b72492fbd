"""Referring expressions: how a question points at one text without quoting it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reeltext.questions.colours import TextColours
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import is_readable
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.text.blocks import Block, is_unspaced
from reeltext.text.boxes import centre, width
from reeltext.text.layout import region
from reeltext.text.likeness import letters

Rank = Literal["largest", "Latin"]
_PLATE = "licence plate"
_SURFACES = {
    "a licence plate of a vehicle": _PLATE,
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
    "a wall or a backdrop with logos": None,
    "a video game": None,
}
"""What text is often written on, and its name in a question. The unnamed ones draw off doubt."""
_MANY_COLOURED = {_PLATE, "bus", "truck", "shirt"}
"""The patch behind the letters says little of the colour of these."""
_OVERLAYS = {"subtitle", "ticker", "scoreboard", "clock", "watermark"}
_TEMPERATURE = 100
_SURE, _POSSIBLE = 0.75, 0.15
_LARGER = 1.35
_ILLEGIBLE = 0.7
"""Of the target's height. Nobody would take smaller text that OCR cannot read for the answer."""
_LARGE = 0.07
_ANOTHER_PLACE = 0.2
"""Of the frame's width or height."""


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
        across, down = self.pictures.video.size
        (x, y), box = centre(self.block.box), self.block.box
        reach = max(0.9 * width(box), 3 * self.block.line_height)
        sides = (max(0, x - reach), max(0, y - reach), min(across, x + reach), min(down, y + reach))
        left, top, right, bottom = map(round, sides)
        seen = self.pictures.of_part(self.block.time, (left, top, right, bottom))[0]
        weights = np.exp(_TEMPERATURE * (self.pictures.encoder.texts(list(_SURFACES)) @ seen))
        chances = dict.fromkeys(_SURFACES.values(), 0.0)
        for name, chance in zip(_SURFACES.values(), weights / weights.sum(), strict=True):
            chances[name] += float(chance)
        return chances


@dataclass(frozen=True)
class Pointer:
    """The traits by which a question names a block. None stands for one that it leaves unsaid."""

    target: Looks
    surface: str | None
    letters: str | None
    background: str | None
    place: str | None
    rank: Rank | None = None

    @property
    def is_telling(self) -> bool:
        """Whether it says enough to rule out the texts that OCR did not find."""
        traits = (self.surface, self.letters, self.background, self.place, self.rank)
        block, (_across, down) = self.target.block, self.target.pictures.video.size
        is_large = self.rank == "largest" and block.line_height >= _LARGE * down
        return self.surface == _PLATE or is_large or sum(map(bool, traits)) >= 2

    @property
    def subject(self) -> str:
        """Such as "the largest white text on the blue sign at the top"."""
        if self.surface == _PLATE:
            return _words("the", _PLATE, self._where)
        noun = "number" if _is_number(self.target.block) else "text"
        rank, script = (None, "in Latin letters") if self.rank == "Latin" else (self.rank, None)
        return _words("the", rank, self.letters, noun, script, self._on, self._where)

    @property
    def question(self) -> str:
        if self.surface != _PLATE and _is_number(self.target.block):
            return f"What is {self.subject}?"
        if self.surface == _PLATE or self.rank:
            return f"What does {self.subject} say?"
        ink = self.letters and f"in {self.letters}"
        return _words("What is written", ink, self._on, self._where) + "?"

    def could_mean(self, other: Block) -> bool:
        """In doubt, it could. The traits that need pixels come last."""
        own = self.target.block
        if other.role in _OVERLAYS and self.surface:
            return False
        has_digits = any(map(str.isdigit, other.text))
        if not has_digits and (self.surface == _PLATE or (_is_number(own) and other.text)):
            return False
        if not is_readable(other) and other.line_height < _ILLEGIBLE * own.line_height:
            return False
        if self._outranks(other) or (self.place and self._is_elsewhere(other)):
            return False
        looks = replace(self.target, block=other)
        ours, theirs = self.target.colours, looks.colours
        # The thin letters of small print get no name, and may be of any colour.
        is_faint = theirs.letters.name is None and own.role != "scene"
        return (
            (not self.letters or is_faint or theirs.letters.could_be_called_as(ours.letters))
            and (not self.background or theirs.background.could_be_called_as(ours.background))
            and (not self.surface or looks.surfaces[self.surface] >= _POSSIBLE)
        )

    def _outranks(self, other: Block) -> bool:
        own = self.target.block
        if self.rank == "largest":
            return _LARGER * other.line_height < own.line_height
        return bool(self.rank) and is_unspaced(other.text) and not is_unspaced(own.text)

    def _is_elsewhere(self, other: Block) -> bool:
        own, size = self.target.block, self.target.pictures.video.size
        pairs = zip(centre(other.box), centre(own.box), size, strict=True)
        far = any(abs(a - b) > _ANOTHER_PLACE * side for a, b, side in pairs)
        is_placed = not other.moving or other.time == own.time
        return is_placed and far and region(other.box, *size) != self.place

    @property
    def _on(self) -> str | None:
        if self.surface:
            return _words("on the", self.background, self.surface)
        article = "an" if self.background == "orange" else "a"
        return self.background and f"on {article} {self.background} background"

    @property
    def _where(self) -> str | None:
        return self.place and at_the(self.place)


def pointer_to(target: Looks, others: Sequence[Block], *, holds_still: bool) -> Pointer | None:
    """All that is plain to see of a block, and its rank if that sets it apart from the `others`."""
    block, colours = target.block, target.colours
    surfaces = target.surfaces if block.role == "scene" else {None: 1.0}
    surface, chance = max(surfaces.items(), key=lambda pair: pair[1])
    if chance < _SURE or (surface == _PLATE and not any(map(str.isdigit, block.text))):
        surface = None
    is_plate, (_across, down) = surface == _PLATE, target.pictures.video.size
    # Players, vehicles and charts carry many small numbers, most of which OCR misses.
    if _is_number(block) and not is_plate and block.line_height < _LARGE * down:
        return None
    pointer = Pointer(
        target,
        surface,
        letters=None if is_plate else colours.letters.name,
        background=colours.background.name if surface not in _MANY_COLOURED else None,
        place=region(block.box, *target.pictures.video.size) if holds_still else None,
    )
    if pointer.letters == pointer.background:
        pointer = replace(pointer, letters=None, background=None)
    stands_out = others and all(_LARGER * each.line_height < block.line_height for each in others)
    ranks: list[Rank | None] = ["largest"] if stands_out else [None, "largest", "Latin"]
    ranked = (replace(pointer, rank=rank) for rank in ([None] if is_plate else ranks))
    return next((p for p in ranked if p.is_telling and not any(map(p.could_mean, others))), None)


def at_the(place: str) -> str:
    """A region of the frame, as a question puts it."""
    return "in the middle" if place == "centre" else f"at the {place.removesuffix(' centre')}"


def _is_number(block: Block) -> bool:
    return letters(block.text).isdigit()


def _words(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
