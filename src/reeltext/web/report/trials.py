"""A task's scored requests, with the columns by which the report's cells pick them out."""

from dataclasses import dataclass

import polars as pl

from reeltext.evaluation.results.leaderboard import current_scores
from reeltext.evaluation.results.outcomes import kind_of_miss
from reeltext.evaluation.results.pairing import TRIAL
from reeltext.evaluation.results.summary import RANKED, by_dataset, comparable
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.panel import ScorePanel

_PLACES = ("first fifth", "second fifth", "middle fifth", "fourth fifth", "last fifth")


@dataclass(frozen=True)
class Facet:
    """A column of the scores that splits them, besides the domain and the tags."""

    panel: ScorePanel
    column: str
    """The name of its column of text in the table of trials, which the page's address uses too."""

    @property
    def noun(self) -> str:
        return self.panel.noun or str(self.panel.by).replace("_", " ")

    def label(self, value: object) -> str:
        if self.panel.by == "place":
            return _PLACES[int(str(value))]
        return f"{value} {self.panel.unit}".strip()


def facets(task: AnyTask) -> dict[str, Facet]:
    """A task's facets, by the column of the scores that each splits by."""
    return {
        panel.by: Facet(panel, "axis" if panel.by == task.axis else f"by_{panel.by}")
        for panel in task.panels()
        if panel.by and panel.by != "domain"
    }


def trials_by_dataset(study: StudyFolder, task: AnyTask) -> dict[str | None, pl.DataFrame]:
    """The score rows of the requests that were asked, by dataset, with columns to filter by.

    `place` is the fifth of the window that holds the evidence. `miss` is the outcome to show under
    any metric by which the reply is wrong. Each facet has a column, which is null where the row
    does not count towards it.
    """
    place = (pl.col("needle_place") * len(_PLACES)).floor().clip(0, len(_PLACES) - 1)
    scores = current_scores(study, task).with_columns(
        place=place.cast(pl.Int64),
        miss=pl.when(pl.col("role").is_in(RANKED)).then(kind_of_miss()).otherwise(pl.lit("wrong")),
    )
    return {
        dataset: _with_facets(task, rows)
        for dataset, rows in by_dataset(scores)
        if rows["status"].count()
    }


def _with_facets(task: AnyTask, rows: pl.DataFrame) -> pl.DataFrame:
    asked = rows.drop_nulls("status")
    for by, facet in facets(task).items():
        counted = comparable(task, rows) if by == task.axis else rows
        placed = counted.select("model", *TRIAL, pl.col(by).cast(pl.String).alias(facet.column))
        placed = placed.unique(["model", *TRIAL])  # Replicates share their place.
        asked = asked.drop(facet.column, strict=False).join(
            placed, ["model", *TRIAL], how="left", nulls_equal=True, maintain_order="left"
        )
    return asked
