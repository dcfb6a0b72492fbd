"""Image files as videos: a still image has one frame, and an animation has its own."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, ImageStat

from reeltext import limits
from reeltext.video.facts import STILL_SECONDS, Probe, UnreadableVideo

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF")
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0"
    rb"|....ftyp(?:avif|hei[cxms]|mif1)",
    re.DOTALL,
)
_ANIMATED = {"PNG", "WEBP", "AVIF"}
_MIN_FRAME_MS, _DEFAULT_FRAME_MS = 10, 100
"""Browsers show a frame that states the first or less for the second."""


class Picture(NamedTuple):
    """One picture of an image file, upright and in 8-bit RGB, with the seconds that it shows."""

    start: float
    end: float
    image: Image.Image


def is_image(path: Path) -> bool:
    """Whether Pillow reads the file. Its first bytes tell, since a download's name says nothing."""
    try:
        with path.open("rb") as file:
            return _SIGNATURE.match(file.read(12)) is not None
    except OSError:
        return False


def probe_image(path: Path, progress: Callable[[], object]) -> Probe:
    """An image's size and length. All of it is decoded, so that damage shows at once."""
    with _opened(path) as image:
        codec = "jpeg" if image.format == "MPO" else str(image.format).lower()
        # A photo's further pictures are only previews and depth maps.
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    for picture in pictures(path):
        if picture.end > limits.VIDEO_SECONDS:
            raise UnreadableVideo(path, limits.TOO_LONG)
        progress()
    width, height = picture.image.size
    damage = f"only the first of its {pages} pictures is read" if pages > 1 else ""
    return Probe(duration=picture.end, width=width, height=height, codec=codec, damage=damage)


def pictures(path: Path) -> Iterator[Picture]:
    """The one picture of a still image, or each frame of one loop of an animation."""
    with _opened(path) as image:
        count = getattr(image, "n_frames", 1) if image.format in _ANIMATED else 1
        # An APNG may begin with a poster for programs that cannot animate.
        first = int(count > 1 and bool(image.info.get("default_image")))
        if count == 1:
            yield Picture(0.0, STILL_SECONDS, _in_rgb(ImageOps.exif_transpose(image)))
            return
        elapsed_ms = 0.0
        for number in range(first, count):
            image.seek(number)
            frame = _in_rgb(ImageOps.exif_transpose(image))  # WebP states a duration once loaded.
            stated, start = image.info.get("duration") or 0, elapsed_ms
            elapsed_ms += stated if stated > _MIN_FRAME_MS else _DEFAULT_FRAME_MS
            yield Picture(round(start / 1000, 6), round(elapsed_ms / 1000, 6), frame)


def pictures_at(path: Path, times: Iterable[float]) -> Iterator[tuple[float, Picture]]:
    """Each of the ascending `times` with the picture on show then; past the end, the last."""
    coming = pictures(path)
    shown = next(coming)
    for time in times:
        while time >= shown.end and (following := next(coming, None)):
            shown = following
        yield time, shown


def shrunk(image: Image.Image, max_side: int | None) -> Image.Image:
    """The image with no side longer than `max_side`. It is never enlarged."""
    shrink = min(1.0, max_side / max(image.size)) if max_side else 1.0
    width, height = (max(1, round(side * shrink)) for side in image.size)
    return image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    from pillow_heif import register_heif_opener

    register_heif_opener()
    too_large = f"it passes the limit of {limits.STILL_PIXELS // 10**6} megapixels"
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=_FORMATS) as image,
        ):
            if image.width * image.height > limits.STILL_PIXELS:
                raise UnreadableVideo(path, too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise UnreadableVideo(path, too_large) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnreadableVideo(path, "it is a picture that is damaged or cut short") from error


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these to white.
        deep = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((deep * (255 / (deep.max() or 1))).round().astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    # Lettering on a clear ground may be of any colour, so the backdrop is its opposite.
    image = image.convert("RGBA")
    ink = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_light = ink.count[0] and ink.mean[0] > 127
    backdrop = Image.new("RGBA", image.size, "black" if is_light else "white")
    return Image.alpha_composite(backdrop, image).convert("RGB")
