"""The report's folder, in which a part is written again only when what it is made from changes."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from reeltext.files import file_hash, read_cached, replacing, write_cached
from reeltext.progress import say

DATA, FRAMES, TABLES = "data", "frames", "tables"
OWN_FOLDERS = (DATA, FRAMES)
"""These hold nothing but what the parts last wrote."""


class ReportFolder:
    """The files of a report, and a ledger of the part that wrote each."""

    def __init__(self, root: Path, ledger: Path) -> None:
        self.root = root
        self._ledger = ledger
        self._before: dict[str, Any] = read_cached(ledger) or {}
        self._parts: dict[str, Any] = {}

    def part(self, name: str, key: str, write: Callable[[], Iterable[str]]) -> None:
        """Call `write`, which names its files, unless they were made under `key` and are whole."""
        known = self._before.get(name, {"key": None, "files": {}})
        damaged = [file for file, size in known["files"].items() if self._size(file) != size]
        if known["key"] == key and not damaged:
            self._parts[name] = known
            return
        # A run that stops halfway must not leave the ledger vouching for files that it replaced.
        self._ledger.unlink(missing_ok=True)
        for file in damaged:
            if file.startswith(FRAMES) and ".." not in file:
                (self.root / file).unlink(missing_ok=True)
        self._parts[name] = {"key": key, "files": {file: self._size(file) for file in set(write())}}

    def write(self, file: str, text: str) -> str:
        with replacing(self.root / file) as scratch:
            scratch.write_bytes(text.encode())
        return file

    def write_data(self, name: str, value: object) -> str:
        """A page opened from a file can load scripts, but cannot fetch JSON."""
        text = json.dumps(value, separators=(",", ":"))
        return self.write(f"{DATA}/{name}.js", f"arrived({json.dumps(name)},{text});\n")

    def write_tables(self, tables: Mapping[str, str]) -> list[str]:
        """Write the tables by file name. Only a file that is as it was written is ever removed."""
        earlier = self._tables_last_written()
        for name in {*earlier, *tables}:
            if not (path := self.root / TABLES / name).is_file():
                continue
            ours = (each[name].encode() for each in (earlier, tables) if name in each)
            is_edited = path.read_bytes() not in ours
            if name not in tables and not is_edited:
                path.unlink()
            elif name in tables and is_edited:
                kept = path.replace(path.with_stem(f"{path.stem}.edited-{file_hash(path)[:8]}"))
                say(f"{path} was edited, and is now written again. Your version is {kept.name}.")
        written = [self.write(f"{TABLES}/{name}", text) for name, text in tables.items()]
        return [*written, self.write_data(TABLES, tables)]

    def finish(self) -> None:
        """Remove what no part uses, so that nothing withdrawn from a study is sent on with it."""
        if self._ledger.exists() and self._parts == self._before:
            return
        used = {self.root / file for part in self._parts.values() for file in part["files"]}
        for folder in OWN_FOLDERS:
            for path in list((self.root / folder).rglob("*")):
                if path not in used and path.is_file():
                    path.unlink()
        write_cached(self._ledger, self._parts)

    def _tables_last_written(self) -> dict[str, str]:
        """Their texts by file name, from the page's own copy, which outlasts the cache."""
        with suppress(FileNotFoundError, ValueError):
            script = (self.root / DATA / f"{TABLES}.js").read_text(encoding="utf-8")
            tables = json.loads(script.partition(",")[2].removesuffix(");\n"))
            return {name: text for name, text in tables.items() if Path(name).name == name}
        return {}

    def _size(self, file: str) -> int | None:
        with suppress(FileNotFoundError):
            return (self.root / file).stat().st_size
        return None
