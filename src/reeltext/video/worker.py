"""The process that decodes, so that a crash or a hang in FFmpeg ends nothing else.

It runs one job at a time, a step at each request. An alarm ends it if a step stalls.
"""

import pickle
import pkgutil
import resource
import signal
import socket
import sys
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from reeltext.video.facts import Probe, UnreadableVideo

Progress = Callable[[], object]
Steps = Generator[Any, None, None]
_TICK_CPU_SECONDS = 0.05
"""How often a decoding job reports progress."""


def probing(progress: Progress, probe: Callable[..., Probe], path: Path) -> Steps:
    """A job of one step, which yields a file's probe."""
    yield probe(path, progress)


def decoding(progress: Progress, decode: Callable[..., Steps], *arguments: object) -> Steps:
    """A job that yields what `decode` does, and reports progress whenever FFmpeg returns.

    Two wanted frames may lie hours apart, so frames alone would not show progress. Python runs a
    signal handler only between calls to FFmpeg, so a call that hangs reports none. The calls cannot
    go on for ever, because a probe has already reached the file's end.
    """
    signal.signal(signal.SIGVTALRM, lambda *_: progress())
    signal.siginterrupt(signal.SIGVTALRM, False)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_CPU_SECONDS, _TICK_CPU_SECONDS)
    try:
        yield from decode(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _put_off_alarm(seconds: float) -> None:
    if signal.getitimer(signal.ITIMER_REAL)[0]:  # There is none between steps.
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _step(steps: Steps, request: str, patience: float) -> tuple[str, object]:
    """Advance a job, and return the reply's kind and value. After `patience` seconds it stalls."""
    signal.setitimer(signal.ITIMER_REAL, patience)
    try:
        if request == "close":
            steps.close()
        return "item", next(steps)
    except StopIteration:
        return "end", None
    except UnreadableVideo as error:
        return "unreadable", error.cause
    except Exception as error:  # Whatever a strange file provokes is that file's alone.
        return "failed", " ".join(f"{type(error).__name__}: {error}".split())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _serve(channel: socket.socket) -> None:
    """Take jobs from the parent process, and advance each by a step at each request."""
    requests, replies = channel.makefile("rb"), channel.makefile("wb")

    def reply(kind: str, value: object) -> str:
        pickle.dump((kind, value), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
        return kind

    while True:
        runner, function, arguments, patience = pickle.load(requests)
        try:
            steps = runner(
                partial(_put_off_alarm, patience), pkgutil.resolve_name(function), *arguments
            )
        except ImportError as error:
            reply("failed", str(error))
            continue
        kind = reply("item", None)
        while kind == "item":
            kind = reply(*_step(steps, pickle.load(requests), patience))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # A pause by Ctrl-Z would count as a stall.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own waits for FFmpeg to return.
    _serve(socket.socket(fileno=int(sys.argv[1])))
