"""Linear attention in a packed row: each prompt continues from a copy of the prefix's state.

Such a layer has no keys for a mask to hide. It sums all that it has read into one state.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import torch

from reeltext.models.local.masks import SHARED

Layer = Callable[..., torch.Tensor]


@dataclass
class State:
    """One layer's memory, with the methods that it expects of transformers' cache.

    Unlike that cache it never writes into a tensor, so a copy is free and gradients pass through.
    """

    last_inputs: torch.Tensor | None = None
    """[batch, channels, kernel]: what the layer's convolution read last."""
    summary: torch.Tensor | None = None
    """[batch, heads, key size, value size]."""

    def get_conv_state(self, _layer: int, **_unused: int) -> None:
        """Return no state, or the layer would update it in place."""

    def update_conv_state(
        self, inputs: torch.Tensor, _layer: int, conv_kernel_size: int, **_unused: int
    ) -> torch.Tensor:
        before = self.last_inputs
        if before is None:
            before = inputs.new_zeros(*inputs.shape[:2], conv_kernel_size)
        joined = torch.cat([before, inputs], dim=-1)
        self.last_inputs = joined[..., -conv_kernel_size:].clone()
        return joined

    def get_recurrent_state(self, _layer: int, **_unused: int) -> torch.Tensor | None:
        return self.summary

    def get_recurrent_states_to_keep(self, _layer: int) -> int:
        return 0

    def update_recurrent_state(self, summary: torch.Tensor, _layer: int) -> None:
        self.summary = summary


def read_by_owner(
    layer: Layer, hidden: torch.Tensor, owners: list[int], states: dict[int, State]
) -> torch.Tensor:
    """A layer's output for [1, tokens, width] inputs. `states`, by owner, is brought up to date."""
    if len(set(owners)) == len(owners) and states.keys() >= set(owners):
        return _step_together(layer, hidden, owners, states)
    runs = [(owner, len(list(tokens))) for owner, tokens in groupby(owners)]
    outputs = []
    for (owner, _), part in zip(runs, hidden.split([n for _, n in runs], dim=1), strict=True):
        states[owner] = replace(states.get(owner) or states.get(SHARED) or State())
        outputs.append(layer(part, cache=states[owner]))
    return torch.cat(outputs, dim=1)


def _step_together(
    layer: Layer, hidden: torch.Tensor, owners: list[int], states: dict[int, State]
) -> torch.Tensor:
    """One token for each owner, as a batch."""
    parts: Any = [(states[owner].last_inputs, states[owner].summary) for owner in owners]
    batch: Any = State(*(torch.cat(tensors) for tensors in zip(*parts, strict=True)))
    output = layer(hidden.transpose(0, 1), cache=batch)
    states.update(zip(owners, map(State, batch.last_inputs.split(1), batch.summary.split(1))))  # noqa: B905
    return output.transpose(0, 1)


@contextmanager
def reading_by_owner(
    decoder: Any, owners: list[int], states_of: Callable[[int], dict[int, State]]
) -> Iterator[None]:
    """Have a decoder's linear attention keep owners apart. `states_of` takes a layer's number."""

    def forward(layer: Layer, number: int, hidden_states: torch.Tensor, **_: Any) -> torch.Tensor:
        return read_by_owner(layer, hidden_states, owners, states_of(number))

    with ExitStack() as restoring:
        for number, block in enumerate(decoder.layers):
            if linear := getattr(block, "linear_attn", None):
                linear.forward = partial(forward, linear.forward, number)
                restoring.callback(delattr, linear, "forward")
        yield
