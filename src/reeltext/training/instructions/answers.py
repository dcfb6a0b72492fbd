"""The turns to teach for a question that a task has planned."""

from collections.abc import Iterator

from reeltext.asking.request import Request
from reeltext.models.protocol import FrameSource
from reeltext.study.privacy import is_personal
from reeltext.study.records import Item, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.tasks.task import AnyTask
from reeltext.training.instructions.views import Turn


def planned_turns(
    task: AnyTask, item: Item, video: Video, pixels: FrameSource, settings: Settings
) -> Iterator[Turn]:
    for planned in task.plan(item, video, pixels, settings):
        if turn := turn_for(task, item, planned.request, settings.instructions):
            yield turn


def turn_for(
    task: AnyTask, item: Item, request: Request, settings: InstructionSettings
) -> Turn | None:
    """The training turn for a request; None if there is no reply to teach.

    That is so when no frame shows the evidence. Personal data is never taught either, since an
    adapter could repeat it to anyone.
    """
    if is_personal(item) or (reply := task.target(item, request, settings)) is None:
        return None
    return Turn(kind=task.name, view=request.view, prompt=request.prompt, reply=reply, item=item)
