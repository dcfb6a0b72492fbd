"""Keeps a row off the ranking if its replies came from more than one served model."""

import polars as pl

from reeltext.evaluation.results.summary import RANKED


def unrank_mixes(scores: pl.DataFrame) -> pl.DataFrame:
    """A task's scores, with the role `mixed` for each model that replied under several names.

    That happens when an alias moves, or a server is given other weights, between two runs.
    """
    name, role = pl.col("served_by"), pl.col("role")
    is_mix = name.filter(name != "").n_unique().over("model") > 1
    return scores.with_columns(
        role=pl.when(is_mix & role.is_in(RANKED)).then(pl.lit("mixed")).otherwise(role)
    )
