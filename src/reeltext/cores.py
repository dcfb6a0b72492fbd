"""How many processor cores this process may use."""

import os
import sys


def usable_cores() -> int:
    """The number of cores that the scheduler allows this process; on macOS, the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
