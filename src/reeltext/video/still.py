"""Still images, which are read as videos of one frame."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
_PAGED = {"PNG", "WEBP", "TIFF"}  # A photo's further pictures are only previews and depth maps.


def is_still(path: Path) -> bool:
    """By its first bytes, since a download's name says nothing."""
    try:
        with path.open("rb") as file:
            return _SIGNATURE.match(file.read(12)) is not None
    except OSError:
        return False


def probe_still(path: Path) -> Probe:
    """Decodes all of it, so that a damaged one is set aside at once."""
    with _opened(path) as image:
        codec = "jpeg" if image.format == "MPO" else str(image.format).lower()
        pages = getattr(image, "n_frames", 1) if image.format in _PAGED else 1
        width, height = ImageOps.exif_transpose(image).size
    damage = f"only the first of its {pages} pictures is read" if pages > 1 else ""
    return Probe(duration=STILL_SECONDS, width=width, height=height, codec=codec, damage=damage)


def read_still(path: Path, max_side: int | None = None) -> Image.Image:
    """Upright by its EXIF tag, in 8-bit RGB, and shrunk (never grown) to `max_side`."""
    with _opened(path) as image:
        picture = _in_rgb(ImageOps.exif_transpose(image))
    shrink = min(1.0, max_side / max(picture.size)) if max_side else 1.0
    width, height = (max(1, round(side * shrink)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=3)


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
