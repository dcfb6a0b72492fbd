"""A `reeltext` command in a process of its own, which can be frozen at a chosen moment."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.soak.warm"])
_PATIENCE = 900


@dataclass(frozen=True)
class Moment:
    """After so many seconds of CPU time, or just before the write of this number."""

    unit: Literal["seconds", "writes"]
    count: float


class Command:
    """Starts at once. Its counts of `seconds`, `writes`, `answers` and `steps` outlive it."""

    def __init__(self, root, arguments, moment=None):
        self._counts = {
            name: _FORKS.RawValue("d") for name in ("seconds", "writes", "answers", "steps")
        }
        reader, writer = _FORKS.Pipe(duplex=False)
        line = [*arguments, "--study", str(root)]
        self._process = _FORKS.Process(target=_run, args=(root, line, moment, self._counts, writer))
        self._process.start()
        writer.close()
        self.pid, self._output = self._process.pid, []
        self._reading = threading.Thread(target=self._read, args=[reader], daemon=True)
        self._reading.start()

    def __getitem__(self, name):
        return self._counts[name].value

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    @property
    def output(self):
        return b"".join(self._output).decode(errors="replace")

    def freeze(self):
        """Wait until it has stopped at its moment. False if it ended first."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid)
            while self._process.is_alive():
                if process.status() == psutil.STATUS_STOPPED:
                    return True
                time.sleep(0.01)
        return False

    def thaw(self):
        os.kill(self.pid, signal.SIGCONT)

    def wait(self, seconds=_PATIENCE):
        """The exit code, or None if it runs on."""
        self._process.join(seconds)
        return self._process.exitcode

    def left_no_process(self):
        """The pipe closes once all that the command started has ended too."""
        self._reading.join(30)
        return not self._reading.is_alive()

    def _read(self, reader):
        with reader:
            while chunk := os.read(reader.fileno(), 65536):
                self._output.append(chunk)


def _run(root, arguments, moment, counts, output):
    from reeltext.cli.main import main

    os.setsid()
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job's is ignored.
    _count_work(counts)
    _watch_writes(str(root), moment, counts["writes"])
    if moment and moment.unit == "seconds":
        threading.Thread(target=_watch_clock, args=[moment.count], daemon=True).start()
    sys.argv = ["reeltext", *arguments]
    try:
        main()
    finally:
        counts["seconds"].value = time.process_time()


def _watch_clock(seconds):
    """CPU time, unlike the wall's, means much the same on a busy machine."""
    while (left := seconds - time.process_time()) > 0:
        time.sleep(min(left, 0.05))
    os.kill(os.getpid(), signal.SIGSTOP)


def _watch_writes(root, moment, writes):
    def hook(event, details):
        opens = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (opens or event in {"os.rename", "os.remove"}) and str(details[0]).startswith(root):
            writes.value += 1
            if moment == Moment("writes", writes.value):
                os.kill(os.getpid(), signal.SIGSTOP)

    sys.addaudithook(hook)


def _count_work(counts):
    """A hosted model's work is counted by its server."""
    from reeltext.models.local.model import LocalModel
    from reeltext.training.trainer import Trainer

    answer, take = LocalModel.answer, Trainer._take

    def counted_answer(*arguments):
        for pack in answer(*arguments):
            counts["answers"].value += len(pack)
            yield pack

    def counted_take(*arguments):
        counts["steps"].value += 1
        take(*arguments)

    LocalModel.answer, Trainer._take = counted_answer, counted_take
