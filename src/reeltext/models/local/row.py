"""One row of tokens: a prefix, then many prompts that see the prefix but not each other."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch

from reeltext.models.local.attention import attend, attend_steadily, attending_with
from reeltext.models.local.families.base import Network
from reeltext.models.local.memory import require_memory

Kernel = Callable[..., torch.Tensor]

SHARED = -1
"""The owner of the prefix's tokens."""


def visibility(owners: torch.Tensor, newest: int) -> torch.Tensor:
    """[newest, tokens]: what each of the last `newest` tokens may attend to."""
    order = torch.arange(len(owners), device=owners.device)
    earlier = order <= order[-newest:, None]
    return earlier & ((owners == SHARED) | (owners == owners[-newest:, None]))


class Row:
    """Runs a decoder over more tokens at a time, keeping their keys and values in place."""

    def __init__(self, network: Network, blocks: torch.Tensor | None = None) -> None:
        """Tokens of the prefix with the same number in `blocks`, other than 0, see each other."""
        self._blocks = blocks
        self._decoder = network.get_decoder()
        config, weight = self._decoder.config, network.get_input_embeddings().weight
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self._layers = [
            weight.new_empty(2, config.num_key_value_heads, 0, size)
            for _ in range(config.num_hidden_layers)
        ]
        self._owners = torch.empty(0, dtype=torch.long, device=weight.device)
        self._positions = self._owners

    def __len__(self) -> int:
        return len(self._owners)

    def reserve(self, tokens: int) -> None:
        """Make room for `tokens` in all, a layer at a time, so that nothing is held twice."""
        short = [i for i, layer in enumerate(self._layers) if layer.shape[2] < tokens]
        if short and self._owners.device.type == "cpu":
            _, heads, held, size = (last := self._layers[short[-1]]).shape
            require_memory(len(short) * 2 * heads * (tokens - held) * size * last.element_size())
        for i in short:
            old = self._layers[i]
            self._layers[i] = old.new_empty(2, old.shape[1], tokens, old.shape[3])
            self._layers[i][:, :, : len(self)] = old[:, :, : len(self)]

    def rewind(self, tokens: int) -> None:
        """Forget all but the first `tokens`."""
        self._owners, self._positions = self._owners[:tokens], self._positions[:tokens]

    def extend(
        self,
        inputs: dict[str, Any],
        positions: torch.Tensor,
        owners: torch.Tensor,
    ) -> torch.Tensor:
        """Append tokens, given [tokens] or [axes, tokens] positions. Returns their last states."""
        device = self._owners.device
        positions = positions.to(device)
        self._owners = torch.cat([self._owners, owners.to(device)])
        self._positions = torch.cat([self._positions, torch.atleast_2d(positions)[0]])
        visible = visibility(self._owners, len(owners))
        if self._blocks is not None and len(self) <= len(self._blocks):
            blocks = self._blocks[len(self) - len(owners) : len(self)]
            visible[:, -len(owners) :] |= ((blocks == blocks[:, None]) & (blocks > 0)).to(device)
        with attending_with(_packed_attention, self._decoder.config):
            output = self._decoder(
                **inputs,
                position_ids=positions.unsqueeze(-2),
                use_cache=False,
                row_layers=[layer[:, :, : len(self)] for layer in self._layers],
                row_kernel=cache(partial(self._kernel, visible)),
            )
        states: torch.Tensor = output.last_hidden_state[0]
        return states

    def _kernel(self, visible: torch.Tensor, window: int | None) -> Kernel:
        newest, layer = len(visible), self._layers[0]
        if window and len(self) > window:
            near = visible & (self._positions[-newest:, None] - self._positions < window)
            first = int(near.any(dim=0).nonzero()[0])
            bias = layer.new_zeros(near.shape).masked_fill_(~near, -torch.inf)[:, first:].clone()
            return lambda q, k, v, scale: attend(q, k[:, first:], v[:, first:], bias, scale)
        if layer.is_cpu and layer.dtype == torch.bfloat16:
            shared = int((self._owners == SHARED).sum())
            if 0 < shared <= len(self) - newest:
                return partial(attend_steadily, visible=visible, shared=shared)
        return partial(
            attend, bias=layer.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
        )


def _packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    row_layers: list[torch.Tensor],
    row_kernel: Callable[[int | None], Kernel],
    scaling: float,
    sliding_window: int | None = None,
    **_unused: Any,
) -> tuple[torch.Tensor, None]:
    newest = query.shape[2]
    keys, values = row_layers[module.layer_idx]
    keys[:, -newest:], values[:, -newest:] = key[0], value[0]
    return row_kernel(sliding_window)(query[0], keys, values, scale=scaling)[None], None
