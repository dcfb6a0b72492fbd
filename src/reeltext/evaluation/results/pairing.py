"""Sets two models' scores side by side, on the requests that both answered."""

import polars as pl

from reeltext.evaluation.results.replicates import run_variance
from reeltext.metrics.paired import Difference, paired_difference
from reeltext.tasks.task import Metric

TRIAL = ("id", "window_minutes")
"""The columns that name one trial. A model with `repeats` has a row of it for each replicate."""


def by_model(scores: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = scores.partition_by("model", as_dict=True)
    return {str(model): parts[model,] for (model,) in sorted(parts)}


def paired_items(metric: Metric, first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """One row an item: `id`, `source_hash`, and the scores `first` and `second`.

    An item gets its mean over the replicates, and over the window lengths that both answered.
    """

    def trials(scores: pl.DataFrame, name: str) -> pl.LazyFrame:
        scored = scores.lazy().select(*TRIAL, "source_hash", pl.col(metric.name).alias(name))
        if scores["replicate"].max():
            scored = scored.group_by(*TRIAL, "source_hash", maintain_order=True).mean()
        return scored

    return (
        trials(first, "first")
        .join(trials(second, "second"), TRIAL, nulls_equal=True, maintain_order="left")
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
    between_runs = run_variance(metric, first) + run_variance(metric, second)
    return paired_difference(items["first"], items["second"], videos, metric.scale, between_runs)
