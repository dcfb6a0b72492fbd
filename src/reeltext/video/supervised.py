"""Probing and decoding in worker processes, which are started on demand and reused.

The calls are those of `probe` and `decode`. They also raise DecoderFault for a crash or a hang,
and ReeltextError where the worker failed for a reason that may not be the file's.

`multiprocessing` and the pools built on it cannot start from a daemon, as Celery's workers are.
"""

import atexit
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.video import worker
from reeltext.video.child_process import ChildProcess
from reeltext.video.facts import DecoderFault, Probe, Size, UnreadableVideo

if TYPE_CHECKING:
    from PIL.Image import Image

    from reeltext.video.upright import Pixels

Item = TypeVar("Item")
_CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL}


def probe(path: Path) -> Probe:
    with closing(Job[Probe](worker.probing, "reeltext.video.probe:probe", path)) as job:
        return next(job)


def frames_at(
    path: Path, times: Sequence[float], max_side: int | None, size: Size | None = None
) -> "Iterator[Image]":
    function = "reeltext.video.decode:frames_at"
    with closing(Job["Image"](worker.decoding, function, path, list(times), max_side, size)) as job:
        yield from job


def stream_frames(path: Path, step: float, size: Size | None = None) -> "Job[tuple[float, Pixels]]":
    """Close it after use. Another thread may be waiting on it then."""
    return Job(worker.decoding, "reeltext.video.decode:stream_frames", path, step, size)


def fault_of(path: Path, status: int) -> DecoderFault | None:
    """What a decoder's exit status says of the file: nothing, if it was killed from outside."""
    if -status == signal.SIGALRM:
        return stalled(path)
    if -status in _CRASHES:
        name = signal.Signals(-status).name
        return DecoderFault(path, f"it crashed the decoder ({name})", hung=False)
    return None


def stalled(path: Path) -> DecoderFault:
    cause = f"the decoder made no progress in it for {limits.STALL_SECONDS:g} s"
    return DecoderFault(path, cause, hung=True)


class _Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = ChildProcess(
                # With -P, a module that lies in the working folder is not imported.
                [sys.executable, "-P", "-m", worker.__name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            )
            self._requests, self._replies = ours.makefile("wb", buffering=0), ours.makefile("rb")

    def ask(self, request: object) -> tuple[str, Any]:
        """The kind of reply and its value; or `died` and the exit status."""
        try:
            unsent = memoryview(pickle.dumps(request))
            while unsent:
                unsent = unsent[self._requests.write(unsent) :]
            kind, value = pickle.load(self._replies)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            return "died", self.end()
        except BaseException:
            self.end()
            raise
        return kind, value

    def end(self) -> int:
        self._requests.close()
        self._replies.close()
        return self.process.end()


_idle: list[_Worker] = []


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while (found := _idle.pop()).process.poll() is not None:
            found.end()
        return found
    return _Worker()


@atexit.register
def end_idle_workers() -> None:
    while _idle:
        _idle.pop().end()


os.register_at_fork(after_in_child=_idle.clear)


class Job(Iterator[Item]):
    """The results of a function on a file, each made in a worker when it is asked for."""

    def __init__(
        self, runner: Callable[..., worker.Steps], function: str, path: Path, *more: object
    ) -> None:
        self._path, self._busy = path, threading.Lock()
        self._worker: _Worker | None = _take_worker()
        kind, value = self._ask((runner, function, (path.absolute(), *more), limits.STALL_SECONDS))
        if kind != "item":
            cause = f"exit status {value}" if kind == "died" else value
            raise ReeltextError(f"The decoder did not start ({cause}). Check the installation.")

    def __next__(self) -> Item:
        kind, value = self._ask("next")
        if kind == "item":
            item: Item = value
            return item
        if kind == "end":
            raise StopIteration
        if kind == "unreadable":
            raise UnreadableVideo(self._path, value)
        if kind == "died" and (fault := fault_of(self._path, value)):
            raise fault
        cause = f"exit status {value}" if kind == "died" else value
        raise ReeltextError(f"The decoder stopped in {self._path} ({cause}). Run again.")

    def close(self) -> None:
        if self._busy.locked() and (held := self._worker):
            held.process.kill()
        self._ask("close")

    def _ask(self, request: object) -> tuple[str, Any]:
        with self._busy:
            if (held := self._worker) is None:
                return "end", None
            kind = "died"
            try:
                kind, value = held.ask(request)
            finally:
                if kind != "item":
                    self._worker = None
            if kind not in {"item", "died"}:
                _idle.append(held)
            return kind, value
