"""Referring expressions: how a question points at one text without quoting it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from reeltext.questions.answers import OVERLAYS
from reeltext.questions.looks import CARRIERS, PLATE, Looks, first_likely
from reeltext.questions.video_text import is_readable
from reeltext.text.blocks import Block, is_unspaced
from reeltext.text.boxes import centre, height, width
from reeltext.text.engines.scripts.languages import LANGUAGES
from reeltext.text.layout import region
from reeltext.text.likeness import letters

_SURE, _LIKELY, _POSSIBLE = 0.75, 0.6, 0.15
_LARGER = 1.35
_ILLEGIBLE = 0.7
"""Of the target's height. Nobody would take smaller text that OCR cannot read for the answer."""
_LARGE = 0.07
_ANOTHER_PLACE = 0.2
"""Of the frame's width or height."""
_PASSING_SECONDS = 3.0
_COUNTS = dict(enumerate(("single", "two", "three", "four", "five", "six"), 1))
_MOST_WORDS = 4
"""That a person would count, to say which text they mean."""
_LEAST_DIGITS = 3
"""Of a small number. Players, vehicles and charts carry many shorter ones, which OCR misses."""
_LATIN = "Latin letters"
_AS_LONG = 1.5


@dataclass(frozen=True)
class Pointer:
    """The traits by which a question names a block. None stands for one that it leaves unsaid."""

    target: Looks
    surface: str | None
    letters: str | None
    background: str | None
    place: str | None
    carrier: str | None = None
    """The sort of vehicle, or "shirt"."""
    paint: str | None = None
    """Its colour."""
    is_largest: bool = False
    script: str | None = None
    length: int | None = None
    """In words, or in a number's digits."""

    @property
    def is_telling(self) -> bool:
        """Whether it says enough to rule out the texts that OCR did not find."""
        block, (_across, down) = self.target.block, self.target.pictures.video.size
        is_large = block.line_height >= _LARGE * down
        if self.surface == PLATE:
            return True
        if _is_number(block) and self.carrier and len(block.text) < _LEAST_DIGITS:
            return False
        if is_large and self.is_largest:
            return True
        if _is_number(block) and not is_large and (self.length or 0) < _LEAST_DIGITS:
            return False
        # Much filmed text is white or black, and light changes both.
        if block.role == "scene" and not (self.background or self.paint):
            return False
        looks = self.surface, self.letters, self.background, self.place, self.paint, self.is_largest
        return sum(map(bool, looks)) + bool(self.script or self.length) >= 2

    @property
    def subject(self) -> str:
        """Such as "the largest white text on the blue sign at the top"."""
        if self.surface == PLATE:
            return _words("the", PLATE, self.carrier and f"of the {self._thing}", self._where)
        rank, script = "largest" if self.is_largest else None, self.script and f"in {self.script}"
        return _words("the", rank, self.letters, self._noun, script, self._on, self._where)

    @property
    def question(self) -> str:
        is_number = self.surface != PLATE and _is_number(self.target.block)
        if is_number:
            return f"What is {self.subject}?"
        if self.surface == PLATE or self.is_largest:
            return f"What does {self.subject} say?"
        ink = _words(self.letters, self.script)
        what = "is"
        if self.length:
            what = _COUNTS[self.length] + (" word is" if self.length == 1 else " words are")
        return _words("What", what, "written", ink and f"in {ink}", self._on, self._where) + "?"

    def could_mean(self, other: Block) -> bool:
        """In doubt, it could. The traits that need pixels come last."""
        own = self.target.block
        if (other.role in OVERLAYS and self.surface) or not self._fits_wording(other):
            return False
        if not is_readable(other) and other.line_height < _ILLEGIBLE * own.line_height:
            return False
        if self.is_largest and _LARGER * other.line_height < own.line_height:
            return False
        if self.place and self._is_elsewhere(other):
            return False
        looks = replace(self.target, block=other)
        ours, theirs = self.target.colours, looks.colours
        # The thin letters of small print get no name, and may be of any colour.
        is_faint = theirs.letters.name is None and own.role != "scene"
        return (
            (not self.letters or is_faint or theirs.letters.could_be_called_as(ours.letters))
            and (not self.background or theirs.background.could_be_called_as(ours.background))
            and (not self.surface or looks.surfaces[self.surface] >= _POSSIBLE)
            and self._may_carry(looks)
        )

    def _may_carry(self, looks: Looks) -> bool:
        if not (self.surface and self.carrier):
            return True
        sorts, paints = looks.carriers(self.surface)
        return sorts[self.carrier] >= _POSSIBLE and paints.get(self.paint or "", 1) >= _POSSIBLE

    def _fits_wording(self, other: Block) -> bool:
        own = self.target.block
        has_digits = any(map(str.isdigit, other.text))
        if not has_digits and (self.surface == PLATE or (_is_number(own) and other.text)):
            return False
        if not is_readable(other):
            # Most often it is in a script that OCR lacks. Only its shape tells its length.
            short, long = sorted(_aspect(block) for block in (own, other))
            return self.script != _LATIN and not (self.length and long > _AS_LONG * short)
        if self.script and _script_of(other) != self.script:
            return False
        if self.length and _is_number(own):
            return self.length in map(len, re.findall(r"\d+", other.text))
        lengths = {_length(each.text) for each in (other, *other.lines) if not _is_number(other)}
        return not self.length or self.length in lengths

    def _is_elsewhere(self, other: Block) -> bool:
        own, size = self.target.block, self.target.pictures.video.size
        pairs = zip(centre(other.box), centre(own.box), size, strict=True)
        far = any(abs(a - b) > _ANOTHER_PLACE * side for a, b, side in pairs)
        is_placed = not other.moving or other.time == own.time
        # "At the top" takes in both top corners.
        said = set((self.place or "").removesuffix(" centre").split())
        there = region(other.box, *size)
        is_there = there == self.place or (said != {"centre"} and said <= set(there.split()))
        return is_placed and far and not is_there

    @property
    def _noun(self) -> str:
        if _is_number(self.target.block):
            return _words(f"{_COUNTS[self.length]}-digit" if self.length else None, "number")
        return f"{_COUNTS[self.length]}-word text" if self.length else "text"

    @property
    def _thing(self) -> str:
        return _words(self.paint or self.background, self.carrier or self.surface)

    @property
    def _on(self) -> str | None:
        if self.surface:
            return f"on the {self._thing}"
        article = "an" if self.background == "orange" else "a"
        return self.background and f"on {article} {self.background} background"

    @property
    def _where(self) -> str | None:
        return self.place and at_the(self.place)


