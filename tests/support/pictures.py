"""Frames with text on them, and the real OCR engines to read them."""

from importlib.resources import files

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from reeltext.text.engines.catalog import EngineChoice, engines

ENGINES = sorted(engines())


def picture(*lines, size=(640, 360), text_size=24, ink="black", paper="white"):
    """Each line is (text, x, y)."""
    image = Image.new("RGB", size, paper)
    for text, x, y in lines:
        ImageDraw.Draw(image).text((x, y), text, ink, ImageFont.load_default(text_size))
    return np.array(image)


def weights_of(name):
    """The `weights` setting for an engine. Skips if the engine is not installed."""
    if missing := EngineChoice(name).lacks():
        pytest.skip(f"needs {missing}")
    if name != "easyocr":
        return None
    return str(files(pytest.importorskip("easyocr_en_models")) / "models")


class Watched:
    """The default engine, with a note of what it was asked to do."""

    def __init__(self):
        self.engine = EngineChoice().load()
        self.rows = 0
        self.texts = []

    def detect(self, frame, bands, pixels=None):
        self.rows += sum(bottom - top for top, bottom in bands)
        return self.engine.detect(frame, bands, pixels)

    def recognise(self, frame, quads):
        results = self.engine.recognise(frame, quads)
        self.texts += [text for text, _confidence in results]
        return results
