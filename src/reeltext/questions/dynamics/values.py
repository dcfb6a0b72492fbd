"""Reads the numbers in a line of text, and reasons about a series of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from reeltext.text.likeness import letters

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_VALUE = re.compile(rf"({_NUMBER}(?:(?:[-–:/]| [-–:/] ){_NUMBER})*)")
"""A number, or several that belong together: `1,250`, `2-1`, `21:19`."""
_MAX_VALUES_IN_A_CLIP = 16
"""More would neither be on the frames that a model gets nor fit in its reply."""


@dataclass(frozen=True)
class ShownValue:
    """One value, and when it is on screen."""

    value: str
    start: float
    end: float


def form_of(text: str) -> tuple[str, ...]:
    """The letters before, between and after a line's values, which stay when those change."""
    return tuple(map(letters, _VALUE.split(text)[::2]))


def values_of(text: str) -> list[str]:
    """A line's values, from the left."""
    return _VALUE.findall(text)


def without_repeats(shown: Sequence[ShownValue]) -> tuple[ShownValue, ...]:
    """The series with each run of equal values made one."""
    runs = (list(run) for _, run in groupby(shown, key=lambda each: each.value.replace(" ", "")))
    return tuple(ShownValue(run[0].value, run[0].start, run[-1].end) for run in runs)


def label_of(text: str, slot: int) -> str:
    """The words before a line's value, or else after it; empty if it has none."""
    parts = _VALUE.split(text)
    sides = [parts[2 * slot], parts[2 * slot + 2]]
    if parts[0] == "" and len(parts) > 3:  # As in "3 lives 20 coins".
        sides.reverse()
    labels = (side.strip(" .:=|/-$€£¥#%") for side in sides)
    return next((label for label in labels if re.search(r"[^\W\d]{2}", label)), "")


def is_clock(shown: Sequence[ShownValue]) -> bool:
    """Whether it looks like a time, counts down at one pace, or counts up once a second."""
    steps = list(pairwise(shown))
    if all(re.fullmatch(r"\d+(:[0-5]\d)+(\.\d+)?", each.value) for each in shown):
        # Only in a score, such as 21:19, does the first part change alone time and again.
        first_alone = sum(one.value[-3:] == later.value[-3:] for one, later in steps)
        return first_alone <= 0.2 * len(steps)
    if len(steps) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", each.value) for each in shown):
        return False
    rates = [(float(b.value) - float(a.value)) / (b.start - a.start) for a, b in steps]
    usual = median(rates)
    if usual < 0:
        return sum(abs(rate / usual - 1) < 0.25 for rate in rates) >= 0.65 * len(rates)
    # The first value was already there, so its time says nothing.
    return sum(abs(rate - 1) < 0.12 for rate in rates[1:]) >= 0.8 * len(rates[1:])


def is_typed(shown: Sequence[ShownValue]) -> bool:
    """Whether each value only adds digits to the one before."""
    return all(later.value.startswith(one.value) for one, later in pairwise(shown))


def clips_of(shown: Sequence[ShownValue], max_seconds: float) -> Iterator[tuple[ShownValue, ...]]:
    """The series cut into clips of two values or more. A long-held value is trimmed."""
    first = 0
    while first < len(shown) - 1:
        start = max(shown[first].start, shown[first + 1].start - max_seconds / 2)
        limit = start + max_seconds
        later = shown[first + 1 : first + _MAX_VALUES_IN_A_CLIP]
        clip = [replace(shown[first], start=start), *(each for each in later if each.start < limit)]
        clip[-1] = replace(clip[-1], end=min(clip[-1].end, limit))
        yield tuple(clip)
        # The last value begins the next clip too, so that no change falls between two.
        first += len(clip) - 1
