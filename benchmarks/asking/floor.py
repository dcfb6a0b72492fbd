"""The hardware's floor: the arithmetic that no engine can skip, at the machine's best rate."""

from collections.abc import Sequence
from time import perf_counter

import torch
from PIL import Image
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from reeltext.models.local.families.base import Adapter
from reeltext.models.local.hardware import Hardware
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.local.loaded import Loaded
from reeltext.models.protocol import Answer, Group


def floor_seconds(loaded: Loaded, group: Group, answers: Sequence[Answer]) -> float:
    """Encoding each frame once, and reading the prefix and each question and reply once."""
    return necessary_flops(loaded, group, answers) / _peak_rate(loaded.hardware)


def necessary_flops(loaded: Loaded, group: Group, answers: Sequence[Answer]) -> int:
    """Matrix products only, at two operations a multiply-add."""
    family, network, hardware = loaded.family, loaded.network, loaded.hardware
    assert isinstance(family, Adapter)
    layout = ChatTokenizer(family).lay_out(group)
    view = layout.view
    frame = family.process(family.placeholder(view), [[Image.new("RGB", view.given)]], view)
    # The counter cannot see inside every fused attention kernel.
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as tower:
        family.encode(network, frame.to(device=hardware.device, dtype=hardware.dtype), view)

    layers = network.get_decoder().layers
    per_token = 2 * sum(weight.numel() for weight in layers.parameters() if weight.ndim == 2)
    per_pair = 4 * sum(layer.self_attn.q_proj.out_features for layer in layers)

    def reading(tokens: int) -> int:
        return int(tokens * per_token + tokens * (tokens + 1) // 2 * per_pair)

    prefix = reading(len(layout.ids))
    flops = len(group.prefix.times) * tower.get_total_flops() + prefix
    for usage in (answer.usage for answer in answers):
        flops += reading(usage.input_tokens + usage.output_tokens - 1) - prefix
        flops += 2 * network.get_output_embeddings().weight.numel() * usage.output_tokens
    return int(flops)


def _peak_rate(hardware: Hardware) -> float:
    """Operations a second, in the best of a few large matrix products."""
    side = 2048 if hardware.device.type == "cpu" else 8192
    matrix = torch.randn(side, side, device=hardware.device, dtype=hardware.dtype)
    best = float("inf")
    for _ in range(5):
        started = perf_counter()
        torch.nn.functional.linear(matrix, matrix)[0, 0].item()  # Reading it waits for a GPU.
        best = min(best, perf_counter() - started)
    return 2 * side**3 / best
