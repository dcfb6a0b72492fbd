"""One look at a study's files, which reads each once however many steps ask about it."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.files import content_key, file_hash
from reeltext.models.spec import LocalSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, entries_of
from reeltext.tasks.catalog import TASKS

Partition = Mapping[str, str]
"""Its keys by name, such as a domain and a model. Empty for the whole study."""


@dataclass(frozen=True)
class Source:
    """Something that steps read and no step writes."""

    name: str
    state: Callable[["Snapshot", Partition], object]
    """A JSON value that changes with the part of it that bears on a partition."""
    by: tuple[str, ...] = ()
    """The partition keys that `state` is given, of those that a step has."""
    path: str | None = None
    """Where it lies in a study. One that people change there shows in the asset graph."""
    about: str = ""


class Snapshot:
    """A study's sources and models as they are now. Take a new one to see a change."""

    def __init__(self, study: StudyFolder) -> None:
        self.study = study
        self._states: dict[object, object] = {}
        self.model_key = cache(self._model_key)

    @cached_property
    def rows(self) -> dict[str, list[ManifestRow]]:
        """The manifest, by domain."""
        rows = defaultdict(list)
        for row in entries_of(self.study):
            rows[row.domain].append(row)
        return dict(rows)

    def state(self, source: Source, partition: Partition) -> object:
        own = {name: partition[name] for name in source.by if name in partition}
        if (key := (source, *own.items())) not in self._states:
            self._states[key] = source.state(self, own)
        return self._states[key]

    def _model_key(self, name: str) -> str | None:
        """Changes with a model's file, code, weights and adapter. None if they are not at hand."""
        with suppress(ReeltextError):
            entry = self.study.registry.find(name)
            # A judge that no item needs is never downloaded.
            if not (isinstance(entry.spec, LocalSpec) and entry.lacks() == "not downloaded yet"):
                return content_key(entry.spec.model_dump(mode="json"), entry.fingerprint())
        return None


@cache
def code_version() -> str:
    """A hash of reeltext's source and of the added tasks', as this process found them."""
    files = {*Path(__file__).parents[1].rglob("*.py")}
    files |= {Path(inspect.getfile(type(task))) for task in TASKS.values()}
    return content_key(sorted(map(file_hash, files)))


def contents(files: Iterable[Path]) -> list[str | None]:
    """Each file's hash, or None. A file is read again only once it changes."""
    return [_hash(file, stat) if (stat := stat_of(file)) else None for file in files]


def stat_of(file: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        stat = file.stat()
        return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino
    return None


@lru_cache(maxsize=65_536)
def _hash(file: Path, _stat: object) -> str:
    return file_hash(file)
