"""The packed engine against a loop that decodes, encodes and prefills for every question."""

from collections.abc import Sequence
from typing import Any

import torch

from benchmarks.asking.cost import Cost, answered
from benchmarks.asking.floor import floor_seconds
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.plain import answer_plainly
from reeltext.models.protocol import Answer, Group, Prompt

LOOPED = 3
"""The questions that a loop is timed on. Each costs it the same, so its time is scaled to all."""
MAX_TOKENS = 12
MAX_SIDE = 768


def run_loop(loaded: Loaded, group: Group, timed: Sequence[Prompt]) -> tuple[list[Answer], Cost]:
    """The answers to the `timed` prompts, and the cost at that rate of the whole group."""
    alone = (Group(group.prefix, (prompt,)) for prompt in timed)
    answers, cost = answered(answer_plainly(loaded, alone), loaded.hardware)
    return answers, cost.times(len(group.prompts) / len(timed))


def speeds(
    loaded: Loaded, group: Group, answers: Sequence[Answer], packed: Cost, loop: Cost
) -> dict[str, Any]:
    """`answers` are the packed ones."""
    floor = floor_seconds(loaded, group, answers)
    return {
        "engine": answers[0].engine,
        "threads": torch.get_num_threads(),
        "frames": len(group.prefix.times),
        "questions": len(group.prompts),
        "baseline_questions": min(LOOPED, len(group.prompts)),
        "packed_seconds": packed.seconds,
        "packed_cpu_seconds": packed.cpu_seconds,
        "baseline_seconds": loop.seconds,
        "baseline_cpu_seconds": loop.cpu_seconds,
        "floor_seconds": floor,
        "speedup": loop.seconds / packed.seconds,
        "cpu_time_speedup": loop.cpu_seconds / packed.cpu_seconds,
        "floor_share": floor / packed.seconds,
        "peak_gpu_bytes": packed.gpu_bytes,
        "baseline_peak_gpu_bytes": loop.gpu_bytes,
    }
