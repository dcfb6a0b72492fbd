"""A board's findings and overall scores, with their ranks and the gaps between them."""

from collections.abc import Sequence
from dataclasses import replace

from reeltext.evaluation.results.boards import Board, Grid, Line, boards
from reeltext.evaluation.results.figures import (
    against_chance,
    counted,
    figure,
    interval,
    metric_of,
    title_of,
)
from reeltext.evaluation.results.findings import findings
from reeltext.evaluation.results.summary import RANKED, Standing
from reeltext.web.report import scores
from reeltext.web.report.exports import as_markdown, markdown_text
from reeltext.web.report.names import questions_link, table_slug
from reeltext.web.report.table import Cell, Panel, Row, Tab, Table

_REFERENCES = {
    "baseline": "no vision model",
    "human": "given the video to search, and no answer",
    "floor": "control: given no frames",
    "ceiling": "control: right whenever a sampled frame shows the text",
}
_GAPS = (
    "Each model less the next best on that metric, paired by question. "
    "Each 95% interval stands alone. A gap is real only if it also survives Holm's correction "
    "for all the comparisons of this report."
)


def leaderboard_markdown(standings: Sequence[Standing]) -> str:
    """Each board's findings and its ranked table, as the report opens with them."""
    parts = [
        f"### {markdown_text(board.title)}\n\n{markdown_text(' '.join(findings(board)))}\n\n"
        + as_markdown(replace(_table(board), title="", about="", terms=()))
        for board in boards(standings)
    ]
    return "\n".join(parts) or "No scores yet."


def leaderboard_panel(board: Board) -> Panel:
    tables = [_table(board), _gaps(board)]
    if board.pooled and (apart := scores.tag_table(board, board.first, "origin")):
        tables.append(replace(apart, slug=table_slug(board, "origins")))
    return Panel(board.title, board.task.about, [Tab("", [table for table in tables if table])])


def _table(board: Board) -> Table:
    grid = board.overall()
    columns = [title_of(metric) for metric in board.listed]
    plain = scores.score_table(board, grid, columns, "leaderboard", "leaderboard")
    at = board.listed.index(board.first)
    firsts = [cell for line in grid.lines if (cell := line.cells[at])]
    scale, rows = scores.track_scale(firsts), []
    for line, row in zip(grid.lines, plain.rows[:-1], strict=True):
        cell, ahead = line.cells[at], sum(line.model in rival.beats for rival in firsts)
        worded = (
            _worded(shown, own, line.lead, usual) if own else shown
            for shown, own, usual in zip(row.cells, line.cells, grid.chances, strict=True)
        )
        rows.append(
            replace(
                row,
                cells=[*worded, _count(board, line)],
                rank=1 + ahead if cell and cell.role in RANKED and board.headline else None,
                remarks=_remarks(board, grid, line),
                track=scores.track_of(scale, cell) if cell else None,
            )
        )
    levels = [replace(cell, detail="") for cell in plain.rows[-1].cells]
    rows.append(replace(plain.rows[-1], cells=[*levels, Cell("")]))
    return replace(
        plain,
        columns=[*columns, "items"],
        rows=rows,
        caption=f"{plain.caption} {_caption(board, grid, grid.chances[at])}",
        ranked_by=columns[at] if board.headline else None,
    )


def _worded(shown: Cell, own: Standing, lead: Standing, usual: Standing) -> Cell:
    """A row on other items than the rest has a chance level of its own."""
    words, level = against_chance(own), figure(own, own.chance)
    if words and level != figure(usual, usual.chance):
        words += f", {level}"
    return replace(shown, note=words, detail=interval(own) + f", n = {own.n:,}" * (own.n != lead.n))


def _gaps(board: Board) -> Table | None:
    rows = [
        Row(line.model, [_gap(board, cell) for cell in line.cells], line.lead.role)
        for line in board.overall().lines
        if any(cell and cell.next_model for cell in line.cells)
    ]
    if not rows:
        return None
    return Table(
        slug=table_slug(board, "gaps"),
        title=f"{board.title}: gaps to the next best",
        heading="Gaps to the next best",
        about=board.task.about,
        columns=[title_of(metric) for metric in board.listed],
        rows=rows,
        caption=f"{_GAPS} {scores.direction(board.listed)}".strip(),
    )


def _gap(board: Board, cell: Standing | None) -> Cell:
    if cell is None or cell.gap is None:
        return Cell()
    real = bool(cell.gap_real)
    gap = scores.gap_cell(cell, cell.gap, cell.gap_ci_low, cell.gap_ci_high, real=real)
    lead = metric_of(cell).sign * cell.gap
    relation = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
    return replace(
        gap,
        note=f"{relation} {cell.next_model}",
        more={**gap.more, "against": cell.next_model},
        link=questions_link(board, cell.model, metric=cell.metric, versus=cell.next_model),
    )


def _count(board: Board, line: Line) -> Cell:
    lead = line.lead
    videos, link = counted(lead.n_videos, "video"), scores.linker(board)(lead, None)
    return Cell(f"{lead.n:,}", videos, link, lead.n, {"videos": lead.n_videos})


def _remarks(board: Board, grid: Grid, line: Line) -> str:
    role = _REFERENCES.get(line.lead.role, "")
    if line.lead.role == "ceiling" and line.lead.reference_to:
        role = "control: given the evidence frame alone"
    own = (remark for remark in line.remarks if remark not in grid.shared_remarks)
    return "; ".join(filter(None, [role, board.why_passed(line.model), *own]))


def _caption(board: Board, grid: Grid, most: Standing) -> str:
    origins = board.tags.get("origin", [])
    shared = "; ".join(grid.shared_remarks)
    parts = [
        board.warning.replace("`", "")
        or f"Ranked by {title_of(board.first)}, counting only real gaps.",
        f"Of {most.n:,} items, {most.n_reviewed:,} were reviewed and "
        f"{most.n_model_labelled:,} are model-labelled.",
        f"All are {origins[0].removeprefix('origin:')}." if len(origins) == 1 else "",
        f"Every row: {shared}." if shared else "",
    ]
    return " ".join(filter(None, parts))
