"""Reads an exported benchmark's folder, and checks that it is whole."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.formats.benchmark.bundle import DESCRIPTION, FORMAT, VIDEOS, Bundle, Description
from reeltext.formats.benchmark.vetting import vet
from reeltext.study.sheets import read_json_text
from reeltext.study.tables import JOINED_CLIPS, JOINED_QUESTIONS, Row, Table
from reeltext.study.user_tables.parquet import read_parquet
from reeltext.study.user_tables.tally import Tally
from reeltext.tasks.catalog import ITEM_TYPES


def read_benchmark(folder: Path) -> tuple[Description, Bundle]:
    if not (folder / DESCRIPTION).is_file():
        raise ReeltextError(f"{folder} has no {DESCRIPTION}. Name an exported benchmark's folder.")
    files = _DataFiles(folder)
    try:
        description = Description.model_validate_json(read_json_text(folder / DESCRIPTION))
        if description.format > FORMAT:
            raise ReeltextError(f"{folder} comes from a later release. Upgrade reeltext.")
        tables = {name for name, count in description.counts.items() if count}
        if unknown := sorted(tables - {VIDEOS.name, *ITEM_TYPES}):
            raise ReeltextError(
                f"{folder} has {unknown[0][:60]!r}. Install the task that asks them."
            )
        items = {name: files.rows(table) for name, table in ITEM_TYPES.items()}
        bundle = Bundle(files.rows(VIDEOS), items, description.protocol)
        if not (is_format_1 := description.format == 1):
            clips, wordings = files.rows(JOINED_CLIPS), files.rows(JOINED_QUESTIONS)
            bundle = replace(bundle, clips=clips, wordings=wordings)
    except ValidationError as error:
        cause = describe_invalid(error)[:300]
        raise ReeltextError(f"{folder} is damaged ({cause}). Fetch it again.") from None
    found = bundle.format_1_hash(files.columns) if is_format_1 else bundle.content_hash()
    if found != description.hash:
        raise ReeltextError(f"{folder} does not match its content hash. Fetch it again.")
    vet(bundle, folder)
    return description, bundle


class _DataFiles:
    """A benchmark's Parquet files, which together stay within the limits of one table."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._tally = folder / "data", Tally(folder)
        self.columns: dict[str, set[str]] = {}
        """Those of each table that has been read."""

    def rows(self, table: Table[Row]) -> list[Row]:
        files = sorted(filter(Path.is_file, self._folder.glob(f"{table.name}-*.parquet")))
        frames: list[pl.DataFrame] = [read_parquet(file, self._tally) for file in files]
        self.columns[table.name] = {name for frame in frames for name in frame.columns}
        return [row for frame in frames for row in table.rows(frame)]
