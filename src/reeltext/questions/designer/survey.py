"""A survey of one video: some hundred moments, and how alike they are in picture and in text."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from reeltext.models.protocol import FrameSource
from reeltext.questions.video_text import VideoText
from reeltext.text.likeness import letters
from reeltext.text.span import Box

_CANDIDATES_PER_QUESTION = 3
_MAX_EVEN_MOMENTS = 80
"""Moments at even steps, with or without text, so that no scene is missing from the survey."""
_THUMBNAIL_PIXELS = 24
_PREVIEW_PIXELS = 160
_MAX_BAR_BRIGHTNESS = 24
_MIN_OCR_CONFIDENCE = 0.6
"""Low, since the designer reads better than OCR does."""


class Survey:
    """The moments of a video that a designer or a checker may be shown."""

    def __init__(
        self, text: VideoText, frames: FrameSource, text_times: Sequence[float], quota: int
    ) -> None:
        """`text_times` are the times, in order, that are known to show text."""
        self.text, self.frames, self.text_times, self.quota = text, frames, text_times, quota
        self._lines: dict[float, frozenset[str]] = {}

    @cached_property
    def candidates(self) -> list[float]:
        """The moments to ask about: in each short stretch, the one with the clearest text."""
        stretches = _CANDIDATES_PER_QUESTION * self.quota
        if len(self.text_times) <= stretches:
            return list(self.text_times)
        seconds = self.text.video.duration / stretches
        by_stretch = groupby(self.text_times, lambda time: time // seconds)
        return [max(times, key=self.clarity) for _stretch, times in by_stretch]

    @cached_property
    def times(self) -> list[float]:
        samples = self.text.samples
        step = math.ceil(len(samples) / _MAX_EVEN_MOMENTS) or 1
        return sorted({*self.candidates, *(sample.time for sample in samples[::step])})

    @cached_property
    def content_box(self) -> Box:
        """The frame without the black bars that it has throughout."""
        lit = np.max([np.asarray(each.convert("L")) for each in self._previews], axis=0)
        rows, columns = (np.flatnonzero(lit.max(axis) > _MAX_BAR_BRIGHTNESS) for axis in (1, 0))
        width, height = self.frames.size
        # Little is lit where bright text stands on black, and that is no bar.
        if not rows.size or max(np.ptp(rows) / len(lit), np.ptp(columns) / len(lit[0])) < 0.9:
            return 0, 0, width, height
        across, down = width / len(lit[0]), height / len(lit)
        left, top = max(0, columns[0] - 1) * across, max(0, rows[0] - 1) * down
        right, bottom = (columns[-1] + 2) * across, (rows[-1] + 2) * down
        return int(left), int(top), min(width, int(right)), min(height, int(bottom))

    def lines(self, time: float) -> frozenset[str]:
        """The letters of each line that OCR read at a time."""
        if time not in self._lines:
            read = (s for s in self.text.at(time) if s.confidence >= _MIN_OCR_CONFIDENCE)
            self._lines[time] = frozenset(filter(None, (letters(span.text) for span in read)))
        return self._lines[time]

    def clarity(self, time: float) -> float:
        """How much sure text a moment shows that is neither just coming nor just going.

        Text that is half typed or fading counts for little, since it is about to change.
        """
        worth = sum(
            span.confidence**4 * (0.2 + min(1.0, time - span.start, span.end - time))
            for span in self.text.at(time)
        )
        return math.log(2 + worth)

    def own_text(self, time: float, others: Iterable[float]) -> float:
        """How much text a moment shows that the others do not. A watermark counts for little."""
        new = self.lines(time).difference(*map(self.lines, others))
        worths = (min(1.0, len(line) / 6) / self._showings.get(line, 1) ** 0.5 for line in new)
        return math.fsum(worths)  # Exact, so that the set's order, which varies, changes nothing.

    def distance(self, one: float, other: float) -> float:
        """How much two of `times` differ in picture, from 0 to 1."""
        return float(np.abs(self._thumbnails[one] - self._thumbnails[other]).mean())

    def look_alikes(self, time: float) -> list[float]:
        """All the other `times`, the most alike in picture first."""
        others = (other for other in self.times if other != time)
        return sorted(others, key=lambda other: self.distance(time, other))

    def overview(self, count: int) -> list[float]:
        """Up to `count` of `times` that between them show every kind of scene, in order."""
        unlike = dict.fromkeys(self.times, 1.0)
        chosen: list[float] = []
        while unlike and len(chosen) < count:
            chosen.append(newest := max(unlike, key=unlike.__getitem__))
            del unlike[newest]
            unlike = {t: min(gap, self.distance(t, newest)) for t, gap in unlike.items()}
        return sorted(chosen)

    @cached_property
    def _showings(self) -> Counter[str]:
        return Counter(line for time in self.times for line in self.lines(time))

    @cached_property
    def _previews(self) -> list[Image.Image]:
        """Shrunk from whole frames, which the cache then holds for the requests."""
        factor = max(1, max(self.frames.size) // _PREVIEW_PIXELS)
        return [frame.reduce(factor) for frame in self.frames.frames_at(self.times)]

    @cached_property
    def _thumbnails(self) -> dict[float, NDArray[np.float32]]:
        size, scale = (_THUMBNAIL_PIXELS,) * 2, self._previews[0].width / self.frames.size[0]
        left, top, right, bottom = (round(edge * scale) for edge in self.content_box)
        small = (each.crop((left, top, right, bottom)).resize(size) for each in self._previews)
        pixels = (np.asarray(each, np.float32) / np.float32(255) for each in small)
        return dict(zip(self.times, pixels, strict=True))
