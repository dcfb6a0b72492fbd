"""Keeps a cache's folder under a size, by removing the files that were used longest ago."""

from contextlib import suppress
from pathlib import Path

_FREED_SHARE = 0.1


class Bound:
    """A limit on a folder's size, which evicts the least recently used files.

    The folder is measured after the first write, and then only when it may be full.
    """

    def __init__(self, folder: Path, most_bytes: float) -> None:
        self._folder = folder
        self._most = most_bytes
        self._room = 0.0

    def note(self, written: int) -> None:
        self._room -= written

    def enforce(self) -> None:
        if self._room >= 0:
            return
        files = []
        for file in self._folder.rglob("[!.]*.*"):
            with suppress(FileNotFoundError):  # Another worker may be doing the same.
                stat = file.stat()
                files.append((stat.st_mtime_ns, stat.st_size, file))
        total = sum(size for _, size, _ in files)
        for _, size, file in sorted(files):
            if total <= self._most * (1 - _FREED_SHARE):
                break
            file.unlink(missing_ok=True)
            total -= size
        self._room = self._most - total
