"""Attention over a whole row at once, with gradients: a causal prefix, then chats kept apart."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from reeltext.models.local.attention import attend, goes_by_head
from reeltext.models.local.masks import SHARED, Mask, bias_of, chunks

Observer = Callable[[int, torch.Tensor, torch.Tensor], None]
"""Given a layer's number, its scaled queries [heads, tokens, size] and its keys, both rotated."""

_BLOCK = 512
_MOST_TOKENS_TO_KEEP_SCORES = 2500


def keeps_scores(like: torch.Tensor) -> bool:
    """Whether attention here holds a score for each pair of tokens until the backward pass.

    The fused kernels of CUDA and the CPU do not. Apple's has no backward pass.
    """
    return like.is_mps or goes_by_head(like)


class RowAttention:
    """Attention under a row's mask. A plain prefix takes the causal kernel, which needs none."""

    def __init__(self, mask: Mask, like: torch.Tensor, observer: Observer | None) -> None:
        """`like` has the device and the precision."""
        self._mask = mask
        self._observer = observer
        self._shared = 0 if keeps_scores(like) else int((mask.owners == SHARED).sum())
        self._recomputes = keeps_scores(like) and len(mask.owners) > _MOST_TOKENS_TO_KEEP_SCORES

        def keys_seen(start: int, stop: int, window: int | None) -> tuple[torch.Tensor, ...]:
            """The keys that any query of a block sees, which other chats' are not, and its bias."""
            visible = mask.visible(slice(start, stop), window)
            seen = visible.any(dim=0).nonzero()[:, 0]
            return seen, bias_of(visible[:, seen], like)

        self._keys_seen = keys_seen if self._recomputes else cache(keys_seen)

    def __call__(
        self,
        layer: int,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        scale: float,
        window: int | None,
    ) -> torch.Tensor:
        """[heads, tokens, size] to [tokens, heads, size]."""
        if self._observer:
            self._observer(layer, query * scale, key)
        outputs = []
        if end := self._shared if self._mask.is_causal(self._shared, window) else 0:
            sharing = len(query) // len(key)
            keys, values = (x[None, :, :end].repeat_interleave(sharing, 1) for x in (key, value))
            output = scaled_dot_product_attention(
                query[None, :, :end], keys, values, is_causal=True, scale=scale
            )
            outputs.append(output[0].transpose(0, 1))

        def masked(block: slice, q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
            seen, bias = self._keys_seen(block.start, block.stop, window)
            return attend(q[:, block], k[:, seen], v[:, seen], bias, scale)

        # Each block's scores are then made again for the backward pass, one block at a time.
        run = partial(checkpoint, masked, use_reentrant=False) if self._recomputes else masked
        blocks = chunks(query.shape[1], _BLOCK, self._mask.two_way, start=end)
        outputs += (run(block, query, key, value) for block in blocks)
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
    sliding_window: int | None = None,
    **_unused: Any,
) -> tuple[torch.Tensor, None]:
    """The attention function that transformers calls, for a decoder that was given `row`."""
    return row(module.layer_idx, query[0], key[0], value[0], scaling, sliding_window)[None], None
