"""The frame at which a line comes or goes, found by its strokes and with no OCR."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from reeltext.text.boxes import core, height, padded, width
from reeltext.text.engine import Picture
from reeltext.text.reading.change import Mask, densest, pixels_of, strong_level
from reeltext.text.span import Box, Window

Strokes = NDArray[np.int16]
_KEPT_SECONDS = 0.5
"""Beyond the two intervals around a sample."""
_STEADY_SECONDS = 0.15
_MIN_STROKE_LEVELS = 6
"""Below this contrast lies a codec's noise."""
_FADED_SHARE = 0.55
_MIN_GONE_SHARE = 0.015
"""The share of a line's strokes that must differ in another frame for the two to be told apart."""
_MIN_REDRAWN_SHARE = 0.45
_MIN_FOLLOWED_CORRELATION = 0.7
_MIN_WHOLE_SHARE = 0.35
_MIN_RETOUCHED_SHARE = 0.15
"""Of the strokes around one character: about what a question mark has more than a full stop."""
_MAX_GAP_LIKENESS, _MIN_SHOWN_LIKENESS = 0.3, 0.75
"""How much of a line's strokes is left while it is gone, and while it shows."""
_BRIEF_CONTRAST, _BRIEF_DENSITY, _BRIEF_WINDOW = 40, 40, (24, 8)


@dataclass(frozen=True)
class Edge:
    """When a line is first whole, or first gone."""

    time: float
    still: bool = False
    """Whether it held its place."""
    redrawn: bool = False
    """Whether it held still, and then letters of it were wiped out: no misreading does that."""
    whole: bool = False
    """Whether most of it came or went at once, unlike a line that is typed."""


