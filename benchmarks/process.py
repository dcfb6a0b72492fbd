"""What a whole process costs, from the interpreter's start to its exit."""

import os
import subprocess
import sys
import tempfile
import time

from reeltext.errors import ReeltextError

_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


def run_module(module: str, *arguments: object) -> tuple[str, dict[str, float]]:
    """`run_program` for a Python module."""
    return run_program(sys.executable, "-m", module, *arguments)


def run_program(*command: object) -> tuple[str, dict[str, float]]:
    """Its output and its cost. The CPU time includes the children that it has waited for."""
    line = [*map(str, command)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        began = time.perf_counter()
        with subprocess.Popen(line, stdout=output, stderr=messages) as process:
            _pid, status, used = os.wait4(process.pid, 0)
        cost = {
            "wall_s": round(time.perf_counter() - began, 2),
            "cpu_s": round(used.ru_utime + used.ru_stime, 2),
            "peak_mb": round(used.ru_maxrss * _PEAK_UNIT / 1e6),
        }
        for file in (output, messages):
            file.seek(0)
        if status:
            last = messages.read().strip().rpartition("\n")[2]
            raise ReeltextError(f"The benchmark's `{' '.join(line)}` failed: {last}")
        return output.read(), cost
