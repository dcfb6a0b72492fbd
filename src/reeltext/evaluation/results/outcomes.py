"""What became of a request, judged by one metric: it was right, or it was missed for a reason."""

from typing import NamedTuple

import polars as pl

from reeltext.tasks.task import Metric


class Outcome(NamedTuple):
    """The words for an outcome."""

    name: str
    meaning: str
    remedy: str = ""


UNDIAGNOSED = "missed"
OUTCOMES = {
    "right": Outcome("right", "the answer was right"),
    "close": Outcome("close", "the answer was right by a more lenient score, but not by this one"),
    "not_sampled": Outcome(
        "not sampled",
        "the evidence was in no frame that the model was given",
        "More frames, or guided ones, would help.",
    ),
    "unreadable": Outcome(
        "unreadable",
        "the model fails even when it is given the evidence frame alone",
        "Larger frames may help.",
    ),
    "lost": Outcome(
        "lost",
        "the model reads the evidence frame alone, but lost it among the others",
        "Fewer frames, or guided ones, may help.",
    ),
    "unparsed": Outcome(
        "unparsed", "the reply held no answer of the form asked for", "Another prompt may help."
    ),
    "past_end": Outcome("past the end", "the reply named a time past the video's end"),
    "refused": Outcome("refused", "the model declined to answer"),
    "too_long": Outcome(
        "too long",
        "the request or the reply was past the model's limits",
        "Raise the limit, or give it fewer frames.",
    ),
    UNDIAGNOSED: Outcome("undiagnosed", "telling why needs an evidence time and the control rows"),
    "wrong": Outcome("wrong", "a baseline or a control missed it, and no cause is sought"),
}


def is_right(metric: Metric) -> pl.Expr:
    """Whether each row of scores is right by a metric. Null where a row has no such score."""
    score = pl.col(metric.name)
    right = metric.is_right(score)
    return pl.when(score.is_not_null()).then(~pl.col("missed") if right is None else right)


def kind_of_miss() -> pl.Expr:
    """The key in `OUTCOMES` of a ranked row's request, by any metric on which it is wrong."""
    return (
        pl.when(~pl.col("missed") & pl.col("evidence_shown").eq_missing(False))
        .then(pl.lit("not_sampled"))
        .when(~pl.col("missed"))
        .then(pl.lit("close"))
        .otherwise(pl.col("cause").fill_null(UNDIAGNOSED))
    )
