"""A SigLIP encoder compiled by OpenVINO, which on a CPU fuses what torch runs step by step."""

from typing import Any

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from reeltext.errors import ReeltextError

# By way of the module that switches its telemetry off.
from reeltext.text.engines.paddle.runtime import ops, ov

_HINTS = {torch.float32: "f32", torch.bfloat16: "bf16", torch.float16: "f16"}
_HEADS_FIRST = np.array([0, 2, 1, 3])


class CompiledEncoder(torch.nn.Module):
    """Takes the place of a tower's transformer layers, for whole tiles with no padding."""

    def __init__(self, layers: Any, config: Any, dtype: torch.dtype) -> None:
        """The graph is written from the weights: tracing the module takes ten times as long."""
        super().__init__()
        if config.hidden_act != "gelu_pytorch_tanh":
            raise ReeltextError(
                f'OpenVINO is not set up for {config.hidden_act}. Use device = "cpu".'
            )
        tokens = (config.image_size // config.patch_size) ** 2
        states = given = ops.parameter([1, tokens, config.hidden_size], np.float32)
        for layer in layers:
            states += _attention(_normed(states, layer.layer_norm1), layer.self_attn, tokens)
            inner = ops.gelu(_linear(_normed(states, layer.layer_norm2), layer.mlp.fc1), "tanh")
            states += _linear(inner, layer.mlp.fc2)
        settings = {
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),
            "INFERENCE_PRECISION_HINT": _HINTS[dtype],
        }
        self._run = ov.Core().compile_model(ov.Model([states], [given]), "CPU", settings)

    def forward(self, inputs_embeds: torch.Tensor, **_unused: object) -> BaseModelOutput:
        tiles = [self._run(tile.float().numpy())[0] for tile in inputs_embeds.split(1)]
        states: Any = torch.from_numpy(np.concatenate(tiles)).to(inputs_embeds.dtype)
        return BaseModelOutput(last_hidden_state=states)


def _attention(states: Any, layer: Any, tokens: int) -> Any:
    by_head = np.array([1, tokens, layer.num_heads, -1])
    parts = (_linear(states, each) for each in (layer.q_proj, layer.k_proj, layer.v_proj))
    heads = [ops.transpose(ops.reshape(part, by_head, False), _HEADS_FIRST) for part in parts]
    mixed = ops.transpose(ops.scaled_dot_product_attention(*heads), _HEADS_FIRST)
    return _linear(ops.reshape(mixed, np.array([1, tokens, -1]), False), layer.out_proj)


def _normed(states: Any, norm: Any) -> Any:
    centred = ops.mvn(states, np.array([2]), True, norm.eps, "inside_sqrt")
    return centred * _constant(norm.weight[None, None]) + _constant(norm.bias[None, None])


def _linear(states: Any, layer: Any) -> Any:
    product = ops.matmul(states, _constant(layer.weight), False, True)
    return product + _constant(layer.bias[None, None])


def _constant(weight: torch.Tensor) -> Any:
    return ops.constant(weight.detach().float().numpy())
