"""Reads one place's value again, several times a second."""

from collections.abc import Sequence
from itertools import groupby

from reeltext.questions.dynamics.places import Place
from reeltext.questions.dynamics.values import ShownValue, without_repeats
from reeltext.questions.frame_reader import FrameReader
from reeltext.text.boxes import height, padded
from reeltext.text.span import Box, Window

_LOOKS_PER_SECOND = 6
_MIN_OCR_CONFIDENCE = 0.9
_MIN_LOOKS = 2


def follow(place: Place, window: Window, reader: FrameReader) -> tuple[ShownValue, ...]:
    """The values on which two crops agree in two frames running. Any other reading is flicker."""
    times, size = _times(place, window), height(place.box)
    seen = _sure_values(place, place.box, times, reader)
    # Most places never change, and then one crop is enough to tell.
    if len({value for value, _time in seen}) > 1:
        wider = padded(place.box, size / 8, size / 8)
        again = set(_sure_values(place, wider, [time for _value, time in seen], reader))
        seen = [each for each in seen if each in again]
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


def _sure_values(
    place: Place, box: Box, times: Sequence[float], reader: FrameReader
) -> list[tuple[str, float]]:
    """Each value that is surely read in a box, with its time."""
    return [
        (value, time)
        for (reading,), time in zip(reader.watch(times, [box]), times, strict=True)
        if reading.confidence >= _MIN_OCR_CONFIDENCE and (value := place.value_in(reading.text))
    ]
