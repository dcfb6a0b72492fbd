"""Where a question's evidence is, and which of a request's frames show it."""

from collections.abc import Sequence

from reeltext.study.records import Question
from reeltext.tasks.rows import Prediction
from reeltext.tasks.sampling import GRID_SECONDS, grid_place
from reeltext.text.boxes import covered
from reeltext.text.span import Box

_MIN_SHARE_IN_CROP = 0.8
_CITATION_SLACK_SECONDS = 1.0


def evidence_frame(question: Question) -> float | None:
    """The time of one frame that shows the answer: on the needle's grid, where that is known to."""
    if question.time is None or question.kind:  # The builder verified that very frame.
        return question.time
    on_grid = grid_place(question.time, question.start) * GRID_SECONDS
    known = question.start is not None and question.end is not None and on_grid < question.end
    return on_grid if known else question.time


def frames_showing(question: Question, row: Prediction) -> list[float] | None:
    """The times given that show the evidence, inside their crop. None if it has no time."""
    return times_showing(question, row.times, row.crops)


def times_showing(
    question: Question, times: Sequence[float], crops: Sequence[Box] = ()
) -> list[float] | None:
    """Text with no known start or end is taken to last one step of the grid on that side."""
    if question.time is None:
        return None
    start = question.start
    if start is None:
        start = grid_place(question.time, None) * GRID_SECONDS
    end = question.time + GRID_SECONDS if question.end is None else question.end
    cropped = dict(zip(times, crops, strict=False))
    return [
        time
        for time in times
        if start <= time < end
        and not (
            cropped and question.box and covered(question.box, cropped[time]) < _MIN_SHARE_IN_CROP
        )
    ]


def right_moments(question: Question) -> tuple[float, float] | None:
    """The first and last time that an answer may cite: within a second of the text's showing."""
    if (known := question.start if question.time is None else question.time) is None:
        return None
    start = known - GRID_SECONDS if question.start is None else question.start
    end = known + GRID_SECONDS if question.end is None else question.end
    return start - _CITATION_SLACK_SECONDS, end + _CITATION_SLACK_SECONDS


def known_showing(question: Question) -> tuple[float, float] | None:
    """When its text is surely on screen: from one known time, for one step of the grid."""
    time = question.start if question.time is None else question.time
    if time is None:
        return None
    start = time if question.start is None else question.start
    return start, time + GRID_SECONDS if question.end is None else question.end
