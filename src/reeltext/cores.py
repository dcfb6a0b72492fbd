"""How many processor cores this process may use."""

import os
import sys


def usable_cores() -> int:
    """Those that the scheduler allows it. macOS tells only the machine's."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
