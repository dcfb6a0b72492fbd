"""What a baseline is: a row of a task's tables that asks no model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from reeltext.retrieval.text_search import TextIndex
from reeltext.study.records import Video
from reeltext.tasks.rows import Role
from reeltext.text.span import Window

GUESSER = "random"
"""The baseline that is a draw of chance itself, and so is never tested against chance."""


@dataclass(frozen=True)
class BaselineInput:
    """What a baseline has to go on for one request."""

    item: Any
    video: Video
    window: Window
    times: tuple[float, ...]
    """The frames that a model would be shown."""
    timeline: TextIndex | None
    """None for a video whose text is not read, such as an imported set's."""
    draw: Random
    """Seeded by the study's seed and the request."""


class Baseline(ABC):
    """A rule that answers a task's items. Tasks may share a name, if its role is the same."""

    name: str
    role: Role = "baseline"
    uses_frames = False
    """Whether its row is recorded as having been shown `times`."""
    measures_chance = False
    """Whether the task's chance level rises to this row's score, where that is higher."""
    uses_ocr = False
    """Whether its row is marked as having helped to build the items that OCR read."""

    def __init__(self, cases: Sequence[Any]) -> None:
        self.cases = cases
        """Those of all the study's test items, with no prediction."""

    @abstractmethod
    def reply(self, given: BaselineInput) -> str | None:
        """The baseline's reply, as a model would write it. None leaves the item out of this row."""
