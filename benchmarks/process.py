"""What a whole process costs, from its start to its exit."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from reeltext.errors import ReeltextError

Cost = dict[str, float]
"""`wall_s`, `cpu_s` and `peak_mb`. The last two include the process's children."""
_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
_WATCH_SECONDS = 0.25


def run_module(
    module: str, *arguments: object, watch: Callable[[Cost], object] = lambda _cost: None
) -> tuple[str, Cost]:
    """`run_program` for a Python module."""
    return run_program(sys.executable, "-m", module, *arguments, watch=watch)


def run_program(
    *command: object, watch: Callable[[Cost], object] = lambda _cost: None
) -> tuple[str, Cost]:
    """A program's output and its cost. `watch` is given the cost so far, a few times a second."""
    line = [*map(str, command)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        with subprocess.Popen(line, stdout=output, stderr=messages) as process:
            meter = _Meter(process.pid, watch)
            meter.start()
            _pid, status, used = os.wait4(process.pid, 0)
            cost = meter.cost(used.ru_utime + used.ru_stime, used.ru_maxrss * _PEAK_UNIT)
            meter.done.set()
            meter.join()
        for file in (output, messages):
            file.seek(0)
        if status:
            last = messages.read().strip().rpartition("\n")[2]
            raise ReeltextError(f"The benchmark's `{' '.join(line)}` failed: {last}")
        return output.read(), cost


class _Meter(threading.Thread):
    """Adds up the memory of a process and its children. The kernel keeps only the largest."""

    def __init__(self, pid: int, watch: Callable[[Cost], object]) -> None:
        super().__init__(daemon=True)
        self._process, self._watch = psutil.Process(pid), watch
        self._began, self._peak_bytes = time.perf_counter(), 0
        self.done = threading.Event()

    def run(self) -> None:
        while not self.done.wait(_WATCH_SECONDS):
            with suppress(psutil.Error):  # One of them has just ended.
                family = [self._process, *self._process.children(recursive=True)]
                seconds = sum(sum(each.cpu_times()[:4]) for each in family)
                self._watch(self.cost(seconds, sum(each.memory_info().rss for each in family)))

    def cost(self, cpu_seconds: float, memory_bytes: int) -> Cost:
        self._peak_bytes = max(self._peak_bytes, memory_bytes)
        return {
            "wall_s": round(time.perf_counter() - self._began, 2),
            "cpu_s": round(cpu_seconds, 2),
            "peak_mb": round(self._peak_bytes / 1e6),
        }
