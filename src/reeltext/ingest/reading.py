"""Reading a study's videos stretch by stretch, on every core, and saving each as it is done.

Each stretch has a lock, so any number of processes and machines can share one video's reading.
"""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from reeltext.cores import usable_cores
from reeltext.errors import DiskFull
from reeltext.files import content_key, read_cached, write_cached
from reeltext.progress import say
from reeltext.text.reading.ahead import ahead
from reeltext.text.reading.stretches import MAX_CLOSE_SECONDS, Stretch, StretchText
from reeltext.text.timeline import INTERVALS_AHEAD, run_scan
from reeltext.video import supervised, worker
from reeltext.video.faults import noting_faults

_STORED = TypeAdapter(StretchText)
_WORKER_BYTES = 1 << 30
"""The memory that is reckoned for each reading process."""
_LOCK_POLL_SECONDS = 0.5


@dataclass(eq=False)
class VideoReading:
    """One video's stretches, and where their text is saved."""

    name: str
    key: str
    path: Path
    stretches: list[Stretch]
    entry: Path
    """The file of the whole timeline. Once that is there, nothing is left to do."""
    error: Exception | None = field(default=None, init=False)

    def file_of(self, stretch: Stretch) -> Path:
        part = content_key(stretch.start, stretch.choice.languages)
        return self.entry.with_name(f"{self.entry.stem}-{part}.json")

    def saved(self, stretch: Stretch) -> StretchText | None:
        with suppress(ValidationError):
            return _STORED.validate_python(read_cached(self.file_of(stretch)))
        return None

    def due(self) -> list[Stretch]:
        """The stretches that are still to be read."""
        return [] if self.entry.exists() else [x for x in self.stretches if not self.saved(x)]

    def parts(self) -> list[StretchText] | None:
        """The text of every stretch, or None while one is missing."""
        parts = [part for stretch in self.stretches if (part := self.saved(stretch))]
        return parts if len(parts) == len(self.stretches) else None

    def share_languages(self) -> None:
        """Have stretches with unread lines read again in the languages that others have found."""
        if parts := self.parts():
            found = [language for part in parts for language in part.languages]
            self.stretches = [
                replace(stretch, choice=stretch.choice.adding(*found))
                if part.has_doubts and set(found) - set(part.languages)
                else stretch
                for stretch, part in zip(self.stretches, parts, strict=True)
            ]

    def discard_parts(self) -> None:
        for file in self.entry.parent.glob(f"{self.entry.stem}-*.json"):
            file.unlink(missing_ok=True)


def sample_count(stretches: Iterable[Stretch]) -> int:
    return sum(math.ceil(round((each.end - each.start) / each.step, 6)) for each in stretches)


def read_stretches(
    due: Sequence[tuple[VideoReading, Stretch]], cache: Path, advance: Callable[[float], object]
) -> None:
    """Read and save each of the stretches. A video that fails gets its `error`."""
    reader = _StretchReader(cache, advance)
    if not any(stretch.coarse for _video, stretch in due) and (
        len(due) < 2 or sum(stretch.end for _video, stretch in due) <= MAX_CLOSE_SECONDS
    ):  # Too little to pay for starting workers.
        reader.read_all(due, _scan_here, map)
        return
    cores = int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 0) or usable_cores()
    workers = max(1, min(cores, len(due), psutil.virtual_memory().available // _WORKER_BYTES))
    pool = ThreadPoolExecutor(workers, "reading")
    try:
        reader.read_all(due, partial(_scan_in_worker, threads=cores // workers), pool.map)
    finally:
        reader.stopping.set()
        pool.shutdown(cancel_futures=True)
        supervised.end_idle_workers()  # Each holds the OCR networks.


_Scan = Callable[[Path, Stretch], Any]
"""Starts a scan, whose steps can be iterated over and closed."""


class _StretchReader:
    """Reads stretches under their locks. Any number of threads may use it."""

    def __init__(self, cache: Path, advance: Callable[[float], object]) -> None:
        self._cache, self._advance = cache, advance
        self.stopping = threading.Event()

    def read_all(
        self,
        due: Sequence[tuple[VideoReading, Stretch]],
        scan: _Scan,
        run_each: Callable[..., Iterable[bool]],
    ) -> None:
        """Stretches that another process is reading are left for last, and then waited for."""
        timeout = 0.0
        while due:
            done = list(run_each(partial(self._try, scan, timeout), due))
            due = [task for task, is_done in zip(due, done, strict=True) if not is_done]
            if due and not timeout:
                say(f"Waiting for another command that is reading {due[0][0].name}.")
            timeout = _LOCK_POLL_SECONDS

    def _try(self, scan: _Scan, timeout: float, task: tuple[VideoReading, Stretch]) -> bool:
        """Returns False if another process holds the stretch."""
        video, stretch = task
        file = video.file_of(stretch)
        try:
            held = FileLock(self._cache / "locks" / file.stem).acquire(timeout)
        except Timeout:
            return False
        with held:
            if video.error or video.saved(stretch) or video.entry.exists():
                self._advance(sample_count([stretch]))
                return True
            try:
                with (
                    noting_faults(self._cache, video.key, video.path),
                    closing(scan(video.path, stretch)) as steps,
                ):
                    text = run_scan(steps, self._count)
            except (DiskFull, CancelledError):
                raise
            except Exception as error:  # Inference runtimes share no narrower class.
                video.error = error
            else:
                write_cached(file, _STORED.dump_python(text))
        return True

    def _count(self, samples: float) -> None:
        if self.stopping.is_set():
            raise CancelledError
        self._advance(samples)


def _scan_in_worker(path: Path, stretch: Stretch, threads: int) -> Iterator[object]:
    function = "reeltext.text.reading.scanning:scan_in_worker"
    return supervised.Job(worker.decoding, function, path, stretch, threads)


def _scan_here(path: Path, stretch: Stretch) -> Iterator[object]:
    """A close scan in this process. Only the decoder, which a file may crash, is in a worker."""
    from reeltext.text.reading.scanning import scan

    @contextmanager
    def play() -> Iterator[Iterable[object]]:
        function = "reeltext.text.reading.intervals:intervals"
        arguments = path, stretch.step, stretch.end, stretch.size
        job: supervised.Job[object] = supervised.Job(worker.decoding, function, *arguments)
        with closing(job), closing(ahead(job, INTERVALS_AHEAD)) as coming:
            yield coming

    return scan(stretch, play)
