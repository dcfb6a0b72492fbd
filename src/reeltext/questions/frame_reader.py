"""Runs OCR on single frames of a video: whole, enlarged around a box, or at known places."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageStat
from pydantic import TypeAdapter, ValidationError

from reeltext.files import content_key, read_cached, write_cached
from reeltext.text.boxes import around, height, padded, width
from reeltext.text.engine import Reading, quad_of, read_lines
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Box
from reeltext.video.file import VideoFile

VERSION = 2
"""Raise it when the same frame and box would give other readings."""
Result = TypeVar("Result")
_READINGS = TypeAdapter(list[Reading])
_PLACES = TypeAdapter(list[list[Reading]])
_CANVAS = (768, 576)
_BAND_ROWS = 288
"""An enlargement fills at most these rows. One size spares the engine a compilation for each."""
_LINE_HEIGHT = 44
_MAX_ZOOM = 2.0
"""The detector takes small letters that are enlarged further for a blur."""
_MIN_PIXEL_CHANGE = 40
"""A place in which no pixel has changed by this much is not read again."""
_FRAMES_HELD = 12


class FrameReader:
    """Reads one video's frames. Readings are cached, so a rebuild reads nothing twice."""

    def __init__(self, file: VideoFile, engine: EngineChoice, cache: Path) -> None:
        self._file = file
        self._engine, self._engine_key = engine, engine.fingerprint()
        self._cache = cache
        self._frame = lru_cache(maxsize=_FRAMES_HELD)(self._decode)

    def whole(self, time: float) -> list[Reading]:
        """Every line that the detector finds. One that cannot be read has no text."""

        def read() -> list[Reading]:
            frame, engine = np.asarray(self._frame(time)), self._engine.load()
            return read_lines(engine, frame, engine.detect(frame, [(0, len(frame))]))

        return self._cached(_READINGS, read, "lines", time)

    def enlarged(self, time: float, box: Box, line_height: float) -> list[Reading]:
        """The lines in and around a box, found and read at another scale than the timeline's."""

        def read() -> list[Reading]:
            region = self._inside(padded(box, 3 * line_height, 1.2 * line_height))
            zoom = min(_LINE_HEIGHT / line_height, _CANVAS[0] / width(region))
            zoom = min(zoom, _BAND_ROWS / height(region), _MAX_ZOOM)
            crop = self._frame(time).crop(region)
            canvas = Image.new("RGB", _CANVAS, tuple(ImageStat.Stat(crop).median))
            size = (max(1, round(crop.width * zoom)), max(1, round(crop.height * zoom)))
            canvas.paste(crop.resize(size, Image.Resampling.BICUBIC))
            pixels, engine = np.asarray(canvas), self._engine.load()
            found = read_lines(engine, pixels, engine.detect(pixels, [(0, _BAND_ROWS)]))
            return [_moved(line, zoom, region) for line in found if line.text]

        return self._cached(_READINGS, read, "enlarged", time, box, line_height)

    def watch(self, times: Sequence[float], boxes: Sequence[Box]) -> list[list[Reading]]:
        """What stands in each box at each of the ascending times, with no detection."""

        def read() -> list[list[Reading]]:
            quads, engine = [quad_of(self._inside(box)) for box in boxes], self._engine.load()
            readings: list[list[Reading]] = []
            region, last_read = self._inside(around(boxes)), None
            for frame in self._file.frames_at(times):
                crop = np.asarray(frame.crop(region), dtype=np.int16)
                if last_read is not None and np.abs(crop - last_read).max() < _MIN_PIXEL_CHANGE:
                    readings.append(readings[-1])
                else:
                    readings.append(read_lines(engine, np.asarray(frame), quads))
                    last_read = crop
            return readings

        return self._cached(_PLACES, read, "watch", list(times), list(boxes))

    def _decode(self, time: float) -> Image.Image:
        (frame,) = self._file.frames_at([time])
        return frame

    def _inside(self, box: Box) -> Box:
        across, down = self._file.size
        left, top, right, bottom = map(round, box)
        return max(0, left), max(0, top), min(across, right), min(down, bottom)

    def _cached(
        self, kind: TypeAdapter[Result], read: Callable[[], Result], *what: object
    ) -> Result:
        key = content_key(VERSION, self._engine_key, what)
        entry = self._cache / "readings" / f"{self._file.key}-{key}.json"
        with suppress(ValidationError):
            return kind.validate_python(read_cached(entry))
        result = read()
        write_cached(entry, kind.dump_python(result, mode="json"))
        return result


def _moved(line: Reading, zoom: float, region: Box) -> Reading:
    """A line of an enlargement, with its box in the frame's own pixels."""
    left, top, right, bottom = (side / zoom for side in line.box)
    box = (region[0] + left, region[1] + top, region[0] + right, region[1] + bottom)
    return Reading(line.text, box, line.confidence)
