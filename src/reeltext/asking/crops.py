"""Frames enlarged around a box, as a source of pixels with a content key of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image, ImageStat

from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.text.span import Box

VERSION = 1
"""Raise it when the same box would give other pixels."""
_MAX_ZOOM = 4.0


@dataclass(frozen=True)
class Cropped:
    """A source of frames that gives an enlarged crop in place of each frame.

    Each crop is centred, undistorted, on a 16:9 canvas of its own commonest shade. Every picture
    has one size, so its tokens can be counted without decoding it.
    """

    video: FrameSource
    boxes: tuple[tuple[float, Box], ...]
    """Each time that may be asked for, with its box."""
    width: int

    @property
    def key(self) -> str:
        return content_key(VERSION, self.video.key, self.boxes, self.width)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.width * 9 // 16

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        boxes = dict(self.boxes)
        for time, frame in zip(times, self.video.frames_at(times), strict=True):
            picture = _enlarged(frame.crop(boxes[time]), self.size)
            if max_side:
                picture.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
            yield picture


def _enlarged(crop: Image.Image, size: tuple[int, int]) -> Image.Image:
    zoom = min(size[0] / crop.width, size[1] / crop.height, _MAX_ZOOM)
    width, height = (max(1, round(side * zoom)) for side in crop.size)
    canvas = Image.new("RGB", size, tuple(ImageStat.Stat(crop).median))
    corner = (size[0] - width) // 2, (size[1] - height) // 2
    canvas.paste(crop.resize((width, height), Image.Resampling.LANCZOS), corner)
    return canvas
