"""The files in a study's `imports/`: rows from outside, which no rebuild touches.

Each row also holds its video's content key, and so follows the video when that is renamed.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from reeltext.files import replacing
from reeltext.progress import say
from reeltext.study.table import Row, Table

BENCHMARK_FILE, BENCHMARK_TAG = "benchmark@", "benchmark:"
"""What comes before a benchmark's label in the names of its files, and in its items' tag."""
_KEY, _SOURCE = "video_key", "imported_from"
_DAMAGED = "{} is damaged, so its rows are left out. Import its table again, or delete it."


def write(
    file: Path, table: Table[Row], rows: Iterable[Row], videos: pl.DataFrame, source: Path | None
) -> None:
    """Store imported rows, each with the content key of its video.

    `videos` is the study's table of them, and `source` the user's file.
    """
    origin = pl.lit(str(source).encode(errors="replace").decode() if source else None, pl.String)
    _save(file, table.frame(rows).with_columns(origin.alias(_SOURCE)), videos)


def read(file: Path, table: Table[Row], videos: pl.DataFrame) -> list[Row]:
    """The rows of an import, under their videos' present names.

    A damaged file is named and skipped.
    """
    if (frame := _load(file)) is None:
        return []
    if _KEY in frame.columns:
        usable = videos.filter(pl.col("status").is_in(["ok", "partial"]))
        key_of = dict(usable.select("video_id", "key").rows())
        named = {key: name for name, key in key_of.items()}
        names = (
            name if key_of.get(name) == key else named.get(key, name)
            for name, key in frame.select("video_id", _KEY).rows()
        )
        frame = frame.with_columns(video_id=pl.Series(names, dtype=pl.String))
        if file.name.startswith(BENCHMARK_FILE):  # Its items are for those very bytes.
            frame = frame.filter(pl.col(_KEY).is_in(list(named)))
    return table.rows(frame)


def with_benchmark_tags(by_file: Mapping[Path, Sequence[Any]]) -> list[Any]:
    """The rows of all the files. An item that benchmarks share is listed once, with each tag."""
    others, tagged = list[Any](), dict[str, Any]()
    for file, rows in by_file.items():
        if not file.name.startswith(BENCHMARK_FILE):
            others += rows
            continue
        tag = BENCHMARK_TAG + file.stem.removeprefix(BENCHMARK_FILE)
        for row in rows:
            tagged[row.id] = replace(row, tags=(*tagged.get(row.id, row).tags, tag))
    return [*others, *tagged.values()]


def source_of(file: Path) -> Path | None:
    """The user's file that it came from, where that is known."""
    frame = _load(file, rows=1)
    source = None if frame is None or frame.is_empty() else frame.row(0, named=True).get(_SOURCE)
    return Path(source) if source else None


def damaged(folder: Path) -> list[str]:
    """A sentence on each file in a study's `imports/` that cannot be read."""
    files = sorted(folder.glob("*/*.parquet"))
    return [_DAMAGED.format(file) for file in files if not _is_whole(file, file.stat().st_mtime_ns)]


def name_damaged(folder: Path) -> None:
    """Say which files cannot be read, unless this command has just said so."""
    for file in sorted(folder.glob("*/*.parquet")):
        if not _is_whole(file, version := file.stat().st_mtime_ns):
            _report_damage(file, version)


@cache
def _is_whole(file: Path, _version: int) -> bool:
    try:
        pl.read_parquet(file, glob=False)
    except pl.exceptions.PolarsError:
        return False
    return True


def _save(file: Path, frame: pl.DataFrame, videos: pl.DataFrame) -> None:
    keys = dict(videos.filter(pl.col("key") != "").select("video_id", "key").rows())
    column = pl.Series(_KEY, [keys.get(name) for name in frame["video_id"]], dtype=pl.String)
    with replacing(file) as scratch:
        frame.with_columns(column).write_parquet(scratch)


def _load(file: Path, rows: int | None = None) -> pl.DataFrame | None:
    try:
        return pl.read_parquet(file, glob=False, n_rows=rows)
    except pl.exceptions.PolarsError:
        _report_damage(file, file.stat().st_mtime_ns)
        return None


@cache
def _report_damage(file: Path, _version: int) -> None:
    say(_DAMAGED.format(file))