class Thumbnails:
    """Small grey copies of the last few seconds' frames, in which lines are timed.

    Boxes are in the pixels of the whole frames.
    """

    def __init__(self, steady_seconds: float = _STEADY_SECONDS) -> None:
        """A stroke holds still if it is the same `steady_seconds` earlier or later."""
        self._steady_seconds = steady_seconds
        self._times: list[float] = []
        self._greys: list[Picture] = []
        self._strokes: dict[float, Strokes] = {}
        self._scale = 1.0

    def extend(self, thumbnails: Sequence[tuple[float, Picture]], frame_width: int) -> None:
        for time, grey in thumbnails:
            self._times.append(time)
            self._greys.append(grey)
            self._scale = grey.shape[1] / frame_width

    def forget(self, before: float) -> None:
        first = self._place(before - _KEPT_SECONDS)
        for time in self._times[:first]:
            self._strokes.pop(time, None)
        del self._times[:first], self._greys[:first]

    def is_moving(self, start: float, end: float) -> bool:
        """Whether much of the picture changes all the while, as a camera's does."""
        times = np.linspace(start, end, 4)
        greys = [self._greys[self._place(time)][::2, ::2] for time in times]
        shares = ((cv2.absdiff(a, b) > 2 * _MIN_STROKE_LEVELS).mean() for a, b in pairwise(greys))
        return bool(median(shares) > 0.01)

    def edge(self, box: Box, time: float, other: float, *, moving: bool) -> Edge | None:
        """Where a line that shows at `time` stops showing, on the way to the `other` time.

        None if it does not seem to stop.
        """
        own, far = self._place(time), self._place(other)
        way = 1 if other > time else -1
        path, area = range(own + way, far + way, way), self._area(box)
        strokes = self._at(own)[area]
        if not path or min(strokes.shape) < 2:
            return None
        strong = _strong(strokes)
        steady = strong & self._steady(time, area)
        still = not moving and bool(steady.sum() >= 0.5 * strong.sum())
        whole = False
        if not still:
            lost, redrawn = self._lost(box, own, path), False
            lost = path[len(path) // 2] if lost is None and not moving else lost
        else:
            gone = steady & _differs(strokes, self._at(far)[area])
            if gone.sum() <= max(1, _MIN_GONE_SHARE * steady.sum()):
                return None
            lost, redrawn = (
                self._faded(area, gone, own, path),
                densest(gone, steady) > _MIN_REDRAWN_SHARE,
            )
            whole = bool(_differs(strokes, self._at(lost)[area])[steady].mean() > _MIN_WHOLE_SHARE)
        if lost is None:
            return None
        moment = self._times[lost] if way > 0 else min(time, self._times[lost + 1])
        return Edge(moment, still, redrawn, whole)

    def gap(self, box: Box, time: float, later: float) -> Window | None:
        """When a still line that shows at both times is gone between them, if it ever is."""
        own, far, area = self._place(time), self._place(later), self._area(box)
        strokes = self._at(own)[area]
        if far - own < 2 or min(strokes.shape) < 2 or not (strong := _strong(strokes)).any():
            return None
        look = strokes[strong].astype(np.float32)
        likeness = [
            self._at(each)[area][strong] @ look / (look @ look) for each in range(own, far + 1)
        ]
        if min(likeness) > _MAX_GAP_LIKENESS or likeness[-1] < _MIN_SHOWN_LIKENESS:
            return None
        gone = own + np.flatnonzero(np.less(likeness, _FADED_SHARE))
        return self._times[gone[0]], self._times[gone[-1] + 1]

    def is_retouched(self, box: Box, time: float, other: float) -> bool:
        """Whether a still line has a mark's worth of strokes at only one of the two times."""
        area = self._area(box)
        for own, far in ((time, other), (other, time)):
            strokes = self._at(self._place(own))[area]
            if min(strokes.shape) < 2:
                return False
            steady = _strong(strokes) & self._steady(own, area)
            gone = steady & _differs(strokes, self._at(self._place(far))[area])
            if densest(gone, steady) > _MIN_RETOUCHED_SHARE:
                return True
        return False

    def shows_the_same(self, box: Box, time: float, other: float) -> bool:
        """Whether all the strokes in a box are also there at the `other` time."""
        area = self._area(box)
        strokes, others = (self._at(self._place(each))[area] for each in (time, other))
        if min(strokes.shape) < 2:
            return True
        strong = _strong(strokes)
        return densest(strong & _differs(strokes, others), strong) <= _MIN_REDRAWN_SHARE

    def was_there(self, box: Box, time: float, earlier: float) -> bool:
        """Whether a line surely showed at an `earlier` time too, to its last character."""
        area = self._area(box)
        strokes, others = (self._at(self._place(each))[area] for each in (time, earlier))
        if min(strokes.shape) < 2 or not (strong := _strong(strokes)).any():
            return False
        return densest(strong & _differs(strokes, others), strong) <= _MIN_RETOUCHED_SHARE

    def brief_rows(self, time: float, before: float, after: float, rows: int) -> Mask:
        """The frame's rows on which dense strokes hold still that neither other time shows."""
        own = _uprights(self._greys[self._place(time)])
        strong = new = np.abs(own) > _BRIEF_CONTRAST
        for other in (before, after):
            new = new & _differs(own, _uprights(self._greys[self._place(other)]))
        dense = np.zeros(len(own), np.bool_)
        for moment in (
            (time - self._steady_seconds, time + self._steady_seconds) if new.any() else ()
        ):
            held = 5 * np.abs(own - _uprights(self._greys[self._place(moment)])) < np.abs(own)
            brief, loose = (_density(mask) for mask in (new & held, strong & ~held))
            dense |= ((brief > _BRIEF_DENSITY) & (brief > loose)).any(axis=1)
        return np.take(dense, np.arange(rows) * len(dense) // rows)

    def _steady(self, time: float, area: tuple[slice, slice]) -> Mask:
        """The strokes that are the same a moment earlier, or a moment later."""
        own = self._at(self._place(time))[area]
        moments = [
            each for each in (time - self._steady_seconds, time + self._steady_seconds) if each >= 0
        ]
        others = (self._at(self._place(each))[area] for each in moments)
        alike = [3 * np.abs(own - other) < np.abs(own) for other in others]
        return np.asarray(np.logical_or.reduce(alike), dtype=bool)

    def _faded(self, area: tuple[slice, slice], gone: Mask, own: int, path: range) -> int:
        """The first frame that is nearer to the path's last than to the line, where they differ."""
        far = self._at(path[-1])[area][gone].astype(np.float32)
        towards = self._at(own)[area][gone] - far
        least = _FADED_SHARE * (towards @ towards)
        return next(each for each in path if (self._at(each)[area][gone] - far) @ towards < least)

    def _lost(self, box: Box, own: int, path: range) -> int | None:
        """The first frame in which a moving line cannot be followed, or is no longer whole."""
        rows, columns = self._area(box)
        look = self._greys[own][rows, columns]
        left, top, reach = columns.start, rows.start, max(4, 2 * min(look.shape))
        for place in path:
            x, y = max(0, left - reach), max(0, top - reach // 4)
            bottom, right = top + len(look) + reach // 4, left + look.shape[1] + reach
            around = self._greys[place][y:bottom, x:right]
            fits = cv2.matchTemplate(around, look, cv2.TM_CCOEFF_NORMED)
            _worst, best, _where, (across, down) = cv2.minMaxLoc(fits)
            if best < _MIN_FOLLOWED_CORRELATION:
                return place
            left, top = x + across, y + down
            # It may grow or turn as it goes.
            look = around[down : down + len(look), across : across + look.shape[1]]
        return None

    def _area(self, box: Box) -> tuple[slice, slice]:
        inner = core(box) if width(box) >= height(box) else padded(box, -width(box) / 8, 0)
        left, top, right, bottom = (side * self._scale for side in inner)
        return pixels_of((left, top, right, bottom))

    def _place(self, time: float) -> int:
        """The index of the thumbnail on show."""
        return max(0, bisect_right(self._times, time + 0.0005) - 1)

    def _at(self, place: int) -> Strokes:
        time, grey = self._times[place], self._greys[place]
        if time not in self._strokes:
            strokes = cv2.subtract(grey, cv2.blur(grey, (9, 9)), dtype=cv2.CV_16S)
            self._strokes[time] = np.asarray(strokes, np.int16)
        return self._strokes[time]


def _strong(strokes: Strokes) -> Mask:
    contrast = np.abs(strokes)
    strong: Mask = contrast > max(_MIN_STROKE_LEVELS, 0.4 * strong_level(contrast))
    return strong


def _uprights(grey: Picture) -> Strokes:
    """The contrast from left to right, which letters have and a horizon has not."""
    return np.asarray(cv2.Sobel(grey, cv2.CV_16S, 1, 0, ksize=1), np.int16)


def _density(mask: Mask) -> Picture:
    """The share of set pixels around each pixel, out of 255."""
    return np.asarray(cv2.blur(mask.view(np.uint8) * np.uint8(255), _BRIEF_WINDOW))


def _differs(own: Strokes, other: Strokes) -> Mask:
    """Where a stroke has lost half of its contrast, or more."""
    weaker: Mask = 2 * other * np.sign(own) < np.abs(own)
    return weaker
