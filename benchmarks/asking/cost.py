"""What a piece of work costs in time and in GPU memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import perf_counter, process_time
from typing import TypeVar

import torch

from reeltext.errors import ReeltextError
from reeltext.models.local.hardware import Hardware
from reeltext.models.protocol import Answer

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    """Wall time, CPU time, and the peak of GPU memory where there is one."""

    seconds: float
    cpu_seconds: float
    gpu_bytes: int | None = None

    def times(self, factor: float) -> "Cost":
        """The cost of doing as much again and again, which takes no more memory."""
        return Cost(self.seconds * factor, self.cpu_seconds * factor, self.gpu_bytes)


def costed(work: Callable[[], Result], hardware: Hardware) -> tuple[Result, Cost]:
    """The work must end by reading a number from the device, which waits for it."""
    device = hardware.device
    if on_gpu := device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    started, cpu_started = perf_counter(), process_time()
    result = work()
    peak = torch.cuda.max_memory_allocated(device) if on_gpu else None
    return result, Cost(perf_counter() - started, process_time() - cpu_started, peak)


def answered(batches: Iterable[dict[str, Answer]], hardware: Hardware) -> tuple[list[Answer], Cost]:
    """Run an engine's lazy `batches` to their end. One failed answer spoils the timing."""
    answers, cost = costed(lambda: [a for batch in batches for a in batch.values()], hardware)
    if failed := [answer.detail for answer in answers if answer.status == "error"]:
        raise ReeltextError(f"The benchmark could not run: {failed[0]}")
    return answers, cost
