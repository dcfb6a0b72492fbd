"""What a task is: it plans requests for items, and scores the replies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Generic, TypeVar

from reeltext.asking.request import Request
from reeltext.metrics.reasoning import without_reasoning
from reeltext.models.protocol import FrameSource
from reeltext.models.spec import TaskName
from reeltext.study.records import Item, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import Table
from reeltext.tasks.rows import Prediction
from reeltext.text.span import WHOLE, Window

ItemT = TypeVar("ItemT", bound=Item)
CaseT = TypeVar("CaseT", bound="Case")
ResultT = TypeVar("ResultT")

_STRANGERS = 24


@dataclass(frozen=True, kw_only=True)
class Case:
    """All that scoring one reply needs. `reeltext score` reads these from a file."""

    prediction: str | None
    """None where the model gave no reply, which scores as wrong."""

    @property
    def references(self) -> tuple[str, ...]:
        """The right texts. What looks like markup in them is text in a reply too."""
        return ()


@dataclass(frozen=True, kw_only=True)
class JudgedCase(Case):
    judge_reply: str | None = None
    """None where there is no judge, and empty where it has said nothing."""

    @property
    def forfeited(self) -> bool:
        """With no reply to weigh, the judge's lowest score stands."""
        return self.prediction is None and self.judge_reply is not None


@dataclass(frozen=True)
class Metric:
    name: str
    top: float | None = 1.0
    """The highest score, where scores lie between 0 and that."""
    limits: tuple[float, float] = (-inf, inf)
    """Where scores are unbounded on one side only, what an interval cannot pass on the other."""
    judged: bool = False
    lower_is_better: bool = False

    @property
    def sign(self) -> int:
        """What a score is multiplied by, so that higher is better."""
        return -1 if self.lower_is_better else 1

    @property
    def chance(self) -> str:
        """The column that holds each row's chance level."""
        return f"chance_{self.name}"


@dataclass(frozen=True)
class Planned:
    request: Request
    window_minutes: int | None = None
    window: Window = WHOLE
    """The seconds that a needle is looked for in."""


class Task(ABC, Generic[ItemT, CaseT, ResultT]):
    name: TaskName
    title: str
    about: str
    """One sentence, for the report."""
    items: Table[ItemT]
    case_type: type[CaseT]
    score_row: type[Any]
    """A dataclass with the fields of `Scored`, the case and the result."""
    metrics: tuple[Metric, ...]
    """The first one that has values ranks the leaderboard, highest first."""
    axis: str | None = None
    """A column by which tables split the scores, besides the domain."""

    @cached_property
    def predictions(self) -> Table[Prediction]:
        return Table(f"{self.name}_predictions", Prediction, ("domain", "model"))

    @cached_property
    def scores(self) -> Table[object]:
        return Table(f"{self.name}_scores", self.score_row, ("domain", "model"))

    @abstractmethod
    def plan(
        self, item: ItemT, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        """The requests for an item; none where the task does not apply to it."""

    @abstractmethod
    def case(self, item: ItemT, video: Video, reply: str | None) -> CaseT: ...

    @abstractmethod
    def score(self, case: CaseT, strangers: Sequence[CaseT]) -> ResultT:
        """`strangers` are other items' cases, whose references are the guesses of chance."""

    def read(self, item: ItemT, video: Video, reply: str | None) -> CaseT:
        """The case of a reply as the model wrote it. `case` never sees its reasoning."""
        if reply and without_reasoning(reply) != reply:
            reply = without_reasoning(reply, self.case(item, video, reply).references)
        return self.case(item, video, reply)

    def judge_request(self, case: CaseT) -> Request | None:
        """What to ask the judge, for a `JudgedCase` that needs one."""
        return None

    def score_all(self, cases: Sequence[CaseT], item_ids: Sequence[str]) -> list[ResultT]:
        distinct = list(dict(zip(item_ids, cases, strict=True)).items())
        pool = distinct[:: len(distinct) // _STRANGERS or 1]
        return [
            self.score(case, [other for other_id, other in pool if other_id != own_id])
            for own_id, case in zip(item_ids, cases, strict=True)
        ]


def fill(prompt: str, question: str) -> str:
    """Unlike `format`, leaves other braces in the prompt, and all in the question, as text."""
    return prompt.replace("{question}", question)


def chance_of(values: Sequence[float]) -> float:
    """The mean score of some guesses; 0 where there was nothing to guess from."""
    return sum(values) / len(values) if values else 0.0
