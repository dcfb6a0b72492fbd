"""How much the runs of a model with `repeats` differ from each other."""

from collections.abc import Sequence

import polars as pl

from reeltext.tasks.task import Metric


def between_runs(metric: Metric, rows: pl.LazyFrame, keys: Sequence[str]) -> pl.LazyFrame:
    """For each combination of `keys`: `repeats`, `spread` and `run_variance`.

    `spread` is the standard deviation of the runs' means. Noise that is independent from request
    to request is already in the items' means, and so in a variance clustered by video.
    `run_variance` is the rest: what whole runs that shift together add to the variance of the mean.
    """
    score = pl.col(metric.name)
    items = rows.drop_nulls(metric.name).group_by(*keys, "id", "replicate").agg(score.mean())
    runs = items.group_by(*keys, "replicate").agg(score.mean())
    noise = items.group_by(*keys, "id").agg(score.var())
    shift = (pl.col("spread") ** 2 - pl.col("noise")).clip(0) / pl.col("repeats")
    return (
        runs.group_by(keys)
        .agg(repeats=pl.len(), spread=score.std())
        .join(noise.group_by(keys).agg(noise=score.mean() / pl.len()), keys, nulls_equal=True)
        .select(*keys, "repeats", "spread", run_variance=shift.fill_null(0.0))
    )


def run_variance(metric: Metric, scores: pl.DataFrame) -> float:
    """The `run_variance` of one model's scores. It is 0 for a model that ran once."""
    if not scores["replicate"].max():
        return 0.0
    found = between_runs(metric, scores.lazy(), ["model"]).collect()
    return float(found["run_variance"].sum())
