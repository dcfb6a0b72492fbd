"""Draws a reply's tokens at a temperature, reproducibly."""

from random import Random

import torch


class Sampler:
    """One reply's draws. They depend on its key alone, and not on what is answered beside it."""

    def __init__(self, key: str, temperature: float) -> None:
        self._random = Random(key)
        self._temperature = temperature

    def draw(self, logits: torch.Tensor) -> int:
        """The next token, given [vocabulary] logits."""
        scaled = (logits.float() - logits.max()) / self._temperature
        cumulative = scaled.softmax(dim=-1).cumsum(dim=-1)
        below = cumulative < (1 - self._random.random()) * cumulative[-1]
        return int(below.sum())

    def __call__(self, _ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        """As a logits processor for `generate`: [1, vocabulary] logits that allow only the draw."""
        forced = torch.full_like(logits, -torch.inf)
        forced[0, self.draw(logits[0])] = 0
        return forced
