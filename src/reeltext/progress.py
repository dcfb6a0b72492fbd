"""Messages and progress, on standard error and in the log of a Dagster run.

A terminal gets a bar. A file or a scheduler's log gets a line about twice a minute, such as
`Reading talk.mp4: 120 of 600 (20%), 1 min 30 s so far, about 6 min left`.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from reeltext.errors import printable

SECONDS_BETWEEN_LINES = 30.0
_LINES_FOR_THE_PACE = 10

# Without markup, brackets in a file's name or a video's text are printed as they are.
console = Console(stderr=True, markup=False, highlight=False, emoji=False)
_logs: list[Callable[[str], object]] = []
_counters: list["WorkCounter"] = []


@contextmanager
def relaying(log: Callable[[str], object]) -> Iterator[None]:
    """Send messages and progress to `log` as well, such as that of a Dagster run."""
    _logs.append(log)
    try:
        yield
    finally:
        _logs.remove(log)


def note(message: str) -> None:
    """Write a message to the run's log only."""
    for log in tuple(_logs):
        log(printable(message))


def say(message: str) -> None:
    """Write a message to standard error and to the run's log."""
    note(message)
    console.print(printable(message), soft_wrap=True)


@contextmanager
def taking_turns(lock_file: Path, work: str) -> Iterator[None]:
    """Hold a lock, which the system frees if this process dies. A wait for it is explained."""
    lock = FileLock(lock_file)
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        held = None
    if held is None:
        say(f"Waiting for another command that is {work}.")
    with held or lock:
        yield


class WorkCounter:
    """How much of some work is done, and how long the rest should take."""

    def __init__(
        self, label: str, total: float | None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._label, self._total, self._clock = label, total, clock
        self._began, self._done = clock(), 0.0
        self._marks = deque[tuple[float, float]](maxlen=_LINES_FOR_THE_PACE)
        """The time and the amount done at each of the last few lines."""
        self._lock = threading.Lock()

    def advance(self, amount: float) -> float:
        """Count `amount` more as done, and return all that is. Any thread may call it."""
        with self._lock:
            self._done += amount
            return self._done

    def next_line(self) -> str:
        """A line for a log. It has the time left once some of a known total is done."""
        now, done, total = self._clock(), self._done, self._total
        count = f"{done:.0f} of {total:.0f} ({done / total:.0%})" if total else f"{done:.0f}"
        line = f"{self._label}: {count}, {spoken_duration(now - self._began)} so far"
        if total and 0 < done < total:
            # Go by the recent pace, since resumed work starts with a leap through its cache.
            earlier = (mark for mark in self._marks if mark[1] < done)
            since, done_then = next(earlier, (self._began, 0.0))
            left = (total - done) * (now - since) / (done - done_then)
            line += f", about {spoken_duration(left, rough=True)} left"
        self._marks.append((now, done))
        return line


def spoken_duration(seconds: float, *, rough: bool = False) -> str:
    """A duration as text, such as `45 s` or `2 h 5 min`. A `rough` one is in whole minutes."""
    minutes, rest = divmod(round(seconds), 60)
    if not minutes:
        return f"{rest} s"
    if minutes < 60 and not rough:
        return f"{minutes} min {rest} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], Any]]:
    """Report on work of a known size. Yields the function that counts an amount as done."""
    counter = WorkCounter(label, total)
    _counters.append(counter)
    try:
        _tell_logs(label)
        with _repeating(lambda: _tell_logs(counter.next_line())):
            if not console.is_terminal:
                yield counter.advance
                return
            with _bar() as bar:
                task = bar.add_task(printable(label), total=total)
                yield lambda amount: bar.update(task, completed=counter.advance(amount))
    finally:
        _counters.remove(counter)


@contextmanager
def working_on(label: str) -> Iterator[None]:
    """Keep logs from falling silent during the parts of some work that count no `progress`."""
    began = time.monotonic()

    def remind() -> None:
        if not _counters:
            so_far = spoken_duration(time.monotonic() - began)
            _tell_logs(f"Still working on {label}: {so_far} so far")

    with _repeating(remind):
        yield


def _tell_logs(line: str) -> None:
    """Write a line everywhere but on a terminal, which has its bar."""
    (note if console.is_terminal else say)(line)


def _bar() -> Progress:
    _description, *columns = Progress.get_default_columns()
    name = TextColumn("{task.description}", markup=False)
    return Progress(name, *columns, MofNCompleteColumn(), console=console, redirect_stdout=False)


@contextmanager
def _repeating(report: Callable[[], None]) -> Iterator[None]:
    """Call `report` from a thread of its own, so that one slow item does not hold it up."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(SECONDS_BETWEEN_LINES):
            report()

    thread = threading.Thread(target=repeat, name="progress", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
