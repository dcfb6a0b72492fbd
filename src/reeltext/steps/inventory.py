"""Every table that a study may hold, by name."""

from typing import Any

from reeltext.evaluation.results.statistics import STATISTICS
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.study import experiments, tables
from reeltext.study.tables import Table
from reeltext.tasks.catalog import ITEM_TYPES, TASKS
from reeltext.training.instructions.example import INSTRUCTION_SET, SETS

_DECLARED = (*vars(tables).values(), *vars(experiments).values())

TABLES: dict[str, Table[Any]] = {
    table.name: table
    for table in (
        *(value for value in _DECLARED if isinstance(value, Table)),
        *(table for task in TASKS.values() for table in (task.predictions, task.scores)),
        *ITEM_TYPES.values(),
        LEADERBOARD,
        STATISTICS,
        *SETS.values(),
        INSTRUCTION_SET,
    )
}
