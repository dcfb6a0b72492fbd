"""What a scored row asked and expected, in words."""

import polars as pl

from reeltext.tasks.task import AnyTask


def asked(task: AnyTask) -> pl.Expr:
    return task.asked()


def expected(task: AnyTask) -> pl.Expr:
    return task.expected()
