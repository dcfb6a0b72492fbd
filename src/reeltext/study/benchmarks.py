"""The locked benchmarks that a study has imported or exported, in its `benchmarks/` folder."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, JsonValue, ValidationError

from reeltext.errors import ReeltextError, printable
from reeltext.files import content_key, write_text
from reeltext.study.folder import StudyFolder
from reeltext.study.imports import BENCHMARK_FILE, BENCHMARK_TAG
from reeltext.study.records import Item

SHORT_HASH = 12
_NOT_SCORED = {"video_id", "made_by", "doubt", "review", "reviewer", "tags", "rivals"}
_SCORED_ONCE_REVIEWED = {"timeline", "draft"}


class LockedBenchmark(BaseModel):
    """The record of one version of a benchmark, by which results cite it and name departures."""

    origin: Literal["imported", "exported"]
    label: str
    """Its name in this study's files and tags."""
    name: str
    version: str
    hash: str
    protocol: dict[str, JsonValue]
    """The settings that decide what a model is asked, by dotted key such as `needle.max_frames`."""
    items: dict[str, dict[str, str]]
    """The `item_digest` of each test item, by table and id."""
    other_copies: tuple[str, ...] = ()
    """The keys of the videos that were served with other bytes than the author's."""
    joined: tuple[tuple[str, ...], ...] | None = None
    """The keys of each joined video's clips, in order. An export in format 1 does not say."""

    @property
    def title(self) -> str:
        """The name, version and short hash, such as `signs 1.0 (3f2a9c01b7de)`."""
        return printable(f"{self.name[:60]} {self.version[:40]} ({self.hash[:SHORT_HASH]})")

    @property
    def tag(self) -> str:
        return BENCHMARK_TAG + self.label

    @property
    def import_name(self) -> str:
        """The name of its files in `imports/`."""
        return BENCHMARK_FILE + self.label

    def save(self, study: StudyFolder) -> None:
        write_text(study.benchmarks / self.origin / f"{self.label}.json", self.model_dump_json())


def lock_files(study: StudyFolder, origin: str | None = None) -> list[Path]:
    """The files of the locked benchmarks. An imported one counts only while its items are there."""
    imported = (
        file
        for file in sorted(study.benchmarks.glob("imported/*.json"))
        if any(study.imports.glob(f"*/{BENCHMARK_FILE}{file.stem}.parquet"))
    )
    files = [*imported, *sorted(study.benchmarks.glob("exported/*.json"))]
    return [file for file in files if origin in {None, file.parent.name}]


def locked_benchmarks(study: StudyFolder, origin: str | None = None) -> list[LockedBenchmark]:
    return [_read(file) for file in lock_files(study, origin)]


def item_digest(item: Item, video_key: str) -> str:
    """A hash of all that decides an item's requests and scores. Accepting it changes nothing."""
    cells = {name: cell for name, cell in given_cells(item).items() if name not in _NOT_SCORED}
    is_waiting = item.review == "unreviewed" and item.generator in _SCORED_ONCE_REVIEWED
    return content_key(cells, video_key, is_waiting)[:16]


def given_cells(row: Any) -> dict[str, Any]:
    """A record's cells, less those at their default, so that a new column changes no hash."""
    defaults = _defaults(row.__class__)
    return {name: cell for name, cell in vars(row).items() if cell != defaults.get(name, MISSING)}


@cache
def _defaults(record: Any) -> Mapping[str, Any]:
    return {field.name: field.default for field in fields(record)}


def _read(file: Path) -> LockedBenchmark:
    try:
        return LockedBenchmark.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise ReeltextError(
            f"{file} is damaged. Delete it, then import or export that benchmark again."
        ) from error
