"""A study's folder: where each thing lives, and its tables on disk."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import file_hash, replacing, write_text
from reeltext.models.registry import Registry
from reeltext.study import imports
from reeltext.study.migrations import bring_up_to_date
from reeltext.study.records import Video
from reeltext.study.settings import FORMAT, Preset, Settings, load_settings
from reeltext.study.tables import VIDEOS, Row, Table
from reeltext.video.file import VideoFile

_NEW_SETTINGS = """\
# The preset fixes every setting; override any of them here. Unknown keys are errors.
format = {format}
preset = "{preset}"
"""


class StudyFolder:
    """The paths, settings and tables of one study."""

    def __init__(self, root: Path, *, rewrite: bool = False) -> None:
        """Opening a study of an earlier format upgrades it. See `bring_up_to_date`."""
        self.root = root.resolve()
        self.settings_file = self.root / "study.toml"
        self.manifest_file = self.root / "videos.csv"
        self.models = self.root / "models"
        self.finetunes = self.root / "finetunes"
        self.items = self.root / "items"
        self.reviews = self.root / "reviews"
        self.imports = self.root / "imports"
        self.benchmarks = self.root / "benchmarks"
        self.tables = self.root / "tables"
        self.cache = self.root / "cache"
        self.downloads = self.root / "downloaded_videos"
        self.paid = self.root / "paid"
        self.report = self.root / "report"
        if not self.settings_file.exists():
            raise ReeltextError(
                f"{root} is not a study. Create it with `reeltext init`, or name one with --study."
            )
        bring_up_to_date(self.root, rewrite=rewrite)

    @classmethod
    def create(cls, root: Path, preset: Preset = "quick") -> Self:
        """Open the study at `root`, making it if need be."""
        if not (root / "study.toml").exists():
            write_text(root / "study.toml", _NEW_SETTINGS.format(format=FORMAT, preset=preset))
        return cls(root)

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @property
    def registry(self) -> Registry:
        return Registry(self.models, self.cache)

    def table_file(self, table: Table[Row], **keys: str) -> Path:
        """A partition's file. A key that is left out becomes `*`."""
        if not table.partitioned_by:
            return self.tables / f"{table.name}.parquet"
        folders = (f"{name}={keys.get(name, '*')}" for name in table.partitioned_by)
        return self.tables.joinpath(table.name, *folders, "data.parquet")

    def write(self, table: Table[Row], rows: Iterable[Row], **keys: str) -> pl.DataFrame:
        """Replace one partition. Its keys are columns too, so that each file stands alone."""
        frame = table.frame(rows).with_columns(
            **{name: pl.lit(keys[name]) for name in table.partitioned_by}
        )
        with replacing(self.table_file(table, **keys)) as scratch:
            frame.write_parquet(scratch)
        return frame

    def frame(self, table: Table[Row], **keys: str) -> pl.DataFrame:
        """The partitions that match `keys`, as one frame, which is empty if there are none."""
        pattern = self.table_file(table, **keys).relative_to(self.root)
        schema = dict(table.schema) | dict.fromkeys(table.partitioned_by, pl.String())
        files = sorted(self.root.glob(str(pattern)))
        parts = [table.with_defaults(_read_table(file)) for file in files]
        return pl.concat([pl.DataFrame(schema=schema), *parts], how="diagonal")

    def column(self, table: Table[Row], name: str, **keys: str) -> list[Any]:
        """One column of one partition, without reading the others. Empty if it has none."""
        file = self.table_file(table, **keys)
        found = _read_table(file, [name]) if file.exists() else pl.DataFrame()
        return found[name].to_list() if found.width else []

    def read(self, table: Table[Row], **keys: str) -> list[Row]:
        return table.rows(self.frame(table, **keys))

    def write_import(
        self, name: str, table: Table[Row], rows: Iterable[Row], source: Path | None = None
    ) -> None:
        """Keep rows that came from outside, where no rebuild touches them."""
        file = self.imports / table.name / f"{name}.parquet"
        imports.write(file, table, rows, self.frame(VIDEOS), source)

    def imported(self, table: Table[Row], name: str = "*") -> list[Row]:
        """The rows of one import, or of all. Among all, each benchmark's have its tag."""
        files = sorted((self.imports / table.name).glob(f"{name}.parquet"))
        videos = self.frame(VIDEOS) if files else pl.DataFrame()
        by_file = {file: imports.read(file, table, videos) for file in files}
        if name == "*":
            return imports.with_benchmark_tags(by_file)
        return [row for rows in by_file.values() for row in rows]

    def usable_videos(self, **keys: str) -> dict[str, Video]:
        return {video.video_id: video for video in self.read(VIDEOS, **keys) if video.usable}

    def file_of(self, video: Video) -> VideoFile:
        size, verify = (video.width, video.height), partial(self.require_unchanged, video)
        return VideoFile(self.root / video.path, video.key, size, verify)

    def require_unchanged(self, video: Video) -> None:
        """Whatever is made from frames is stored under their video's key, and for good."""
        file = self.root / video.path
        if not Path(video.source).is_absolute() or file.is_relative_to(self.cache):
            return  # A download or a cut is the study's own, and is checked by each build.
        with suppress(OSError):  # The decoder says better what is wrong.
            if file_hash(file, self.cache / "hashes") != video.source_hash:
                raise ReeltextError(
                    f"{video.source} has changed since it was built. Run `reeltext build`."
                )


def _read_table(file: Path, columns: list[str] | None = None) -> pl.DataFrame:
    try:
        return pl.read_parquet(file, columns=columns, glob=False)
    except pl.exceptions.ColumnNotFoundError:  # The column was added since.
        return pl.DataFrame()
    except pl.exceptions.PolarsError as error:
        raise ReeltextError(f"{file} is damaged. Delete it and run again.") from error
