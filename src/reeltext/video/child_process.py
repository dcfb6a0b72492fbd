"""Child processes that cannot outlive their parent."""

import fcntl
import os
import selectors
import signal
import subprocess
from collections.abc import Sequence
from typing import Any


def end_when_closed(pipe: int, pid: int) -> None:
    """Have the kernel end a process once the writing end of this idle pipe closes.

    That happens however the writer dies, and needs no help from a process that may be stuck.
    The signal is SIGIO, which ends a process on Linux; macOS ignores it.
    """
    fcntl.fcntl(pipe, fcntl.F_SETOWN, pid)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    with selectors.DefaultSelector() as watch:
        watch.register(pipe, selectors.EVENT_READ)
        if watch.select(0):  # It has closed already.
            os.kill(pid, signal.SIGIO)


class ChildProcess(subprocess.Popen[bytes]):
    """A subprocess that ends with this one. Its standard input is the pipe that tells it so."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        theirs, ours = os.pipe()
        self._pipe = os.fdopen(ours, "wb", buffering=0)
        try:
            super().__init__(command, stdin=theirs, **options)
            end_when_closed(theirs, self.pid)
        finally:
            os.close(theirs)

    def end(self) -> int:
        """Kill it, unless it has ended. Returns its exit status."""
        self.kill()
        status = self.wait()
        self._pipe.close()
        return status
