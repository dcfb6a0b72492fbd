"""The item store: each video's generated items, written once and kept like reviews.

`items/<table>/<video key>.parquet` holds the rows as they were before review. The file's own
metadata holds their `Origin`, so that one write stores both or neither.
"""

import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal

import polars as pl
from pydantic import TypeAdapter

from reeltext.errors import ReeltextError
from reeltext.files import replacing
from reeltext.study.folder import StudyFolder
from reeltext.study.given_settings import GivenSettings
from reeltext.study.records import FunnelCount, Video
from reeltext.study.table import Row, Table

State = Literal["final", "provisional", "to_rewrite"]
"""What the next build does with a file.

- `final`: it stays until the user changes its settings.
- `provisional`: a model was missing or had not answered, so the next build tries again.
- `to_rewrite`: the user gave `--rewrite`. It stays in use until its successor is finished.
"""
_METADATA_KEY = "reeltext"


@dataclass(frozen=True, kw_only=True)
class Origin:
    """How one video's stored rows came about."""

    state: State = "final"
    settings: GivenSettings = field(default_factory=GivenSettings)
    funnel: tuple[FunnelCount, ...] = ()
    frame_size: tuple[int, int] | None = None
    """The width and height that the rows' boxes are measured in."""
    failed_recognisers: tuple[str, ...] | None = None
    """If the video showed text that could not be read, the languages that had a recogniser."""
    questions: dict[str, str] = field(default_factory=dict)
    """For items that are made from the video's questions: a hash of each of those, by its id."""


@dataclass(frozen=True)
class Stored(Generic[Row]):
    """The contents of one file of the store."""

    rows: Sequence[Row]
    origin: Origin


_ORIGIN = TypeAdapter(Origin)


class ItemStore(Generic[Row]):
    """One table's stored rows. They follow a video's content, whatever it is called."""

    def __init__(self, study: StudyFolder, table: Table[Row]) -> None:
        self._study, self._table = study, table

    def file(self, video: Video) -> Path:
        return self._study.items / self._table.name / f"{video.key}.parquet"

    def read(self, video: Video) -> Stored[Row] | None:
        """The video's rows, or None if it has no file. Columns added since get their defaults."""
        if not (file := self.file(video)).exists():
            return None
        try:
            origin = _ORIGIN.validate_json(pl.read_parquet_metadata(file)[_METADATA_KEY])
            frame = pl.read_parquet(file, glob=False).with_columns(video_id=pl.lit(video.video_id))
            rows = self._table.rows(_scaled(frame, origin.frame_size, video))
        except (pl.exceptions.PolarsError, KeyError, ValueError) as error:
            raise ReeltextError(
                f"{file} is damaged. Restore it from a backup, or delete it to have new "
                f"{self._table.name} written for {video.video_id}."
            ) from error
        funnel = tuple(replace(count, video_id=video.video_id) for count in origin.funnel)
        return Stored(rows, replace(origin, funnel=funnel, frame_size=(video.width, video.height)))

    def rows(self, video: Video) -> Sequence[Row]:
        stored = self.read(video)
        return stored.rows if stored else ()

    def write(self, video: Video, stored: Stored[Row]) -> None:
        metadata = {_METADATA_KEY: _ORIGIN.dump_json(stored.origin).decode()}
        with replacing(self.file(video)) as scratch:
            self._table.frame(stored.rows).write_parquet(scratch, metadata=metadata)

    def keep_copy(self, video: Video) -> None:
        """Copy a file that is about to be replaced into `items/replaced/`."""
        file = self.file(video)
        written = time.strftime("%Y%m%d-%H%M%S", time.gmtime(file.stat().st_mtime))
        copy = self._study.items / "replaced" / self._table.name / f"{video.key}-{written}.parquet"
        with replacing(copy) as scratch:
            shutil.copyfile(file, scratch)


def _scaled(frame: pl.DataFrame, size: tuple[int, int] | None, video: Video) -> pl.DataFrame:
    """Stored items with their boxes scaled from `size` to the video's present size."""
    if size in {None, (video.width, video.height)} or "box" not in frame.columns:
        return frame
    assert size
    zooms = [video.width / size[0], video.height / size[1]] * 2
    boxes = [
        box and [side * zoom for side, zoom in zip(box, zooms, strict=True)]
        for box in frame["box"].to_list()
    ]
    return frame.with_columns(pl.Series("box", boxes, dtype=frame.schema["box"]))


def mark_for_rewriting(
    study: StudyFolder, tables: Iterable[Table[Any]], videos: Sequence[Video]
) -> None:
    """Record the user's `--rewrite`, so that it holds until the new rows are finished."""
    for store in (ItemStore(study, table) for table in tables):
        for video in videos:
            if (stored := store.read(video)) and stored.origin.state != "to_rewrite":
                store.keep_copy(video)
                origin = replace(stored.origin, state="to_rewrite")
                store.write(video, replace(stored, origin=origin))
