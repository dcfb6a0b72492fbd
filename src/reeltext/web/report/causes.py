"""Each model's answers, split into those that were right and the causes of the rest."""

import polars as pl

from reeltext.evaluation.summary import RANKED
from reeltext.web.boards import Board
from reeltext.web.report.names import OUTCOMES, board_slug, board_title, questions_link
from reeltext.web.report.table import Cell, Panel, Row, Slice, Tab, Table

_ABOUT = "Shares of all scored requests. A question counts once at each window length."


def causes_card(board: Board, trials: pl.DataFrame) -> Panel:
    told = trials.filter(pl.col("role").is_in(RANKED)).drop_nulls("outcome")
    counts = {(model, why): n for model, why, n in told.group_by("model", "outcome").len().rows()}
    outcomes = [outcome for outcome in OUTCOMES if any(why == outcome for _, why in counts)]
    rows = []
    for line in board.overall().lines:
        own = {outcome: counts.get((line.model, outcome), 0) for outcome in outcomes}
        if not (total := sum(own.values())):
            continue
        links = {why: questions_link(board, line.model, outcome=why) for why in own if own[why]}
        cells = [
            Cell(f"{n / total:.0%}", f"{n:,}", links[why], n) if n else Cell(value=0)
            for why, n in own.items()
        ]
        stack = [
            Slice(why, own[why] / total, link, f"{OUTCOMES[why][0]}: {own[why]:,} of {total:,}")
            for why, link in links.items()
        ]
        rows.append(Row(line.model, cells, line.lead.role, stack=stack))
    table = Table(
        slug=f"{board_slug(board.task.name, board.dataset)}-causes",
        title=f"{board_title(board)}: causes of misses",
        columns=[OUTCOMES[outcome][0] for outcome in outcomes],
        rows=rows,
        caption=_ABOUT,
    )
    about = "Why each wrong answer was wrong."
    return Panel("Causes of misses", about, [Tab("", [table])] if rows else [])
