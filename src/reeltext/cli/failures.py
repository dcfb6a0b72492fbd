"""How a command ends: with its exit code, and one line if it failed or was stopped."""

import os
import sqlite3
import sys
import threading
from contextlib import redirect_stderr
from typing import Any, NoReturn, TextIO

import typer

from reeltext.errors import DiskFull, ReeltextError, causes, lack_of_room, printable

_INTERRUPTED_EXIT_CODE = 130
_HISTORY = "Dagster's record of runs"


class _WithoutSql:
    """Standard error, less the SQL that Dagster prints when it cannot record an event.

    It then raises the same error, which `explain` puts in one line.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        is_sql = text.startswith("Exception while writing logger call to event log")
        return len(text) if is_sql else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def run_and_exit(app: typer.Typer, arguments: list[str]) -> NoReturn:
    try:
        with redirect_stderr(_WithoutSql(sys.stderr)):
            code = app(args=arguments, standalone_mode=False)
    except typer.TyperException as error:
        sys.exit(f"error: {printable(error.format_message())} See --help.")
    except BaseException as error:
        if any(map(_is_interrupt, causes(error))):
            _stop()
        if line := explain(error):
            sys.exit(f"error: {printable(line)}")
        raise
    if code == _INTERRUPTED_EXIT_CODE:
        _stop()
    sys.exit(code)


def explain(error: BaseException) -> str | None:
    """The cause and the fix, or None for a fault of our own, which deserves its traceback."""
    # After a write has failed, so may Dagster's record of that failure, which says less.
    for cause in causes(error):
        if isinstance(cause, DiskFull):
            return str(cause)
    for cause in causes(error):
        if no_room := lack_of_room(cause):
            return str(DiskFull(getattr(cause, "filename", None) or "a file", no_room))
        if isinstance(cause, sqlite3.Error) and (line := _explain_history(cause)):
            return line
    if isinstance(error, ReeltextError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and the disk."
    return None


def _explain_history(error: sqlite3.Error) -> str | None:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return str(DiskFull(_HISTORY, "the disk is full or failing"))
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "no such table" in str(error):
        return (
            f"{_HISTORY} is damaged ({error}). Delete the folders in the study's dagster_home/ "
            "and try again: no result is kept there."
        )
    return None


def _is_interrupt(error: BaseException) -> bool:
    """Within a run, Dagster raises a class of its own, which is too slow to import here."""
    return type(error).__name__ in {"KeyboardInterrupt", "DagsterExecutionInterruptedError"}


def _stop() -> NoReturn:
    print("Stopped. Finished work is stored: run the same command to go on.", file=sys.stderr)
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        # Python would wait for each thread, and so for a server that may take minutes to reply.
        sys.stdout.flush()
        os._exit(_INTERRUPTED_EXIT_CODE)
    sys.exit(_INTERRUPTED_EXIT_CODE)
