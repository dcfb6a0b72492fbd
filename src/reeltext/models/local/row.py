"""One row of tokens: a prefix, then many prompts that see the prefix but not each other."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch

from reeltext.models.local.attention import (
    attend,
    attend_causally,
    attend_steadily,
    attending_with,
    has_flash_attention,
)
from reeltext.models.local.families.base import Network
from reeltext.models.local.masks import SHARED, Mask, TwoWayFrames, bias_of
from reeltext.models.local.memory import require_memory
from reeltext.models.local.recurrent import State, reading_by_owner

Kernel = Callable[..., torch.Tensor]


class Row:
    """Runs a decoder over more tokens at a time, keeping their keys and values in place."""

    def __init__(self, network: Network, two_way: TwoWayFrames | None = None) -> None:
        self._two_way = two_way
        self._decoder = network.get_decoder()
        self._like = weight = network.get_input_embeddings().weight
        self._layers: dict[int, torch.Tensor] = {}
        """By layer, [keys and values, heads, tokens, size]. Linear attention has none."""
        for number, block in enumerate(self._decoder.layers):
            if not hasattr(block, "linear_attn"):
                config = self._decoder.config.per_layer_config[number]
                size = getattr(config, "head_dim", None)
                size = size or config.hidden_size // config.num_attention_heads
                self._layers[number] = weight.new_empty(2, config.num_key_value_heads, 0, size)
        self._states: dict[int, dict[int, State]] = defaultdict(dict)
        """By layer of linear attention, and then by owner."""
        self._owners = torch.empty(0, dtype=torch.long, device=weight.device)
        self._positions = self._owners

    def __len__(self) -> int:
        return len(self._owners)

    def reserve(self, tokens: int) -> None:
        """Make room for `tokens` in all, a layer at a time, so that nothing is held twice."""
        short = [number for number, layer in self._layers.items() if layer.shape[2] < tokens]
        if self._like.is_cpu:
            shapes = (self._layers[number].shape for number in short)
            numbers = sum(2 * heads * (tokens - held) * size for _, heads, held, size in shapes)
            require_memory(numbers * self._like.element_size())
        for number in short:
            old = self._layers[number]
            self._layers[number] = old.new_empty(2, old.shape[1], tokens, old.shape[3])
            self._layers[number][:, :, : len(self)] = old[:, :, : len(self)]

    def rewind(self) -> None:
        """Forget all but the prefix."""
        shared = self._owners == SHARED
        self._owners, self._positions = self._owners[shared], self._positions[shared]
        for states in self._states.values():
            for owner in states.keys() - {SHARED}:
                del states[owner]

    def extend(
        self,
        inputs: dict[str, Any],
        positions: torch.Tensor,
        owners: torch.Tensor,
    ) -> torch.Tensor:
        """Append tokens, given [tokens] or [axes, tokens] positions. Returns their last states."""
        device, newest = self._owners.device, owners.tolist()
        positions = positions.to(device)
        self._owners = torch.cat([self._owners, owners.to(device)])
        self._positions = torch.cat([self._positions, torch.atleast_2d(positions)[0]])
        with (
            attending_with(_packed_attention, self._decoder.config),
            reading_by_owner(self._decoder, newest, self._states.__getitem__),
        ):
            output = self._decoder(
                **inputs,
                position_ids=positions.unsqueeze(-2),
                use_cache=False,
                row_layers={n: layer[:, :, : len(self)] for n, layer in self._layers.items()},
                row_kernel=cache(partial(self._kernel, newest)),
            )
        states: torch.Tensor = output.last_hidden_state[0]
        return states

    def _kernel(self, newest: list[int], window: int | None) -> Kernel:
        """The attention of the newest tokens, given their owners, in layers with this window."""
        like, mask = self._like, Mask(self._owners, self._positions, self._two_way)
        prefilling = newest[0] == SHARED
        if prefilling and has_flash_attention(like) and mask.is_causal(len(self), window):
            return attend_causally
        visible = mask.visible(slice(len(self) - len(newest), len(self)), window)
        if window and len(self) > window:
            first = int(visible.any(dim=0).nonzero()[0])
            bias = bias_of(visible[:, first:], like)
            return lambda q, k, v, scale: attend(q, k[:, first:], v[:, first:], bias, scale)
        steady = like.is_cpu and like.dtype == torch.bfloat16 and not prefilling
        if steady and (shared := int((self._owners == SHARED).sum())):
            return partial(attend_steadily, visible=visible, shared=shared)
        return partial(attend, bias=bias_of(visible, like))


def _packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    row_layers: dict[int, torch.Tensor],
    row_kernel: Callable[[int | None], Kernel],
    scaling: float,
    sliding_window: int | None = None,
    **_unused: Any,
) -> tuple[torch.Tensor, None]:
    newest = query.shape[2]
    keys, values = row_layers[module.layer_idx]
    keys[:, -newest:], values[:, -newest:] = key[0], value[0]
    return row_kernel(sliding_window)(query[0], keys, values, scale=scaling)[None], None
