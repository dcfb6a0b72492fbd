"""NUPI (TextVidBench, Appendix E): LongRoPE's evolutionary search for one factor a frequency."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import TypeAlias

Factors: TypeAlias = tuple[float, ...]

SWITCH_SHARE = 400 * 67 / 32_768
"""The share of the context above which NUPI applies: the paper's 400 frames on MiniCPM-V 2.6."""

_FULL_POPULATION, _FULL_BUDGET = 64, 1344
_MUTATION_PROBABILITY, _CROSSOVER_PROBABILITY = 0.3, 0.15
_STEPS_PER_UNIT = 100
"""Factors are searched in hundredths."""
_MAX_FACTOR_PER_SCALE = 1.25
_CROSSING_TRIES, _MUTATING_TRIES = 20, 1000
_YARN_TURNS = (1, 32)
"""YaRN's alpha and beta: the turns within the context between which its ramp runs."""


def attention_scale(scale: float, context: int) -> float:
    """LongRoPE's correction for attention spread over more tokens. It is not searched."""
    return math.sqrt(1 + math.log(scale) / math.log(context))


def known_scalings(frequencies: Sequence[float], scale: float, context: int) -> dict[str, Factors]:
    """PI, NTK and YaRN as factors on the search's grid, for `scale` times the trained context."""
    few, many = _YARN_TURNS
    turns = [context * frequency / math.tau for frequency in frequencies]
    kept = [min(max((count - few) / (many - few), 0), 1) for count in turns]
    last = len(frequencies) - 1
    exact = {
        "pi": [scale for _ in frequencies],
        "ntk": [scale ** (place / last) for place in range(last + 1)],
        "yarn": [1 / (share + (1 - share) / scale) for share in kept],
    }
    return {
        name: tuple(round(f * _STEPS_PER_UNIT) / _STEPS_PER_UNIT for f in row)
        for name, row in exact.items()
    }


def search(
    loss: Callable[[Factors], float], seeds: Sequence[Factors], scale: float, budget: int, seed: int
) -> dict[Factors, float]:
    """The loss of each candidate, in the order tried: at most `budget`, starting with `seeds`.

    Candidates never fall from one frequency to the next, and lie from 1 to 1.25 × `scale`. They
    depend only on `seed` and on earlier losses, so a `loss` that remembers makes this resumable.
    """
    losses: dict[Factors, float] = {}
    breeder = _Breeder(Random(seed), losses, _MAX_FACTOR_PER_SCALE * scale)
    for candidate in breeder.candidates(seeds, _population(budget)):
        if len(losses) >= budget:
            break
        if candidate not in losses:
            value = loss(candidate)
            losses[candidate] = value if math.isfinite(value) else math.inf
    return losses


def _population(budget: int) -> int:
    """The population: LongRoPE's 64 at its own budget, and fewer so that a small search evolves."""
    return max(4, min(_FULL_POPULATION, round(_FULL_POPULATION * (budget / _FULL_BUDGET) ** 0.5)))


class _Breeder:
    """Proposes candidates by mutating and crossing the best so far."""

    def __init__(self, random: Random, losses: dict[Factors, float], ceiling: float) -> None:
        self._random = random
        self._losses = losses
        self._ceiling = ceiling

    def candidates(self, seeds: Sequence[Factors], population: int) -> Iterator[Factors]:
        """The seeds, and then generation after generation, until no new candidate can be found."""
        yield from seeds
        for _ in range(population - len(seeds)):
            yield from self._mutant(seeds)
        while True:
            tried = len(self._losses)
            parents = sorted(self._losses, key=self._losses.__getitem__)[: population // 2]
            for breed in (self._mutant, self._cross):
                for _ in range(population // 4):
                    yield from breed(parents)
            if len(self._losses) == tried:
                return

    def _mutant(self, parents: Sequence[Factors]) -> Iterator[Factors]:
        parent = self._random.choice(parents)
        for _ in range(_MUTATING_TRIES):
            bounded = [1.0, *parent, self._ceiling]
            for place in range(1, len(bounded) - 1):
                if self._random.random() < _MUTATION_PROBABILITY:
                    low, high = (
                        int(bounded[place + side] * _STEPS_PER_UNIT + 1e-6) for side in (-1, 1)
                    )
                    bounded[place] = self._random.randint(low, high) / _STEPS_PER_UNIT
            if (child := tuple(bounded[1:-1])) not in self._losses:
                yield child
                return

    def _cross(self, parents: Sequence[Factors]) -> Iterator[Factors]:
        first, second = (self._random.choice(parents) for _ in range(2))
        for _ in range(_CROSSING_TRIES):
            child = list(first)
            for place, factor in enumerate(second):
                if self._random.random() < _CROSSOVER_PROBABILITY:
                    child[place] = factor
                    if tuple(child) not in self._losses and all(a <= b for a, b in pairwise(child)):
                        yield tuple(child)
                        return
        yield from self._mutant(parents)
