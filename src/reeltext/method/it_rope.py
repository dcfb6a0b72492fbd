"""IT-RoPE (TextVidBench, Appendix D): half the frequencies count frames in place of tokens."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from reeltext.errors import ReeltextError
from reeltext.method.scheme import PLAIN, ItRope, Scheme


def temporal_positions(frame_index: torch.Tensor) -> torch.Tensor:
    """Equation 3, zero-based. `frame_index` is [tokens]: each one's frame number, or -1 for text.

    A frame's tokens share a position. Each text token takes the next, wherever it stands.
    """
    advances = torch.ones_like(frame_index, dtype=torch.long)
    advances[1:] = (frame_index[1:] < 0) | (frame_index[1:] != frame_index[:-1])
    return advances.cumsum(0) - 1


def temporal_frequencies(count: int, it_rope: ItRope) -> torch.Tensor:
    """[count]: whether each frequency, highest first, turns by the temporal position."""
    parity = {"even": 0, "odd": 1, "off": -1}[it_rope]
    return torch.arange(count) % 2 == parity


def rotation(
    flat: torch.Tensor, temporal: torch.Tensor, frequencies: torch.Tensor, it_rope: ItRope
) -> tuple[torch.Tensor, torch.Tensor]:
    """Equation 5, as the cos and sin of transformers: [..., tokens] to [..., tokens, head size].

    Frequency j turns channels j and j + size / 2, where the paper's matrix pairs neighbours.
    """
    by_time = temporal_frequencies(len(frequencies), it_rope).to(flat.device)
    angles = torch.where(by_time, temporal[..., None], flat[..., None]).float() * frequencies
    angles = torch.cat([angles, angles], dim=-1)
    return angles.cos(), angles.sin()


def has_one_axis(decoder_config: Any) -> bool:
    """Whether all layers share one 1-D RoPE.

    Not so for M-RoPE, whose frequencies are already shared out among time, height and width, or for
    Gemma, which has a RoPE for each kind of layer.
    """
    by_name = decoder_config.model_type.startswith(
        ("qwen2_vl", "qwen2_5_vl", "qwen3_vl", "qwen3_5")
    )
    return not by_name and not {"mrope_section", "full_attention"} & {
        *decoder_config.rope_parameters
    }


def require_one_axis(decoder_config: Any) -> None:
    if not has_one_axis(decoder_config):
        has = (
            "one for each kind of layer"
            if "full_attention" in decoder_config.rope_parameters
            else "M-RoPE"
        )
        raise ReeltextError(
            f"IT-RoPE and NUPI need a single 1-D RoPE, and {decoder_config.model_type} "
            f"has {has}. Tune it with --it-rope off --nupi 0."
        )


@contextmanager
def rotating(decoder: Any, scheme: Scheme, frame_index: Sequence[int]) -> Iterator[None]:
    """Have a decoder follow `scheme` for a prefix with these frame numbers, and any text after it.

    Given the prefix, a token's temporal position follows from its flat one. So only the rotary
    embedding changes, and whoever calls the decoder passes the usual `position_ids`.
    """
    if scheme == PLAIN:
        yield
        return
    require_one_axis(decoder.config)
    embedding = decoder.rotary_emb
    frequencies, scale = embedding.inv_freq.float(), embedding.attention_scaling
    if stretch := scheme.stretch_for(len(frame_index)):
        if len(stretch.factors) != len(frequencies):
            raise ReeltextError(
                f"The adapter has {len(stretch.factors)} RoPE factors, and the model has "
                f"{len(frequencies)} frequencies. Load it on the model that it was tuned from."
            )
        frequencies = frequencies / frequencies.new_tensor(stretch.factors)
        scale *= stretch.attention_scale
    # One text token more gives the lag that all later text keeps.
    temporal = temporal_positions(torch.tensor([*frame_index, -1], device=frequencies.device))
    lags = torch.arange(len(temporal), device=temporal.device) - temporal

    def turn(_module: Any, args: Any, kwargs: Any, plain: Any) -> tuple[torch.Tensor, ...]:
        flat = kwargs["position_ids"] if "position_ids" in kwargs else args[1]
        lag = lags[flat.clamp(max=len(lags) - 1)]
        turned = rotation(flat, flat - lag, frequencies, scheme.it_rope)
        return tuple((part * scale).to(plain[0].dtype) for part in turned)

    with embedding.register_forward_hook(turn, with_kwargs=True):
        yield
