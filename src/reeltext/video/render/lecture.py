"""A long talk of still slides, in which each telling line has look-alikes far away from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations, product
from pathlib import Path
from random import Random
from typing import Literal

from PIL import Image, ImageDraw

from reeltext.video.render.paint import PALETTES
from reeltext.video.render.scenes import font
from reeltext.video.render.truth import Box
from reeltext.video.render.words import Phrases
from reeltext.video.write import write_video

Form = Literal["label", "phrase", "heading"]

SECONDS = 2306
SIZE = (640, 360)
APART = 65
"""The least seconds from one line to a look-alike."""
_FAMILIES, _LOOK_ALIKES, _PLAIN_SLIDES = 5, 4, 14
_MIN_SLIDE_SECONDS, _MAX_SLIDE_SECONDS = 4, 240
_HEADING_SIZE, _TEXT_SIZE, _ROW = 30, 24, 48
_CORNERS = {"triangle": 3, "square": 4, "circle": 64}
_COLOURS = ("red", "green", "orange", "purple")

# A word that is shown, and another for the same thing that never is.
_QUALITIES = """quiet/silent large/big small/little ancient/old modern/new rapid/fast cheap/budget
    frozen/icy famous/celebrated hidden/secret royal/regal sunny/bright evening/night
    autumn/fall rural/countryside urban/city"""
_PLACES = """harbour/port forest/woods castle/fortress ocean/sea mountain/peak river/stream
    market/bazaar cinema/movie college/university garden/park hotel/inn factory/plant
    church/chapel beach/shore stadium/arena island/isle"""
_EVENTS = """tour/trip contest/competition lecture/talk festival/celebration meeting/gathering
    concert/gig dinner/supper race/run course/class parade/procession auction/sale
    exhibit/display survey/poll dance/ball voyage/cruise repair/fix"""
_SYNONYMS = [dict(w.split("/") for w in words.split()) for words in (_QUALITIES, _PLACES, _EVENTS)]


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A three-word subject with a value, as `Subject: 417`, in a sentence, or under a heading."""

    form: Form
    family: int
    """Facts of one family have one form, and share two of their subject's three words."""
    subject: str
    reworded: str
    """The subject, with none of its words."""
    value: str

    @property
    def line(self) -> str:
        """The line that holds the value."""
        forms = {"label": "{}: {}", "phrase": "{} needs {}", "heading": "{1}"}
        return forms[self.form].format(self.subject, self.value)


@dataclass(frozen=True, kw_only=True)
class Slide:
    """One slide of a rendered lecture, with the fact that it states, if any."""

    lines: tuple[str, ...]
    """The first is the heading."""
    fact: Fact | None = None
    figure: str | None = None
    """A shape in a corner, such as `red circle`, which no other slide has."""
    start: float = 0.0
    end: float = 0.0

    def box(self, line: str) -> Box:
        row = self.lines.index(line)
        left, top, right, bottom = font(_TEXT_SIZE if row else _HEADING_SIZE).getbbox(line)
        x, y = _place(row)
        return x + left, y + top, x + right, y + bottom


def plan_lecture(seed: int, seconds: float = SECONDS) -> list[Slide]:
    """Slides of a few seconds to a few minutes. A shorter talk keeps their proportions."""
    draw = Random(seed)
    phrases = Phrases(draw)
    slides = [_slide(fact, phrases, draw) for fact in _facts(seed, phrases, draw)]
    figures = draw.sample([*map(" ".join, product(_COLOURS, _CORNERS))], 6)
    for figure in [*figures, *[None] * (_PLAIN_SLIDES - len(figures))]:
        slides.append(replace(_slide(None, phrases, draw), figure=figure))
    while True:
        draw.shuffle(slides)
        lengths = [
            math.exp(draw.uniform(*map(math.log, (_MIN_SLIDE_SECONDS, _MAX_SLIDE_SECONDS))))
            for _ in slides
        ]
        cuts = [round(cut * seconds / sum(lengths), 1) for cut in accumulate(lengths, initial=0)]
        timed = [replace(s, start=cuts[i], end=cuts[i + 1]) for i, s in enumerate(slides)]
        if all(
            later.start - earlier.start > APART * seconds / SECONDS
            for earlier, later in combinations(timed, 2)
            if earlier.fact and later.fact and earlier.fact.family == later.fact.family
        ):
            return timed


def render_lecture(path: Path, slides: Sequence[Slide]) -> None:
    """Write a video of these slides.

    Each slide is stored once, as screen recorders do, so all its frames are equal.
    """
    frames = [(slide.start, _picture(slide, number)) for number, slide in enumerate(slides)]
    write_video(path, [*frames, (slides[-1].end - 0.1, frames[-1][1])], SIZE, fps=10)


def _facts(seed: int, phrases: Phrases, draw: Random) -> Iterator[Fact]:
    forms: tuple[Form, ...] = ("label", "phrase", "heading")
    bases = zip(*(draw.sample(list(words), _FAMILIES) for words in _SYNONYMS), strict=True)
    for family, base in enumerate(bases):
        form, slot = forms[(seed * _FAMILIES + family) % len(forms)], draw.randrange(len(base))
        for word in draw.sample(list(_SYNONYMS[slot]), _LOOK_ALIKES):
            words = [*base[:slot], word, *base[slot + 1 :]]
            values = {"label": "{digits}", "phrase": "{thing}s", "heading": "{name} {surname}"}
            yield Fact(
                form=form,
                family=family,
                subject=" ".join(words).capitalize(),
                reworded=" ".join(other[w] for other, w in zip(_SYNONYMS, words, strict=True)),
                value=values[form].format_map(phrases),
            )


def _slide(fact: Fact | None, phrases: Phrases, draw: Random) -> Slide:
    lines = [phrases.make(form) for form in ("heading", "field", "sentence", "field")]
    if fact and fact.form == "heading":
        lines[:2] = fact.subject, fact.line
    elif fact:
        lines[draw.randrange(1, len(lines))] = fact.line
    return Slide(lines=tuple(lines), fact=fact)


def _place(row: int) -> tuple[int, int]:
    return 36, 56 + row * _ROW


def _picture(slide: Slide, number: int) -> Image.Image:
    paper, ink, _shades = PALETTES[number % len(PALETTES)]
    picture = Image.new("RGB", SIZE, paper)
    draw = ImageDraw.Draw(picture)
    for row, line in enumerate(slide.lines):
        draw.text(_place(row), line, ink, font(_TEXT_SIZE if row else _HEADING_SIZE))
    if slide.figure:
        colour, shape = slide.figure.split()
        draw.regular_polygon((SIZE[0] - 80, SIZE[1] - 64, 52), _CORNERS[shape], fill=colour)
    return picture
