"""Which examples each training step takes, and at what rate. It needs no torch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class OptimizerStep:
    """One update of the weights."""

    stage: int
    place: int
    """How many steps of its stage come before it."""
    examples: tuple[int, ...]
    rate: float


def plan_steps(
    stages: Sequence[int],
    *,
    epochs: int,
    batch: int,
    rate: float,
    warmup: float,
    seed: int,
    limit: int | None = None,
) -> list[OptimizerStep]:
    """The steps of a run, given each example's stage. Each stage warms up, and then decays.

    The plan is the same for any number of processes, and an epoch's last batch may be short.
    Under a `limit` the stages shrink in proportion, and the last keeps at least one step.
    """
    planned: dict[int, list[tuple[int, ...]]] = {}
    for stage in sorted(set(stages)):
        own = [index for index, its in enumerate(stages) if its == stage]
        batches = planned[stage] = []
        for epoch in range(epochs):
            order = Random(f"{seed}/{stage}/{epoch}").sample(own, len(own))
            batches += [tuple(order[first : first + batch]) for first in range(0, len(own), batch)]
    total = sum(map(len, planned.values()))
    allowed, passed = min(total, limit or total), 0
    steps: list[OptimizerStep] = []
    for stage, whole in planned.items():
        passed += len(whole)
        batches = whole[: passed * allowed // total - len(steps)]
        steps += [
            OptimizerStep(stage, place, examples, rate * _share(place, len(batches), warmup))
            for place, examples in enumerate(batches)
        ]
    return steps


def _share(place: int, total: int, warmup: float) -> float:
    """A step's share of the peak rate. It is never 0, so no step of a short run is wasted."""
    rising = math.ceil(warmup * total)
    if place < rising:
        return (place + 1) / (rising + 1)
    return (1 + math.cos(math.pi * (place - rising) / (total - rising))) / 2
