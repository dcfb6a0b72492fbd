"""Finds a video's cuts from how much each of its samples changed."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from reeltext.text.span import Sample, Window

_MIN_CHANGE = 0.02
"""A new slide may change as small a share of the picture as this."""
_MIN_RISE = 2.0
"""How many times more a cut changes than the samples around it do."""
_NEIGHBOUR_SAMPLES = 5


def shots_of(samples: Sequence[Sample], duration: float) -> list[Window]:
    """The stretches between cuts. A cut within fast motion is missed."""
    changes = [sample.change for sample in samples[1:]]
    cuts = []
    for place, sample in enumerate(samples[1:]):
        around = (
            changes[max(0, place - _NEIGHBOUR_SAMPLES) : place]
            + changes[place + 1 : place + 1 + _NEIGHBOUR_SAMPLES]
        )
        if sample.change >= max(_MIN_CHANGE, _MIN_RISE * median(around or [0.0])):
            cuts.append(sample.time)
    return list(pairwise([0.0, *cuts, duration])) if samples else []
