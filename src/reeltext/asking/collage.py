"""Pictures that are put together from a video's frames, such as a contact sheet."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from PIL import Image, ImageDraw, ImageFont, ImageOps

from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.text.span import Box

VERSION = 1
"""Raise it when the same layout would give other pixels."""
CAPTION_PIXELS = 24
"""The height of the strip above each tile."""
_MARGIN_PIXELS = 2
_PAPER, _INK, _MARK = (60, 60, 60), (255, 255, 255), (255, 0, 255)


@dataclass(frozen=True)
class Tile:
    """A part of one frame, under a caption."""

    time: float
    box: Box
    caption: str
    outline: Box | None = None
    """A place in the frame to draw a rectangle around."""


Page = tuple[Tile, ...]
"""The tiles of one picture, which fill a square grid in reading order."""


@dataclass(frozen=True)
class Layout:
    """Pages of one size."""

    pages: tuple[Page, ...]
    size: tuple[int, int]


@dataclass(frozen=True)
class Collage:
    """A layout as a source of frames, in which the "time" of a page is its number."""

    video: FrameSource
    layout: Layout

    @property
    def key(self) -> str:
        return content_key(VERSION, self.video.key, astuple(self.layout))

    @property
    def size(self) -> tuple[int, int]:
        return self.layout.size

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        for number in times:
            picture = self._drawn(self.layout.pages[int(number)])
            if max_side:
                picture.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
            yield picture

    def _drawn(self, page: Page) -> Image.Image:
        side = math.ceil(math.sqrt(len(page)))
        width, height = self.size[0] // side, self.size[1] // side
        room = width - _MARGIN_PIXELS, height - CAPTION_PIXELS
        canvas = Image.new("RGB", self.size, _PAPER)
        font = ImageFont.load_default(CAPTION_PIXELS - 6)
        times = sorted({tile.time for tile in page})
        for time, frame in zip(times, self.video.frames_at(times), strict=True):
            for place in (place for place, tile in enumerate(page) if tile.time == time):
                left, top = place % side * width, place // side * height
                canvas.paste(_cut(frame, page[place], room), (left, top + CAPTION_PIXELS))
                ImageDraw.Draw(canvas).text((left + 4, top + 2), page[place].caption, _INK, font)
        return canvas


def _cut(frame: Image.Image, tile: Tile, room: tuple[int, int]) -> Image.Image:
    if tile.outline:
        frame = frame.copy()
        ImageDraw.Draw(frame).rectangle(tile.outline, outline=_MARK, width=frame.width // 320 + 1)
    return ImageOps.contain(frame.crop(tile.box), room, Image.Resampling.LANCZOS)
