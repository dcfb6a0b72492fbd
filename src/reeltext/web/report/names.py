"""The addresses within the report, and the names of its files."""

from urllib.parse import urlencode

from reeltext.evaluation.results.boards import Board
from reeltext.files import content_key, is_slug


def board_slug(task: str, dataset: str | None) -> str:
    return task if dataset is None else f"{task}-{slug_of(dataset)}"


def table_slug(board: Board, name: str) -> str:
    return f"{board_slug(board.task.name, board.dataset)}-{name}"


def slug_of(name: str) -> str:
    """Safe in a file's name and in a LaTeX label."""
    return name if is_slug(name) else content_key(name)[:8]


def questions_link(board: Board, model: str, **filters: object) -> str:
    """The list of one model's questions, narrowed to one cell."""
    where = {"board": board_slug(board.task.name, board.dataset), "model": model, **filters}
    return "#questions?" + urlencode({key: v for key, v in where.items() if v is not None})
