"""A board's overall scores, with their ranks and the gaps between them."""

from dataclasses import replace

from reeltext.evaluation.summary import RANKED, Standing
from reeltext.web.boards import Board, Grid, Line
from reeltext.web.report import names, scores
from reeltext.web.report.table import Cell, Panel, Tab, Table

_REFERENCES = {
    "baseline": "no vision model",
    "floor": "floor: given no frames",
    "ceiling": "ceiling: the best that the sampled frames allow",
}


def leaderboard_card(board: Board) -> Panel:
    about = f"{board.task.about} {board.warning}".strip()
    return Panel(names.board_title(board), about, [Tab("", [_table(board)])])


def _table(board: Board) -> Table:
    """The first metric ranks it, and is the one that has a gap and a chart."""
    grid = board.overall(scores.own_metrics(board))
    first, *others = (names.metric_name(board.task.name, metric) for metric in grid.columns)
    plain = scores.score_table(board, grid, [first, *others], "leaderboard", "leaderboard")
    firsts = [line.cells[0] for line in grid.lines if line.cells[0]]
    scale, gaps = scores.track_scale(firsts), any(cell.next_model for cell in firsts)
    rows = []
    for line, row in zip(grid.lines, plain.rows[:-1], strict=True):
        cell, ahead = line.cells[0], sum(line.model in rival.beats for rival in firsts)
        rows.append(
            replace(
                row,
                cells=[
                    row.cells[0],
                    *[_gap(board, cell)] * gaps,
                    *row.cells[1:],
                    _count(board, line),
                ],
                rank=1 + ahead if cell and cell.role in RANKED and board.headline else None,
                remarks=_remarks(grid, line),
                track=scores.track_of(scale, cell) if cell else None,
            )
        )
    level, *levels = (replace(cell, detail="") for cell in plain.rows[-1].cells)
    rows.append(replace(plain.rows[-1], cells=[level, *[Cell("")] * gaps, *levels, Cell("")]))
    columns = [first, *["gap to next"] * gaps, *others, "items"]
    return replace(plain, columns=columns, rows=rows, caption=_caption(grid))


def _gap(board: Board, cell: Standing | None) -> Cell:
    if cell is None or cell.gap is None:
        return Cell("")
    real = bool(cell.gap_real)
    gap = scores.gap_cell(cell, cell.gap, cell.gap_ci_low, cell.gap_ci_high, real=real)
    flips = names.questions_link(board, cell.model, metric=cell.metric, versus=cell.next_model)
    return replace(gap, link=flips)


def _count(board: Board, line: Line) -> Cell:
    lead = line.lead
    videos = f"{lead.n_videos:,} video{'s' * (lead.n_videos != 1)}"
    link = scores.linker(board)(lead, None)
    return Cell(f"{lead.n:,}", videos, link, lead.n, {"videos": lead.n_videos})


def _remarks(grid: Grid, line: Line) -> str:
    role = _REFERENCES.get(line.lead.role, "")
    if line.lead.role == "ceiling" and line.lead.reference_to:
        role = "ceiling: given the evidence frame alone"
    shared = grid.shared_remarks
    return "; ".join(filter(None, [role, *(r for r in line.remarks if r not in shared)]))


def _caption(grid: Grid) -> str:
    most, shared = grid.chances[0], "; ".join(grid.shared_remarks)
    return (
        f"{scores.INTERVALS} Of {most.n:,} items, {most.n_reviewed:,} were reviewed and "
        f"{most.n_model_labelled:,} are model-labelled.{f' Every row: {shared}.' * bool(shared)}"
    )
