"""A score in words and digits, the same in the terminal and in the report."""

from decimal import Decimal
from typing import Literal

from reeltext.evaluation.results.summary import Standing
from reeltext.study.experiments import Ablation
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.task import Metric

Score = Standing | Ablation
Verdict = Literal["better", "worse", "level"]


def metric_named(task: str, name: str) -> Metric:
    return next(metric for metric in TASKS[task].metrics if metric.name == name)


def metric_of(cell: Score) -> Metric:
    return metric_named(cell.task, cell.metric)


def title_of(metric: Metric) -> str:
    return metric.title or metric.name.replace("_", " ")


def rounded(metric: Metric, value: float | None, sign: str = "") -> str:
    """A value to its metric's decimals. A difference takes the `sign` "+".

    The page's scripts round in the same two steps, so a mean that they sum in another order
    still shows the same digits.
    """
    return "–" if value is None else f"{Decimal(f'{value:.7f}'):{sign}z.{metric.decimals}f}"


def figure(cell: Score, value: float | None, sign: str = "") -> str:
    """A value on the scale of a cell's metric."""
    return rounded(metric_of(cell), value, sign)


def interval(cell: Score) -> str:
    if cell.ci_low is None:
        return "no interval"
    between = " to " if cell.ci_low < 0 else "–"
    return f"{figure(cell, cell.ci_low)}{between}{figure(cell, cell.ci_high)}"


def verdict(cell: Score) -> Verdict | None:
    """How a score stands to chance: its interval and a paired test must both set it apart.

    None where there is no interval, or no chance level.
    """
    if cell.chance is None or cell.ci_low is None or cell.ci_high is None:
        return None
    if cell.ci_low <= cell.chance <= cell.ci_high or (
        isinstance(cell, Standing) and cell.at_chance
    ):
        return "level"
    return "better" if metric_of(cell).sign * (cell.value - cell.chance) > 0 else "worse"


def against_chance(cell: Score) -> str:
    """The verdict in words. An error rate is better or worse, since below would be good."""
    if (found := verdict(cell)) is None:
        return ""
    if found == "level":
        return "no different from chance"
    if metric_of(cell).lower_is_better:
        return f"{found} than chance"
    return "above chance" if found == "better" else "below chance"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"
