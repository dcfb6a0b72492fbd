"""What a step is: one declaration, which its asset, its freshness and its automation follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from reeltext.asking.request import Outcome, Request
from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import control_names
from reeltext.models.protocol import UNANSWERED
from reeltext.steps.snapshot import Partition, Snapshot, Source, code_version, contents
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore
from reeltext.study.settings import Settings
from reeltext.study.tables import Table

OPERATION = frozenset({"spending_cap_usd", "automation", "services", "checks"})
"""The settings that shape no table."""
Hashes = dict[str, str | None]
"""Of files, by their paths within the study."""


@dataclass
class Work:
    """One run of a step on one partition."""

    study: StudyFolder
    partition: Partition
    runner: Runner
    options: Mapping[str, Any] = field(default_factory=dict)
    complete: bool = True
    """Whether it has left nothing that is worth trying again."""

    @cached_property
    def domain(self) -> str:
        return self.partition["domain"]

    def ask(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        """The runner's `ask`, but a request that fails or waits leaves the work incomplete."""
        before, self.complete = self.complete, False
        outcomes = self.runner.ask(model, requests, label)
        self.complete = before and all(each.answer.status not in UNANSWERED for each in outcomes)
        return outcomes


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """Work that writes some of a study's tables, with all that they are made from."""

    name: str
    """Its asset's key."""
    about: str
    group: str
    partitioned_by: tuple[str, ...] = ()
    reads: Sequence[Table[Any] | Source] = ()
    writes: Sequence[Table[Any]] = ()
    stores: Sequence[Table[Any]] = ()
    """The tables of the item store in which it keeps a file for each of a domain's videos."""
    run: Callable[[Work], object]
    ignores: frozenset[str] = frozenset()
    """The settings that it never reads, besides those of `OPERATION`."""
    models: Callable[[Settings, Partition], Iterable[str | None]] = lambda *_: ()
    after: Sequence[str] = ()
    """The steps that come first, though it reads no table of theirs."""
    writes_as: Sequence[str] = ()
    """The rows that it writes in tables that are partitioned by model, where it is not."""
    is_pending: Callable[[StudyFolder, Partition], bool] = lambda *_: False
    """Whether it has work to do for a cause that is too slow to hash."""
    resumes: bool = False
    """Whether it keeps its own record of what is done, and so runs whenever it is asked for."""
    shows: Callable[[StudyFolder, Partition], pl.DataFrame] | None = None
    """What stands for its result, where the first table that it writes will not do."""

    @property
    def tables_read(self) -> list[Table[Any]]:
        return [each for each in self.reads if isinstance(each, Table)]

    @property
    def sources(self) -> list[Source]:
        return [each for each in self.reads if isinstance(each, Source)]

    def outside_inputs(self, snapshot: Snapshot, partition: Partition) -> list[object]:
        """The code, the settings and the sources, as they bear on a partition."""
        settings = snapshot.study.settings.model_dump(exclude={*OPERATION, *self.ignores})
        return [code_version(), settings, [snapshot.state(s, partition) for s in self.sources]]

    def model_names(self, settings: Settings, partition: Partition) -> list[str]:
        return [name for name in self.models(settings, partition) if name]

    def outputs(self, study: StudyFolder, partition: Partition) -> Hashes:
        if not self.writes_as:
            tables = table_hashes(study, self.writes, partition)
            return tables | _stored_hashes(study, self.stores, partition)
        return _hashes(study, self.writes, [{"model": name} for name in self.writes_as])

    def result(self, study: StudyFolder, partition: Partition) -> pl.DataFrame | None:
        if self.shows:
            return self.shows(study, partition)
        return study.frame(self.writes[0], **partition) if self.writes else None


def table_hashes(study: StudyFolder, tables: Iterable[Table[Any]], partition: Partition) -> Hashes:
    """The hashes of a partition's files. A model's partition includes its floor and its ceiling."""
    controls = control_names(partition["model"]) if "model" in partition else ()
    return _hashes(study, tables, [partition, *({**partition, "model": n} for n in controls)])


def _stored_hashes(
    study: StudyFolder, tables: Sequence[Table[Any]], partition: Partition
) -> Hashes:
    videos = study.usable_videos(**partition).values() if tables else ()
    return _by_name(study, [ItemStore(study, t).file(video) for t in tables for video in videos])


def _hashes(study: StudyFolder, tables: Iterable[Table[Any]], parts: list[Partition]) -> Hashes:
    patterns = {
        study.table_file(t, **keys).relative_to(study.root) for t in tables for keys in parts
    }
    return _by_name(study, [file for each in patterns for file in study.root.glob(str(each))])


def _by_name(study: StudyFolder, files: Sequence[Path]) -> Hashes:
    names = (str(file.relative_to(study.root)) for file in files)
    return dict(zip(names, contents(files), strict=True))
