"""The frames and the prompt of each stored prediction."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask
from reeltext.web.report.strips import Strip

_VIEW = ("times", "crops", "max_side")
_ROW = ("model", "id", "window_minutes", "prompt", "detail", "steps")


@dataclass(frozen=True)
class Seen:
    """What a task's predictions were given."""

    rows: pl.DataFrame
    """A row a prediction. Its `strip` is a place in `strips`, or null if it had no frames."""
    strips: list[Strip]


def frames_seen(study: StudyFolder, task: AnyTask, partitions: Iterable[tuple[str, str]]) -> Seen:
    """The frames that each request was given.

    Reads one domain and model at a time, since long windows make the times very large.
    """
    strips: list[Strip] = []
    numbers: dict[int, int] = {}
    parts = []
    for domain, model in partitions:
        rows = study.frame(task.predictions, domain=domain, model=model)
        rows = rows.with_columns(view=pl.when(pl.col("n_frames") > 0).then(pl.struct(_VIEW).hash()))
        new = rows.drop_nulls("view").unique("view", keep="first", maintain_order=True)
        for place, (view, crops, side) in enumerate(new.select("view", *_VIEW[1:]).rows()):
            if numbers.setdefault(view, len(strips)) == len(strips):
                times = new["times"][place].to_numpy(writable=True)
                strips.append(Strip(times, [tuple(box) for box in crops or ()], side))
        strip = pl.Series([numbers.get(view) for view in rows["view"]], dtype=pl.Int64)
        parts.append(rows.select(*_ROW, strip=strip))
    # A request's rewordings, such as rotated options, follow it.
    return Seen(pl.concat(parts).unique(_ROW[:3], keep="first", maintain_order=True), strips)
