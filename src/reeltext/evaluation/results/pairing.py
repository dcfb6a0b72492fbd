"""Sets two models' scores side by side, on the requests that both answered."""

import polars as pl

from reeltext.metrics.paired import Difference, paired_difference
from reeltext.tasks.task import Metric

TRIAL = ("id", "window_minutes")


def paired_items(metric: Metric, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """One row an item: `id`, `source_hash`, and the scores `first` and `second`.

    An item asked at several window lengths gets its mean over the lengths that both answered.
    """

    return (
        first.lazy()
        .select(*TRIAL, "source_hash", first=metric.name)
        .join(
            second.lazy().select(*TRIAL, second=metric.name),
            TRIAL,
            nulls_equal=True,
            maintain_order="left",
        )
        .drop_nulls(["first", "second"])
        .group_by("id", "source_hash", maintain_order=True)
        .agg(pl.col("first", "second").mean())
        .collect()
    )


def difference(metric: Metric, first: pl.DataFrame, second: pl.DataFrame) -> Difference | None:
    """The first table of scores less the second; None if they share no scored request."""
    items = paired_items(metric, first, second)
    if items.is_empty():
        return None
    videos = items["source_hash"].rank("dense")
    return paired_difference(items["first"], items["second"], videos, metric.scale)