def pointers_to(target: Looks, others: Sequence[Block]) -> Iterator[Pointer]:
    """The ways to name a block apart from the `others` of its frame, the plainest first."""
    block, plain = target.block, _plain(target)
    ways = [plain]
    if plain.surface != PLATE:
        largest, script = replace(plain, is_largest=True), _script_of(block)
        stands_out = others and all(_LARGER * o.line_height < block.line_height for o in others)
        ways = [largest, plain] if stands_out else [plain, largest] if others else [plain]
        if _is_countable(block):
            ways.append(replace(plain, length=_length(block.text)))
        if script and any(_script_of(other) != script for other in others):
            ways += [replace(way, script=script) for way in ways]
    return (way for way in ways if way.is_telling and not any(map(way.could_mean, others)))


def passes_by(block: Block) -> bool:
    """Whether it is filmed and soon gone, so that others take its place before and after."""
    return block.role == "scene" and block.end - block.start < _PASSING_SECONDS


def at_the(place: str) -> str:
    """A region of the frame, as a question puts it."""
    return "in the middle" if place == "centre" else f"at the {place.removesuffix(' centre')}"


def _plain(target: Looks) -> Pointer:
    """All that is plain to see of a block."""
    block, colours = target.block, target.colours
    surface = first_likely(target.surfaces, _SURE) if block.role == "scene" else None
    if surface == PLATE and not any(map(str.isdigit, block.text)):
        surface = None
    ink, ground = colours.letters.name, colours.background.name
    if ink == ground:
        ink = ground = None
    is_placed = not (block.moving or passes_by(block))
    place = region(block.box, *target.pictures.video.size) if is_placed else None
    if surface not in CARRIERS:
        return Pointer(target, surface, ink, ground, place)
    pointer = Pointer(target, surface, None if surface == PLATE else ink, None, place)
    sorts, paints = target.carriers(surface)
    carrier, paint = first_likely(sorts, _SURE), first_likely(paints, _LIKELY)
    if carrier and paint:
        ink = None if pointer.letters == paint else pointer.letters
        return replace(pointer, letters=ink, carrier=carrier, paint=paint, place=None)
    return pointer if surface == PLATE else replace(pointer, carrier=carrier)


def _script_of(block: Block) -> str | None:
    """None for a number, and for what was not read."""
    if language := block.lines[0].language:
        return f"{LANGUAGES[language].name} script"
    if is_unspaced(block.text):
        has_kana = regex.search(r"[\p{Hiragana}\p{Katakana}]", block.text)
        return "Japanese characters" if has_kana else "Chinese characters"
    return _LATIN if is_readable(block) and any(map(str.isalpha, block.text)) else None


def _is_countable(block: Block) -> bool:
    if _is_number(block):
        return block.text.isdigit() and len(block.text) in _COUNTS
    words = block.text.split()
    is_words = all(regex.fullmatch(r"[\p{L}\p{M}'’]+[.,:!?]?", word) for word in words)
    return is_words and len(words) <= _MOST_WORDS and not is_unspaced(block.text)


def _length(text: str) -> int:
    return len(text) if text.isdigit() else sum(bool(letters(word)) for word in text.split())


def _aspect(block: Block) -> float:
    return sum(max(width(line.box), height(line.box)) for line in block.lines) / block.line_height


def _is_number(block: Block) -> bool:
    return letters(block.text).isdigit()


def _words(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
