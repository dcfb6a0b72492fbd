"""Dividing a video into stretches that are read apart, and joining what they found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reeltext.text import likeness
from reeltext.text.boxes import same_place
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Sample, Span
from reeltext.video.facts import Size

MAX_CLOSE_SECONDS = 120
"""A build reads a video up to this long closely, since it may need every line. Others, coarsely."""
_MAX_STRETCH_SAMPLES = 180
"""At most about a minute of one core's work."""


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """A part of a video, and how to read it."""

    start: float
    end: float
    size: Size
    step: float
    """The seconds between samples."""
    choice: EngineChoice
    coarse: bool = False


@dataclass(frozen=True)
class StretchText:
    """What a stretch shows. Its spans have no roles yet."""

    samples: list[Sample]
    spans: list[Span]
    languages: tuple[str, ...]
    """Those that it was read with, whether they were named or found."""
    has_doubts: bool
    """Whether any large, clear line was left unread, which another language might read."""


def divide(duration: float, size: Size, step: float, choice: EngineChoice) -> list[Stretch]:
    """A build's stretches of a video. They are the same on every machine, and so is the text."""
    whole = Stretch(start=0.0, end=duration, size=size, step=step, choice=choice)
    if duration <= MAX_CLOSE_SECONDS:
        return [whole]
    samples = math.ceil(duration / step)
    count = 2 * math.ceil(samples / _MAX_STRETCH_SAMPLES / 2)  # Even, to keep two cores busy.
    cuts = [*(round(samples * n // count * step, 6) for n in range(count)), duration]
    return [replace(whole, start=start, end=end, coarse=True) for start, end in pairwise(cuts)]


def stitch(parts: Sequence[StretchText]) -> tuple[list[Sample], list[Span]]:
    """One video's samples and spans from those of its stretches, which are given in order."""
    samples, spans = list(parts[0].samples), list(parts[0].spans)
    for part in parts[1:]:
        first, *others = part.samples
        # A stretch's first sample had none to be compared with.
        samples += [replace(first, change=(others or samples[-1:])[0].change), *others]
        reaching = [index for index, span in enumerate(spans) if span.end >= first.time]
        for span in part.spans:
            earlier = reaching if span.start <= first.time else ()
            index = next((i for i in earlier if _continues(spans[i], span)), None)
            if index is None:
                spans.append(span)
            else:
                reaching.remove(index)
                spans[index] = _joined(spans[index], span)
    return samples, spans


def _continues(old: Span, new: Span) -> bool:
    """Whether two spans that meet at a cut are one line, perhaps misread on one side."""
    if likeness.identity(old.text) == likeness.identity(new.text):
        return same_place(old.box, new.box) or old.moving or new.moving
    return same_place(old.box, new.box) and (
        likeness.looks_the_same(old.text, new.text) or likeness.is_misspelling(old.text, new.text)
    )


def _joined(old: Span, new: Span) -> Span:
    best = max(old, new, key=lambda span: span.confidence)
    return replace(best, start=old.start, end=new.end, moving=old.moving or new.moving)
