"""Works through shards on several devices of one machine, with a process on each."""

import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import TYPE_CHECKING

from reeltext.asking.runner import Runner
from reeltext.cores import usable_cores
from reeltext.errors import DiskFull, ReeltextError
from reeltext.progress import console, progress, say, taking_turns
from reeltext.steps.shards import Shard, do_shard
from reeltext.study.folder import StudyFolder
from reeltext.video.child_process import end_when_closed

if TYPE_CHECKING:
    Counter = Synchronized[int]

CPU = "cpu"
_VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_as(names: Sequence[str]) -> list[str]:
    """For each GPU's number, or `cpu`, the CUDA_VISIBLE_DEVICES that shows that device alone."""
    numbers = [name for name in names if name != CPU]
    if (
        not names
        or not all(map(str.isdecimal, numbers))
        or len({*map(int, numbers)}) < len(numbers)
    ):
        raise ReeltextError("Name each GPU once by its number, as in 0,1, or write cpu,cpu.")
    if numbers:
        import torch

        if (last := max(map(int, numbers))) >= (count := torch.cuda.device_count()):
            raise ReeltextError(
                f"There is no GPU {last}: this machine shows {count}. Name another, or cpu."
            )
    # Under a scheduler such as Slurm, the numbers count the GPUs that it has handed out.
    handed_out = os.environ.get(_VISIBLE, "").split(",")
    return [
        "" if name == CPU else handed_out[int(name)] if any(handed_out) else str(int(name))
        for name in names
    ]


@contextmanager
def occupying(device: str) -> Iterator[None]:
    """Make this process see one device, once no other worker on this machine is using it."""
    before = os.environ.get(_VISIBLE)
    os.environ[_VISIBLE] = device
    with ExitStack() as held:
        held.callback(_show, before)
        if device:
            lock = Path(tempfile.gettempdir()) / f"reeltext-{os.getuid()}-gpu-{device}.lock"
            held.enter_context(taking_turns(lock, f"using GPU {device}"))
        yield


def _show(devices: str | None) -> None:
    if devices is None:
        del os.environ[_VISIBLE]
    else:
        os.environ[_VISIBLE] = devices


def spread(
    study: StudyFolder,
    shards: Sequence[Shard],
    devices: Sequence[str],
    spending_limit: float | None,
) -> None:
    """Work through the shards with a process on each device.

    Each worker takes the next shard when it is free. What fails is left to the assets.
    """
    if not shards:
        return
    context = multiprocessing.get_context("spawn")
    taken, done = context.Value("i", 0), context.Value("i", 0)
    threads = max(1, usable_cores() // len(devices))
    workers = [
        context.Process(
            target=_work, args=(study.root, spending_limit, shards, device, threads, taken, done)
        )
        for device in devices[: len(shards)]
    ]
    with ExitStack() as running:
        label = f"{len(shards)} shards of the videos, on {len(workers)} workers"
        advance, shown = running.enter_context(progress(label, len(shards))), 0
        for worker in workers:
            worker.start()
            running.callback(worker.kill)
        while alive := [worker.sentinel for worker in workers if worker.is_alive()]:
            wait(alive, timeout=0.5)
            before, shown = shown, done.get_obj().value
            advance(shown - before)
    if any(worker.exitcode for worker in workers):
        say("A worker died, so what it left is done here.")


def _work(
    root: Path,
    spending_limit: float | None,
    shards: Sequence[Shard],
    device: str,
    threads: int,
    taken: "Counter",
    done: "Counter",
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its workers.
    if parent := multiprocessing.parent_process():
        end_when_closed(parent.sentinel, os.getpid())
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    study = StudyFolder(root)
    with occupying(device):
        console.quiet = True  # Several bars would garble one terminal.
        while (place := _count(taken)) < len(shards):
            with suppress(ReeltextError, DiskFull):  # The asset meets it again, and reports it.
                do_shard(study, Runner(study, spending_limit), shards[place])
            _count(done)


def _count(counter: "Counter") -> int:
    with counter.get_lock():
        counter.value += 1
        return counter.value - 1
