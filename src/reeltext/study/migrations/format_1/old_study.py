"""Reads the tables of a format 1 study, as plain rows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import replacing

Record = dict[str, Any]


class OldStudy:
    """A folder with format 1's `tables/` and `imports/`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.tables = root / "tables"

    @cached_property
    def videos(self) -> dict[str, dict[str, Record]]:
        """The usable videos, by domain and then by id."""
        found: dict[str, dict[str, Record]] = defaultdict(dict)
        for folder in sorted(self.tables.glob("videos/domain=*")):
            domain = folder.name.removeprefix("domain=")
            for video in self.rows("videos", domain):
                if video["status"] in {"ok", "partial"}:
                    found[domain][video["video_id"]] = video
        return dict(found)

    def frame(self, table: str, domain: str) -> pl.DataFrame | None:
        file = self.tables / table / f"domain={domain}" / "data.parquet"
        return read_parquet(file) if file.exists() else None

    def rows(self, table: str, domain: str) -> list[Record]:
        frame = self.frame(table, domain)
        return [] if frame is None else frame.to_dicts()

    def by_model(self, table: str, domain: str) -> Iterator[tuple[str, list[Record]]]:
        """The rows of a table of predictions or scores, for each model."""
        for file in sorted((self.tables / table / f"domain={domain}").glob("model=*/data.parquet")):
            yield file.parent.name.removeprefix("model="), read_parquet(file).to_dicts()

    def tasks(self) -> list[str]:
        found = self.tables.glob("*_predictions")
        return sorted(folder.name.removesuffix("_predictions") for folder in found)


def read_parquet(file: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(file, glob=False)
    except pl.exceptions.PolarsError as error:
        raise ReeltextError(
            f"{file} is damaged, so the study cannot be upgraded. Restore it, or delete it."
        ) from error


def write_parquet(file: Path, frame: pl.DataFrame, metadata: dict[str, str] | None = None) -> None:
    with replacing(file) as scratch:
        frame.write_parquet(scratch, metadata=metadata)
