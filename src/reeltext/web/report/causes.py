"""Each model's answers, split into those that were right and the causes of the rest."""

import polars as pl

from reeltext.evaluation.results.boards import Board
from reeltext.evaluation.results.figures import title_of
from reeltext.evaluation.results.outcomes import OUTCOMES, is_right
from reeltext.evaluation.results.summary import RANKED
from reeltext.tasks.task import Metric
from reeltext.web.report.names import questions_link, table_slug
from reeltext.web.report.table import Cell, Panel, Row, Slice, Tab, Table

_CAPTION = "Shares of all scored requests. A question that is asked several times counts each time."
_PART_MARKS = (
    " {} gives part marks to wrong answers, so right and wrong are the judge's here, or else "
    "those of relaxed accuracy."
)


def causes_panel(board: Board, trials: pl.DataFrame) -> Panel:
    ranked = trials.filter(pl.col("role").is_in(RANKED))
    metrics = (m for m in board.listed if m == board.first or not _repeats(board, ranked, m))
    tables = {title_of(metric): _table(board, ranked, metric) for metric in metrics}
    tabs = [Tab(name, [table]) for name, table in tables.items() if table.rows]
    about = "Why each wrong answer was wrong, by the chosen score."
    return Panel("Causes of misses", about, tabs, opens_on=title_of(board.first))


def _repeats(board: Board, trials: pl.DataFrame, metric: Metric) -> bool:
    """Whether a metric's table would repeat that of `missed`, which those with part marks use."""
    agrees = (is_right(metric) == is_right(board.first)).all()
    return metric.part_marks or (board.first.part_marks and trials.select(agrees).item())


def _table(board: Board, trials: pl.DataFrame, metric: Metric) -> Table:
    outcome = pl.when(is_right(metric)).then(pl.lit("right")).otherwise("miss")
    told = trials.filter(is_right(metric).is_not_null()).group_by("model", outcome.alias("outcome"))
    counts = {(model, why): n for model, why, n in told.len().rows()}
    outcomes = [outcome for outcome in OUTCOMES if any(why == outcome for _, why in counts)]
    rows = []
    for line in board.overall().lines:
        own = {outcome: counts.get((line.model, outcome), 0) for outcome in outcomes}
        if not (total := sum(own.values())):
            continue
        links = {
            why: questions_link(board, line.model, outcome=why, metric=metric.name)
            for why in own
            if own[why]
        }
        cells = [
            Cell(f"{n / total:.0%}", f"{n:,}", links[why], n) if n else Cell(value=0)
            for why, n in own.items()
        ]
        stack = [
            Slice(why, own[why] / total, link, f"{OUTCOMES[why].name}: {own[why]:,} of {total:,}")
            for why, link in links.items()
        ]
        rows.append(Row(line.model, cells, line.lead.role, stack=stack))
    return Table(
        slug=table_slug(board, "causes" if metric == board.first else f"{metric.name}-causes"),
        title=f"{board.title}: causes of misses by {title_of(metric)}",
        about=board.task.about,
        columns=[OUTCOMES[outcome].name for outcome in outcomes],
        rows=rows,
        caption=_CAPTION + _PART_MARKS.format(title_of(metric)) * metric.part_marks,
        legend={outcome: OUTCOMES[outcome][:2] for outcome in outcomes},
    )
