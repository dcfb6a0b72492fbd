"""Mixes the sets by weight, stage by stage."""

import math
from collections.abc import Iterable, Mapping

from reeltext.files import content_key
from reeltext.training.instructions.example import Example


def mix(examples: Iterable[Example], weights: Mapping[str, float], seed: int) -> list[Example]:
    """The examples in training order, each as often as its set's weight says.

    A weight of 2.5 is twice, and half of them once more. The order, and which half, come from the
    seed and the ids, not from the order given.
    """
    listed = sorted(examples, key=lambda example: content_key(seed, example.id))
    dealt = []
    for name, weight in weights.items():
        own = [example for example in listed if example.set_name == name]
        for place in range(math.ceil(round(weight * len(own), 6))):
            lap, example = place // len(own), own[place % len(own)]
            dealt.append((example.stage, content_key(seed, example.id, lap), example))
    return [example for *_, example in sorted(dealt, key=lambda entry: entry[:2])]
