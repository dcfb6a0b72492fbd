"""Attention over a whole row at once, with gradients: a causal prefix, then chats kept apart."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from reeltext.models.local.attention import attend, goes_by_head
from reeltext.models.local.row import SHARED, visibility

Observer = Callable[[int, torch.Tensor, torch.Tensor], None]
"""Given a layer's number, its scaled queries [heads, tokens, size] and its keys, both rotated."""

_BLOCK = 512


class RowAttention:
    """Attention over one row. The chats need a mask; the prefix may take the causal kernel."""

    def __init__(self, owners: torch.Tensor, like: torch.Tensor, observer: Observer | None) -> None:
        """`owners` has each token's chat, or `SHARED`; `like` has the device and the precision."""
        self._observer = observer
        self._causal = 0 if goes_by_head(like) else int((owners == SHARED).sum())
        self._biases = []
        for start in range(self._causal, len(owners), _BLOCK):
            seen = owners[: start + _BLOCK]
            visible = visibility(seen, len(seen) - start)
            self._biases.append(like.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf))

    def __call__(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float
    ) -> torch.Tensor:
        """[heads, tokens, size] to [tokens, heads, size]."""
        if self._observer:
            self._observer(layer, query * scale, key)
        outputs = []
        if end := self._causal:
            sharing = len(query) // len(key)
            keys, values = (x[None, :, :end].repeat_interleave(sharing, 1) for x in (key, value))
            output = scaled_dot_product_attention(
                query[None, :, :end], keys, values, is_causal=True, scale=scale
            )
            outputs.append(output[0].transpose(0, 1))
        for bias in self._biases:
            count, end = bias.shape
            block = query[:, end - count : end]
            outputs.append(attend(block, key[:, :end], value[:, :end], bias, scale))
        return torch.cat(outputs)


def row_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    row: RowAttention,
    scaling: float,
    **_unused: Any,
) -> tuple[torch.Tensor, None]:
    """As transformers calls it, for a decoder that was given `row`."""
    return row(module.layer_idx, query[0], key[0], value[0], scaling)[None], None
