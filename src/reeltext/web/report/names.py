"""What the report calls things, and the addresses within it."""

from urllib.parse import urlencode

from reeltext.files import content_key, is_slug
from reeltext.web.boards import Board

OUTCOMES = {
    "right": ("right", "The answer was right."),
    "not_sampled": ("not sampled", "The evidence was in no frame that the model was given."),
    "unreadable": ("unreadable", "It was sampled, but the model fails on that frame alone too."),
    "lost": ("lost", "It reads that frame alone, but lost it among the others."),
    "unparsed": ("unparsed", "The reply named no time within the video."),
    "refused": ("refused", "The model declined to answer."),
    "too_long": ("too long", "The request or the reply was past the model's limits."),
    "missed": ("undiagnosed", "Telling needs an evidence time and the ceiling row."),
    "wrong": ("wrong", "A reference row's miss, for which no cause is sought."),
}
PLACES = ("first fifth", "second fifth", "middle fifth", "fourth fifth", "last fifth")
_METRICS = {
    "anls": "ANLS",
    "strict_anls": "strict ANLS",
    "cer": "CER",
    "wer": "WER",
    "word_f1": "word F1",
    "event_f1": "event F1",
    "judge_score": "judge, of 10",
    "judge_rating": "judge, of 5",
    "judge_accuracy": "judged accuracy",
}


def metric_name(task: str, metric: str) -> str:
    if metric.startswith("hit_"):
        return f"within {metric.removeprefix('hit_')} s"
    plain = metric.removesuffix("_videodb")
    return (
        "accuracy, %" if (task, plain) == ("frame_ocr", "accuracy") else _METRICS.get(plain, plain)
    )


def board_title(board: Board) -> str:
    title = board.task.title
    return f"{title} on {board.dataset}" if board.dataset else title


def board_slug(task: str, dataset: str | None) -> str:
    if dataset is None:
        return task
    return f"{task}-{dataset if is_slug(dataset) else content_key(dataset)[:8]}"


def questions_link(board: Board, model: str, **filters: object) -> str:
    """The list of one model's questions, narrowed to one cell."""
    where = {"board": board_slug(board.task.name, board.dataset), "model": model, **filters}
    return "#questions?" + urlencode({key: v for key, v in where.items() if v is not None})
