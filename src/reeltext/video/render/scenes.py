"""Lay out each kind of scene as lines of text with their times."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from PIL import ImageFont

from reeltext.video.render.recipe import Kind, Recipe
from reeltext.video.render.truth import Line, Role, box_at
from reeltext.video.render.words import Phrases

_ROW = 1.6  # From one line's top to the next, in text sizes.
_TRIES_TO_FIT = 8
_CROSSING_SECONDS = 7.0
_SCORE_SECONDS = (3, 5)


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    bundled = ImageFont.load_default(size)
    assert isinstance(bundled, ImageFont.FreeTypeFont), "Pillow was built without FreeType"
    return bundled


@dataclass(frozen=True)
class Scene:
    """A stretch of a rendered video, and the lines that it shows."""

    frames: range
    lines: tuple[Line, ...]


def plan_scenes(recipe: Recipe) -> Iterator[Scene]:
    random = Random(recipe.seed)
    phrases = Phrases(random)
    for index in range(math.ceil(recipe.seconds / recipe.scene_seconds)):
        first = recipe.first_frame_from(index * recipe.scene_seconds)
        stop = recipe.first_frame_from((index + 1) * recipe.scene_seconds)
        frames = range(first, min(stop, recipe.frame_count))
        turn, place = divmod(index, len(recipe.kinds))
        size = recipe.text_sizes[turn % len(recipe.text_sizes)]
        stage = _Stage(recipe, random, phrases, frames, recipe.kinds[place], size)
        if frames:
            yield Scene(frames, tuple(_LAYOUTS[stage.kind](stage)))


@dataclass(frozen=True)
class _Stage:
    recipe: Recipe
    random: Random
    phrases: Phrases
    frames: range
    kind: Kind
    size: int

    def phrase(self, form: str, share: float = 1.0, size: int | None = None) -> str:
        """A phrase that fits the margins, or else `share` of the width."""
        width = self.recipe.size[0]
        room = min(share * width, width - 2 * self.size)
        for _ in range(_TRIES_TO_FIT):
            text = self.phrases.make(form)
            if font(size or self.size).getlength(text) <= room:
                return text
        return self.phrases.short()

    def still(
        self, text: str, role: Role, x: float, y: float, frames: range, size: int | None = None
    ) -> Line:
        size = size or self.size
        left, top, right, bottom = font(size).getbbox(text)
        x, y = round(x), round(y)
        start, end = frames.start / self.recipe.fps, frames.stop / self.recipe.fps
        box = (x + left, y + top, x + right, y + bottom)
        return Line(
            text=text, kind=self.kind, role=role, size=size, box=box,
            start=start, end=end, enters=start, leaves=end,
        )  # fmt: skip

    def heading(self, y: float) -> Line:
        size = round(self.size * 1.25)
        return self.still(
            self.phrase("heading", size=size), "heading", self.size, y, self.frames, size
        )

    def crossing(self, line: Line, speed: float) -> Iterator[Line]:
        """Set a line moving from its box at the scene's start, unless it is never whole."""
        width, fps = self.recipe.size[0], self.recipe.fps
        moving = replace(line, speed=speed)
        whole = [n for n in self.frames if _inside(box_at(moving, n / fps), 2, width - 2)]
        if whole:
            start, end = whole[0] / fps, (whole[-1] + 1) / fps
            moving = replace(moving, start=start, end=end, box=box_at(moving, start))
            boxes = ((n, box_at(moving, n / fps)) for n in self.frames)
            seen = [n for n, box in boxes if box[2] > 0 and box[0] < width]
            yield replace(moving, enters=seen[0] / fps, leaves=(seen[-1] + 1) / fps)

    def seconds(self, start: int, stop: int) -> range:
        """The frames between two whole seconds of the scene."""
        return self.frames[self.recipe.first_frame_from(start) : self.recipe.first_frame_from(stop)]

    @property
    def length(self) -> int:
        return math.ceil(len(self.frames) / self.recipe.fps)


def _inside(box: tuple[float, ...], left: float, right: float) -> bool:
    return left <= box[0] and box[2] <= right


def _slide(stage: _Stage) -> Iterator[Line]:
    size, height = stage.size, stage.recipe.size[1]
    count = min(stage.recipe.lines, int((height - 3 * size) / (_ROW * size)))
    top = (height - (2 + count * _ROW) * size) * stage.random.uniform(0.25, 0.5)
    yield stage.heading(top)
    roles: list[Role] = ["field", "sentence"]
    stage.random.shuffle(roles)
    for row in range(count):
        role = roles[row % 2]
        yield stage.still(
            stage.phrase(role), role, size, top + (2 + row * _ROW) * size, stage.frames
        )


def _ticker(stage: _Stage) -> Iterator[Line]:
    width, height = stage.recipe.size
    yield stage.heading(height * 0.25)
    speed = width / _CROSSING_SECONDS
    x = width * 0.4
    while x < width + speed * stage.length:
        text = stage.phrase("headline", share=0.55)
        line = stage.still(text, "headline", x, height - 2 * stage.size, stage.frames)
        yield from stage.crossing(line, -speed)
        x = line.box[2] + 4 * stage.size


def _scoreboard(stage: _Stage) -> Iterator[Line]:
    size, (width, height) = stage.size, stage.recipe.size
    top = (height - 3 * _ROW * size) * 0.3
    minutes = stage.random.randint(5, 80)
    for second in range(stage.length):
        clock = f"{minutes + second // 60:02}:{second % 60:02}"
        if frames := stage.seconds(second, second + 1):
            yield stage.still(clock, "clock", width - 4.5 * size, top, frames)
    for row in (1, 2):
        team, score, second = stage.phrases.make("team"), stage.random.randint(10, 40), 0
        while second < stage.length:
            until = second + stage.random.randint(*_SCORE_SECONDS)
            if until + _SCORE_SECONDS[0] > stage.length:
                until = stage.length
            if frames := stage.seconds(second, until):
                yield stage.still(
                    f"{team}: {score}", "score", size, top + row * _ROW * size, frames
                )
            score, second = score + stage.random.randint(1, 3), until


def _signs(stage: _Stage) -> Iterator[Line]:
    size, (width, height) = stage.size, stage.recipe.size
    speed = stage.random.choice((-1, 1)) * width / _CROSSING_SECONDS
    for index in range(math.ceil(stage.length / _CROSSING_SECONDS * 2)):
        text = stage.phrase("sign", share=0.55)
        behind = index * width * 0.7
        ink = font(size).getlength(text)
        x = width - ink - size + behind if speed < 0 else size - behind
        y = size + (height - 3 * size) * (index % 2 * 0.6 + stage.random.uniform(0, 0.2))
        yield from stage.crossing(stage.still(text, "sign", x, y, stage.frames), speed)


_LAYOUTS: dict[Kind, Callable[[_Stage], Iterator[Line]]] = {
    "slide": _slide,
    "ticker": _ticker,
    "scoreboard": _scoreboard,
    "signs": _signs,
}
