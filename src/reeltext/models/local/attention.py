"""Attention over one row of tokens, for the packed decoder and for vision towers."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from reeltext.models.local.hardware import cpu_has


def attend(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    bias: torch.Tensor | None,
    scale: float,
) -> torch.Tensor:
    """Scaled dot-product attention, with keys that groups of heads share.

    Queries are [heads, q, size], keys and values [shared heads, k, size], and `bias` [q, k].

    Returns [q, heads, size]. Heads that share keys read one copy of them.
    """
    if goes_by_head(queries):
        return _attend_by_head(queries, keys, values, bias, scale)
    grouped = queries.unflatten(0, (len(keys), -1))
    shape = (-1, grouped.shape[1], -1, -1)
    output = scaled_dot_product_attention(
        grouped, keys[:, None].expand(shape), values[:, None].expand(shape), bias, scale=scale
    )
    return output.flatten(0, 1).transpose(0, 1)


def has_flash_attention(like: torch.Tensor) -> bool:
    return like.is_cuda


def attend_causally(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, scale: float
) -> torch.Tensor:
    """Like `attend`, for the last tokens of a row in which each sees all that come before it.

    No mask is made, since flash attention takes none.
    """
    return attend(queries, keys, values, causal_lower_right(queries.shape[1], keys.shape[1]), scale)


def goes_by_head(like: torch.Tensor) -> bool:
    """Whether plain products beat the fused kernel, on this tensor's device and precision."""
    return like.is_cpu and like.dtype == torch.bfloat16 and not cpu_has("amx_bf16")


def _attend_by_head(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    bias: torch.Tensor | None,
    scale: float,
) -> torch.Tensor:
    """Attention by plain matrix products, a head at a time, which keeps scores in the CPU's cache.

    Without AMX, the fused kernel is no faster in bfloat16 than in float32, but plain products are.
    """
    sharing = len(queries) // len(keys)
    heads = []
    for head, query in enumerate(queries * scale):
        scores = query @ keys[head // sharing].T
        if bias is not None:
            scores += bias
        heads.append(scores.softmax(dim=-1) @ values[head // sharing])
    return torch.stack(heads, dim=1)


def attend_steadily(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    *,
    visible: torch.Tensor,
    shared: int,
    scale: float,
) -> torch.Tensor:
    """Like `attend`, but rounding does not depend on where in a pack a prompt's tokens lie.

    The first `shared` keys, which every query sees, are summed apart, so always in one order. They
    then count as a single key among the prompt's own few, which are summed in float64.
    """
    queries = queries * scale
    sharing = len(queries) // len(keys)
    own = shared + visible[:, shared:].any(dim=0).nonzero()[:, 0]
    hidden = ~visible[:, own].repeat(sharing, 1)
    outputs = []
    for query, key, value in zip(
        queries.reshape(len(keys), len(hidden), -1), keys, values, strict=True
    ):
        scores = query @ key[:shared].T
        weights = scores.softmax(dim=-1)
        top_score, top_weight = (x.amax(dim=-1, keepdim=True).double() for x in (scores, weights))
        own_scores = (query.double() @ key[own].double().T).masked_fill_(hidden, -torch.inf)
        # The first column is the log of the sum of the shared keys' exponentiated scores.
        mix = torch.cat([top_score - top_weight.log(), own_scores], dim=-1).softmax(dim=-1)
        outputs.append(mix[:, :1] * (weights @ value[:shared]) + mix[:, 1:] @ value[own].double())
    return torch.stack(outputs).to(queries.dtype).view(queries.shape).transpose(0, 1)


def tower_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    **_unused: Any,
) -> tuple[torch.Tensor, None]:
    """Attention within each of a batch of tiles, which are never padded."""
    if not query.is_cpu and query.shape == key.shape:
        return scaled_dot_product_attention(query, key, value, scale=scaling).transpose(1, 2), None
    tiles = zip(query, key, value, strict=True)
    return torch.stack([attend(q, k, v, None, scaling) for q, k, v in tiles]), None


def steady_kernels() -> AbstractContextManager[object]:
    """All but cuDNN's, which PyTorch prefers from the H100 on: it plans anew for every length."""
    backends = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel([*backends, SDPBackend.OVERRIDEABLE])


@contextmanager
def attending_with(function: Callable[..., Any], config: Any) -> Iterator[None]:
    """Have the layers that `config` describes call `function`, for the length of the block."""
    name = f"reeltext.{function.__name__}"
    AttentionInterface.register(name, function)
    before, config._attn_implementation = config._attn_implementation, name
    try:
        with steady_kernels():
            yield
    finally:
        config._attn_implementation = before
