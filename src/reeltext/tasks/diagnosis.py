"""Whether an answer is a miss, whether its evidence was shown, and so why it was missed."""

from reeltext.study.records import DynamicsReference, Item, Question
from reeltext.tasks.dynamics import DynamicsResult
from reeltext.tasks.frame_ocr import FrameOcrResult
from reeltext.tasks.grounding import TOLERANCES, GroundingResult
from reeltext.tasks.needle import NeedleResult
from reeltext.tasks.rows import Cause, Prediction
from reeltext.tasks.sampling import GRID_SECONDS, grid_place
from reeltext.text.boxes import covered

_HALF = 0.5
_MOSTLY = 0.8


def is_miss(result: object) -> bool | None:
    """Whether half or more of the answer is wrong, as ANLS has it. None where it is unscored."""
    match result:
        case NeedleResult(anls=float(anls), judge_accuracy=judged):
            return not (anls if judged is None else judged)
        case GroundingResult(hit_30=float(hit)):
            return not hit
        case DynamicsResult(event_f1=float(f1)):
            return f1 <= _HALF
        case DynamicsResult(judge_score=float(verdict)):
            return verdict <= 10 * _HALF
        case FrameOcrResult(cer=float(cer)):
            return cer >= _HALF
    return None


def evidence_frame(question: Question) -> float | None:
    """The time of one frame that shows the answer: on the needle's grid, where that is known to."""
    if question.time is None or question.kind:  # The builder verified that very frame.
        return question.time
    on_grid = grid_place(question.time, question.start) * GRID_SECONDS
    known = question.start is not None and question.end is not None and on_grid < question.end
    return on_grid if known else question.time


def frames_showing(question: Question, row: Prediction) -> list[float] | None:
    """The times given that show the evidence, inside their crop. None if it has no time.

    Text with no known start or end is taken to last one step of the grid on that side.
    """
    if question.time is None:
        return None
    start = question.start
    if start is None:
        start = grid_place(question.time, None) * GRID_SECONDS
    end = question.time + GRID_SECONDS if question.end is None else question.end
    crops = dict(zip(row.times, row.crops, strict=False))
    return [
        time
        for time in row.times
        if start <= time < end
        and not (crops and question.box and covered(question.box, crops[time]) < _MOSTLY)
    ]


def cause_of_miss(item: Item, row: Prediction, result: object, reads: bool | None) -> Cause | None:
    """`reads` is whether the model answers the needle question from the evidence frame alone."""
    if row.status in {"refused", "overflow"}:
        return "refused" if row.status == "refused" else "too_long"
    sampled = _was_sampled(item, row, result)
    if sampled is False:
        return "not_sampled"
    if row.status == "truncated":
        return "too_long"
    if isinstance(result, GroundingResult):
        if result.seconds is None:
            return "unparsed"
    elif len(row.times) == 1 and sampled:
        return "unreadable"
    if reads is None or not sampled:
        return None
    return "lost" if reads else "unreadable"


def _was_sampled(item: Item, row: Prediction, result: object) -> bool | None:
    if isinstance(item, DynamicsReference):
        stretches = zip(item.times, (*item.times[1:], item.end), strict=False)
        seen = sum(any(start <= time < end for time in row.times) for start, end in stretches)
        return seen > _HALF * len(item.times) if item.times else None
    if not isinstance(item, Question):
        return True
    showing = frames_showing(item, row)
    if showing and isinstance(result, GroundingResult):
        # A frame from long after the text appeared is no evidence of when it did.
        return item.start is None or showing[0] - item.start <= TOLERANCES[0]
    return None if showing is None else bool(showing)
