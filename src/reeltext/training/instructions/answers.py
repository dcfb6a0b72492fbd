"""The reply to teach for a question that a task has planned."""

from collections.abc import Iterator

from reeltext.asking.request import Request
from reeltext.models.protocol import FrameSource
from reeltext.models.spec import TaskName
from reeltext.study.records import Question, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.sampling import GRID_SECONDS
from reeltext.training.instructions.views import Turn


def planned_turns(
    task: TaskName, question: Question, video: Video, pixels: FrameSource, settings: Settings
) -> Iterator[Turn]:
    for planned in TASKS[task].plan(question, video, pixels, settings):
        if turn := turn_for(task, question, planned.request, settings.instructions):
            yield turn


def turn_for(
    task: TaskName, question: Question, request: Request, settings: InstructionSettings
) -> Turn | None:
    """None where no frame shows the evidence, since the answer would then teach guessing."""
    reply = question.answers[0]
    if (known := question.start if question.time is None else question.time) is not None:
        start, end = evidence(question, known)
        showing = [time for time in request.view.times if start <= time < end]
        if settings.visible_only and not showing:
            return None
        if task == "grounding":
            target = showing[0] if showing and settings.time_answer == "frame" else start
            reply = f"{target:.1f}".removesuffix(".0")
    return Turn(kind=task, view=request.view, prompt=request.prompt, reply=reply, item=question)


def evidence(question: Question, time: float) -> tuple[float, float]:
    """When its text is on screen. Where only `time` is known, for one step of the grid."""
    start = time if question.start is None else question.start
    return start, time + GRID_SECONDS if question.end is None else question.end
