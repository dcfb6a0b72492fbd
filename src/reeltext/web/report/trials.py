"""A task's scored requests, with the columns by which the report's cells pick them out."""

import polars as pl

from reeltext.evaluation.leaderboard import current_scores
from reeltext.evaluation.pairing import TRIAL
from reeltext.evaluation.summary import RANKED, by_dataset, comparable
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask
from reeltext.web.report.names import PLACES


def trials_by_dataset(study: StudyFolder, task: AnyTask) -> dict[str | None, pl.DataFrame]:
    """The requests that were asked, with three more columns.

    `axis` is the request's place on the task's axis, if it counts there. `place` is the fifth of
    the window that holds the needle. `outcome` is a key of `OUTCOMES`, or null if it is unscored.
    """
    place = (pl.col("needle_place") * len(PLACES)).floor().clip(0, len(PLACES) - 1)
    unknown = (
        pl.when(pl.col("role").is_in(RANKED)).then(pl.lit("missed")).otherwise(pl.lit("wrong"))
    )
    outcome = pl.when("missed").then(pl.coalesce("cause", unknown))
    scores = current_scores(study, task).with_columns(
        place=place.cast(pl.Int64),
        outcome=outcome.when(~pl.col("missed")).then(pl.lit("right")),
    )
    return {
        dataset: _with_axis(task, rows)
        for dataset, rows in by_dataset(scores)
        if rows["status"].count()
    }


def _with_axis(task: AnyTask, rows: pl.DataFrame) -> pl.DataFrame:
    asked = rows.drop_nulls("status")
    if task.axis is None:
        return asked.with_columns(axis=pl.lit(None, pl.String))
    placed = comparable(task, rows).select("model", *TRIAL, axis=pl.col(task.axis).cast(pl.String))
    return asked.join(
        placed, ["model", *TRIAL], how="left", nulls_equal=True, maintain_order="left"
    )
