"""Compares the logits of two ways of answering, for a model whose replies all have one length."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from reeltext.models.local.families.base import Network


class Recording:
    """What the model's head gives, step by step, for each pack or lone prompt in turn."""

    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._calls: list[torch.Tensor] = []

    @contextmanager
    def of(self, network: Network) -> Iterator[None]:
        head = network.get_output_embeddings()
        with head.register_forward_hook(lambda _head, _states, logits: self._calls.append(logits)):
            yield

    def last(self, prompts: int) -> torch.Tensor:
        """[prompts, steps, vocabulary], in float32."""
        calls = [logits.flatten(0, -2) for logits in self._calls]
        starts = range(0, len(calls), self._steps)
        packs = [torch.stack(calls[start : start + self._steps], dim=1) for start in starts]
        return torch.cat(packs)[-prompts:].float()


def distances(ours: torch.Tensor, theirs: torch.Tensor) -> torch.Tensor:
    """The length of their difference over that of `theirs`, at each step that can be compared.

    Both are [prompts, steps, vocabulary]. Once the two have chosen different tokens, as a near tie
    allows, they read different inputs, so later steps are left out.
    """
    parted = ours.argmax(dim=-1) != theirs.argmax(dim=-1)
    same_input = parted.cumsum(dim=1) == parted
    apart: torch.Tensor = (ours - theirs).norm(dim=-1) / theirs.norm(dim=-1)
    return apart[same_input]
