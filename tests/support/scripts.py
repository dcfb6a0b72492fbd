"""Lines in many scripts, drawn in Noto's fonts."""

import subprocess
from functools import cache
from shutil import which

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features

from reeltext.text.engines.catalog import EngineChoice

LINES = {
    "ru": ("Номер вагона: 14", "Noto Sans"),
    "ko": ("서울역에 도착합니다", "Noto Sans CJK KR"),
    "ar": ("مرحبا بكم في المدينة", "Noto Sans Arabic"),
    "hi": ("आज का मौसम साफ है", "Noto Sans Devanagari"),
    "el": ("Καλημέρα στην πόλη", "Noto Sans"),
    "th": ("สถานีรถไฟกรุงเทพ", "Noto Sans Thai"),
    "vi": ("Hải Phòng", "Noto Sans"),
    "he": ("ברוכים הבאים לעיר", "Noto Sans Hebrew"),
}


@cache
def font(family, size):
    """Skips if it is not installed, or cannot be shaped."""
    listing = ["fc-list", "--format=%{file}\n", f"{family}:style=Regular"]
    files = subprocess.check_output(listing, text=True).split("\n") if which("fc-list") else [""]
    if not (files[0] and features.check("raqm")):
        pytest.skip(f"needs the font {family}, and Pillow with Raqm")
    return ImageFont.truetype(min(filter(None, files)), size)


def written(text, family="Noto Sans", size=30, ink="white", paper=(30, 50, 90)):
    image = Image.new("RGB", (480, 160), paper)
    ImageDraw.Draw(image).text((240, 80), text, ink, font(family, size), anchor="mm")
    return np.array(image)


def reading(*languages):
    """The default engine with these languages. Skips if one has no recogniser here."""
    if missing := set(languages) - set(EngineChoice().further()):
        pytest.skip(f"needs a recogniser for {min(missing)}")
    return EngineChoice().adding(*languages)
