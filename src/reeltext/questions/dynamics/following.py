"""Reads one place's value again, several times a second."""

from collections.abc import Sequence
from itertools import groupby

from reeltext.questions.dynamics.places import Place
from reeltext.questions.dynamics.values import ShownValue, without_repeats
from reeltext.questions.frame_reader import FrameReader
from reeltext.text.boxes import height, padded
from reeltext.text.engine import Reading
from reeltext.text.span import Window

_LOOKS_PER_SECOND = 6
_MIN_OCR_CONFIDENCE = 0.9
_MIN_LOOKS = 2


def follow(place: Place, window: Window, reader: FrameReader) -> tuple[ShownValue, ...]:
    """The values on which two crops agree in two frames running. Any other reading is flicker."""
    times, size = _times(place, window), height(place.box)
    boxes = [place.box, padded(place.box, size / 8, size / 8)]
    values = [_agreed(place, readings) for readings in reader.watch(times, boxes)]
    seen = [(value, time) for value, time in zip(values, times, strict=True) if value]
    runs = ([*run] for _value, run in groupby(seen, key=lambda pair: pair[0]))
    return without_repeats(
        [
            ShownValue(
                run[0][0], run[0][1], min(window[1], round(run[-1][1] + 1 / _LOOKS_PER_SECOND, 2))
            )
            for run in runs
            if len(run) >= _MIN_LOOKS
        ]
    )


def _times(place: Place, window: Window) -> list[float]:
    """The times to read: several a second, but few between two samples that read alike."""
    start, end = window
    rate, held = _LOOKS_PER_SECOND, set[int]()
    for line in place.lines:
        first, last = max(line.start, start), min(line.end, end) - 1
        held.update(range(round(first * rate) + _MIN_LOOKS, int(last) * rate))
    steps = range(round(start * rate), int(end * rate))
    return [round(step / rate, 2) for step in steps if step not in held]


def _agreed(place: Place, readings: Sequence[Reading]) -> str | None:
    values = {place.value_in(reading.text) for reading in readings}
    is_sure = min(reading.confidence for reading in readings) >= _MIN_OCR_CONFIDENCE
    return values.pop() if is_sure and len(values) == 1 else None
