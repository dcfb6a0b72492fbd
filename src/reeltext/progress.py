"""Messages and progress bars, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from reeltext.errors import printable

# Without markup, brackets in a file's name or a video's text are printed as they are.
console = Console(stderr=True, markup=False, highlight=False, emoji=False)
_logs: list[Callable[[str], object]] = []
_SECONDS_BETWEEN_NOTES = 10


@contextmanager
def relaying(log: Callable[[str], object]) -> Iterator[None]:
    """Give messages and progress to a run's log too."""
    _logs.append(log)
    try:
        yield
    finally:
        _logs.remove(log)


def note(message: str) -> None:
    """Say something in a run's log alone."""
    for log in _logs:
        log(printable(message))


def say(message: str) -> None:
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


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], Any]]:
    """Show a bar, or one line where there is no terminal. Yields a function that advances it."""
    done, noted = 0.0, time.monotonic()

    def count(amount: float) -> float:
        nonlocal done, noted
        done += amount
        if time.monotonic() - noted >= _SECONDS_BETWEEN_NOTES:
            noted = time.monotonic()
            note(f"{label}: {done:.0f}" + (f" of {total:.0f}" if total else ""))
        return done

    if not console.is_terminal:
        say(label)
        yield count
        return
    note(label)
    _description, *columns = Progress.get_default_columns()
    name = TextColumn("{task.description}", markup=False)
    with Progress(
        name, *columns, MofNCompleteColumn(), console=console, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda amount: bar.update(task, completed=count(amount))
