"""Every task and every type of test item, by name."""

from typing import Any

from reeltext import plugins
from reeltext.models.spec import TASK_GROUP, TASK_PACKAGE
from reeltext.study.tables import ItemType
from reeltext.tasks.task import AnyTask as AnyTask

_FOUND: list[type[AnyTask]] = plugins.discover(TASK_PACKAGE, "TASK", TASK_GROUP)
TASKS: dict[str, AnyTask] = {
    task.name: task() for task in sorted(_FOUND, key=lambda task: task.order)
}
ITEM_TYPES: dict[str, ItemType[Any]] = {task.items.name: task.items for task in TASKS.values()}
