"""Runs of one recipe that differ only in their seed, and a difference measured over them."""

from collections.abc import Sequence
from dataclasses import replace
from math import hypot

import numpy as np
from numpy.typing import ArrayLike

from reeltext.metrics.intervals import t_quantile
from reeltext.metrics.paired import Difference, paired_difference
from reeltext.training.finetune import Finetune


def reseeded(finetune: Finetune, count: int) -> list[Finetune]:
    """The fine-tune itself, and then one like it for each of the following seeds."""
    first, others = finetune.settings.seed, []
    for seed in range(first + 1, first + count):
        changes = finetune.written | {"seed": seed, "ablation_seeds": 1}
        name = f"{finetune.name}-seed-{seed}"
        others.append(Finetune.declare(finetune.study, name, changes, afresh=True))
    return [finetune, *others]


def difference_over_seeds(
    first: Sequence[ArrayLike], second: Sequence[ArrayLike], videos: ArrayLike
) -> Difference:
    """The paired difference of two [seeds, items] tables of scores from 0 to 1.

    A side with no seed may be one row. Videos and seeds are both samples, so their margins add
    in quadrature.
    """
    ours, theirs = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    gap = paired_difference(ours.mean(axis=0), theirs.mean(axis=0), videos, 1)
    by_seed = (ours - theirs).mean(axis=1)
    if gap.ci_low is None or gap.ci_high is None or len(by_seed) < 2:
        return gap
    spread = t_quantile(len(by_seed)) * float(by_seed.std(ddof=1)) / len(by_seed) ** 0.5
    return replace(
        gap,
        ci_low=max(-1.0, gap.value - hypot(gap.value - gap.ci_low, spread)),
        ci_high=min(1.0, gap.value + hypot(gap.ci_high - gap.value, spread)),
    )
