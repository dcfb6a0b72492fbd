"""Keeping an import in the place of the earlier ones that it replaces."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rapidfuzz.fuzz import ratio

from reeltext.files import content_key
from reeltext.study import imports
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Question
from reeltext.study.sources import slug
from reeltext.study.tables import MOMENTS, Table
from reeltext.tasks.catalog import ITEM_TYPES

TABLE_OF: dict[type, Table[Any]] = {table.row: table for table in (*ITEM_TYPES.values(), MOMENTS)}
_MIN_REWORDING_PERCENT = 80
_ROWS_TO_COMPARE = 200


class EarlierImports:
    """What the study holds already, as one file's import finds it."""

    def __init__(
        self, study: StudyFolder, path: Path, dataset: str | None, items: Sequence[Item]
    ) -> None:
        """`items` are the file's, on the study's videos."""
        self._study, self._path = study, path.resolve()
        # Two sets may well have files of one name, so the whole path tells imports apart.
        self._name = f"{dataset or slug(path.stem)}-{content_key(str(self._path))[:8]}"
        kinds = {type(item) for item in items}
        if any(issubclass(kind, Question) for kind in kinds):  # A row may gain or lose options.
            kinds |= {kind for kind in TABLE_OF if issubclass(kind, Question)}
        self._tables = [table for kind, table in TABLE_OF.items() if kind in kinds]
        self._held: dict[str, dict[Table[Any], list[Any]]] = defaultdict(dict)
        for table in self._tables:
            for file in sorted((study.imports / table.name).glob("*.parquet")):
                if not file.name.startswith(imports.BENCHMARK_FILE):  # Those are locked.
                    self._held[file.stem][table] = study.imported(table, file.stem)
        self._moved = [name for name in self._held if self._was_this_file(name, items)]
        self._asked = {
            row.id: (self._file(name, table), row.question)
            for name, table, rows in self._others()
            for row in rows
            if isinstance(row, Question)
        }

    def rival_of(self, item: Item) -> Path | None:
        """The import of another file that gave this id to another question."""
        file, words = self._asked.get(item.id, (None, ""))
        return file if isinstance(item, Question) and item.question != words else None

    def replace_with(self, items: Sequence[Item]) -> tuple[set[str], list[str]]:
        """Returns the videos that the rows now gone were on, and notes for the user."""
        notes, gone = [], self._rows(self._name)
        for table in self._tables:
            if rows := [item for item in items if type(item) is table.row]:
                self._study.write_import(self._name, table, rows, self._path)
            else:
                self._file(self._name, table).unlink(missing_ok=True)
        for name in self._moved:
            gone += self._rows(name)
            for file in (self._file(name, table) for table in self._held[name]):
                file.replace(kept := file.with_suffix(".replaced"))
                notes.append(f"It replaces its import from before it moved, now in {kept}.")
        ids, contents = {item.id for item in items}, set(map(_content, items))
        for name, table, before in self._others():
            left = [row for row in before if row.id not in ids and _content(row) not in contents]
            if taken := len(before) - len(left):
                gone += before
                file = self._file(name, table)
                self._study.write_import(name, table, left, imports.source_of(file))
                rest = f" Its other {len(left)} stay: to drop them, delete {file}." * bool(left)
                notes.append(f"{taken} rows took the place of another file's.{rest}")
        return {row.video_id for row in gone}, notes

    def _was_this_file(self, name: str, items: Sequence[Item]) -> bool:
        """Whether its file is gone, and at least half of its rows are here, corrected or not."""
        if name == self._name or name.startswith("benchmark-") or not self._rows(name):
            return False
        source = imports.source_of(self._file(name, next(iter(self._held[name]))))
        # Where a file's place is not known, its name has to do.
        if source.exists() if source else name[:-8] != self._name[:-8]:
            return False
        by_video = defaultdict(list)
        for item in items:
            by_video[item.video_id].append(item)
        rows = self._rows(name)
        sample = rows[:: len(rows) // _ROWS_TO_COMPARE or 1]
        found = sum(any(_corrects(new, old) for new in by_video[old.video_id]) for old in sample)
        return 2 * found >= len(sample)

    def _others(self) -> Iterator[tuple[str, Table[Any], list[Any]]]:
        for name, tables in self._held.items():
            if name != self._name and name not in self._moved:
                yield from ((name, table, rows) for table, rows in tables.items())

    def _rows(self, name: str) -> list[Any]:
        return [row for rows in self._held.get(name, {}).values() for row in rows]

    def _file(self, name: str, table: Table[Any]) -> Path:
        return self._study.imports / table.name / f"{name}.parquet"


def _content(item: Item) -> Item:
    return replace(item, id="", tags=(), reply_tokens=0)


def _corrects(new: Item, old: Item) -> bool:
    """Whether one could be the other with its wording or its answer mended."""
    if not isinstance(new, Question) or not isinstance(old, Question):
        return new.id.rpartition(":")[2] == old.id.rpartition(":")[2]
    same_answer = new.answers == old.answers
    is_alike = same_answer and ratio(new.question, old.question) >= _MIN_REWORDING_PERCENT
    return new.question == old.question or is_alike or (same_answer and new.time == old.time)
