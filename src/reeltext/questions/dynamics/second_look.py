"""Reading an unsure counter again, in several ways.

Game fonts are heavy and their zeros are dotted, so OCR takes 0 for 8 or misses the line. Knowing
the place spares the detector, and thinner strokes open the digits up.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter, ImageOps, ImageStat

from reeltext.questions.dynamics.counters import (
    Counter,
    Shown,
    form_of,
    values_of,
    without_repeats,
)
from reeltext.questions.video_text import VideoText
from reeltext.questions.wording import digits
from reeltext.text.engine import Engine, quad_of

VERSION = 1
"""Raise it when a change here changes what is read."""
_LEAST_CONFIDENCE = 0.8
_LINE_HEIGHT = 96
_THINNINGS = 5
_LONGEST_OVERRUN = 30
"""Seconds for which the place is still watched after the timeline lost the line."""


def look_again(counter: Counter, screen: VideoText, engine: Engine) -> Counter:
    """The counter with its values read anew; as it was, if that finds no change."""
    end, duration = counter.shown[-1].end, screen.video.duration
    # One look at each value that the timeline has, and one at each second that it has none for.
    ends = {math.ceil(each.start): each.end for each in counter.shown}
    known = {time for first, stop in ends.items() for time in range(first + 1, math.ceil(stop))}
    seconds = range(min(ends), math.ceil(min(end + _LONGEST_OVERRUN, duration)))
    times = [time for time in seconds if time not in known]
    readings: dict[int, list[str]] = {}
    for time, frame in zip(times, screen.file.frames_at(times), strict=True):
        if values := _readings(frame.crop(counter.box), counter, engine):
            readings[time] = values
        elif time >= end:
            break
    shown = without_repeats(
        [
            Shown(value, float(time), ends.get(time, min(time + 1.0, duration)))
            for time, value in zip(readings, steadiest(list(readings.values())), strict=True)
        ]
    )
    return replace(counter, shown=shown) if len(shown) > 1 else counter


def _readings(crop: Image.Image, counter: Counter, engine: Engine) -> list[str]:
    """The first value read and those that differ from it in 0 or 8 alone, commonest first."""
    values = []
    for picture in _variants(crop):
        box = quad_of((0, 0, picture.width, picture.height))
        ((text, confidence),) = engine.recognise(np.asarray(picture.convert("RGB")), [box])
        if confidence >= _LEAST_CONFIDENCE and form_of(text) == counter.form:
            values.append(values_of(text)[counter.slot])
    alike = (value for value in values if value.replace("8", "0") == values[0].replace("8", "0"))
    return sorted(dict.fromkeys(alike), key=values.count, reverse=True)


def _variants(crop: Image.Image) -> Iterator[Image.Image]:
    yield crop
    scaled = crop.resize((math.ceil(crop.width * _LINE_HEIGHT / crop.height), _LINE_HEIGHT))
    # Brightness, unlike grey, keeps pure red or blue apart from a dark ground.
    ink = ImageOps.autocontrast(scaled.convert("HSV").getchannel("V"))
    if ImageStat.Stat(ink).median[0] > 127:
        ink = ImageOps.invert(ink)
    for _ in range(_THINNINGS):
        ink = ink.filter(ImageFilter.MinFilter(3))
        yield ink


def steadiest(choices: Sequence[Sequence[str]]) -> list[str]:
    """One value from each list, so that they change least in all. Ties go to earlier choices."""
    costs: dict[str, tuple[int, int]] = {}
    steps: list[dict[str, str]] = []
    for values in choices:
        best = {
            value: min(
                (
                    ((change + abs(int(digits(value)) - int(digits(last))), ranks + rank), last)
                    for last, (change, ranks) in costs.items()
                ),
                default=((0, rank), value),
            )
            for rank, value in enumerate(values)
        }
        costs = {value: cost for value, (cost, _last) in best.items()}
        steps.append({value: last for value, (_cost, last) in best.items()})
    path = sorted(costs, key=costs.__getitem__)[:1]
    for step in reversed(steps[1:]):
        path.append(step[path[-1]])
    return path[::-1]
