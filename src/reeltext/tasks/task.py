"""What a task is: it plans requests for items, and scores the replies."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, Generic, TypeVar

import polars as pl
from pydantic import ValidationError

from reeltext.asking.request import Request
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.metrics.reasoning import without_reasoning
from reeltext.models.protocol import FrameSource
from reeltext.models.spec import Section, TaskName
from reeltext.questions.video_text import VideoText
from reeltext.study.records import Item, Question, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.study.tables import ItemType, Table
from reeltext.tasks.baseline import Baseline
from reeltext.tasks.diagnosis import evidence_frame, frames_showing
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Cause, Prediction
from reeltext.text.span import WHOLE, Window

ItemT = TypeVar("ItemT", bound=Item)
CaseT = TypeVar("CaseT", bound="Case")
ResultT = TypeVar("ResultT")

_STRANGERS = 24
_SAME_MOMENT = 1.0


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
    """A case that a judge may weigh too."""

    judge_reply: str | None = None
    """None where there is no judge, and empty where it has said nothing."""

    @property
    def forfeited(self) -> bool:
        """With no reply to weigh, the judge's lowest score stands."""
        return self.prediction is None and self.judge_reply is not None


@dataclass(frozen=True)
class Metric:
    """A column of a task's scores."""

    name: str
    top: float | None = 1.0
    """The highest score, where scores lie between 0 and that."""
    limits: tuple[float, float] = (-inf, inf)
    """Where scores are unbounded on one side only, what an interval cannot pass on the other."""
    judged: bool = False
    lower_is_better: bool = False
    title: str = ""
    """What tables call it, where its name will not do."""
    decimals: int = 3
    right_from: float | None = None
    """The worst score that counts as right. By default, anything better than half of `top`."""
    usual_top: float | None = None
    """Where scores are unbounded, they lie between 0 and this unless a reply runs wild."""
    part_marks: bool = False
    """Whether a wrong answer can score well, as in ANLS. Right and wrong then follow `is_miss`."""
    about: str = ""
    """What it measures, as a phrase that the report shows under each table of it."""

    @property
    def scale(self) -> float | None:
        """The size of one wholly wrong answer, by which intervals allow for the unseen."""
        return self.top or self.usual_top

    def is_right(self, value: Any) -> Any:
        """Whether a score, or each of a column of them, is right. None where nothing says."""
        if self.part_marks:
            return None
        if self.right_from is not None:
            return self.sign * (value - self.right_from) >= 0
        return self.sign * (value - self.top / 2) > 0 if self.top else None

    @property
    def sign(self) -> int:
        """What a score is multiplied by, so that higher is better."""
        return -1 if self.lower_is_better else 1

    @property
    def chance(self) -> str:
        """The column that holds each row's chance level."""
        return f"chance_{self.name}"


GROUNDED_ACCURACY = Metric(
    "grounded_accuracy",
    title="grounded accuracy",
    about="the share that are right and also point at a moment that shows the text",
)
"""Right, and pointing at the right moment. A task that lists it gets it on rows that point."""


@dataclass(frozen=True)
class Planned:
    """One request for an item."""

    request: Request
    window_minutes: int | None = None
    window: Window = WHOLE
    """The seconds that a needle is looked for in."""


class Task(ABC, Generic[ItemT, CaseT, ResultT]):
    """A way to test a model on items.

    A task writes `plan`, `case` and `score`. All that follows them has a default.
    """

    name: TaskName
    title: str
    about: str
    """One sentence, for the report."""
    items: ItemType[ItemT]
    case_type: type[CaseT]
    score_row: type[Any]
    """A dataclass with the fields of `Scored`, the case and the result."""
    metrics: tuple[Metric, ...]
    """The first one that has values ranks the leaderboard."""
    axis: str | None = None
    """A column by which tables split the scores, besides the domain."""
    options: type[Section] | None = None
    """Its table `[tasks.<name>]` in `study.toml`."""
    baselines: tuple[type[Baseline], ...] = ()
    controls = False
    """Whether a model also gets a floor (no frames) and a ceiling (the evidence frame alone)."""
    reader: "AnyTask | None" = None
    """The task that is asked on the evidence frame, where this one makes no sense on one frame.

    Its answer is then no score: it only tells whether the model can read the text.
    """
    asks_for_time = False
    """Whether the answer is a moment, so that guidance shows text as it first appears."""
    parsed: str | None = None
    """The field of a result that is null where the reply could not be read."""
    evidence_side = 640
    """The size at which the report shows an item's frame."""
    left_out = "The task does not apply to them."
    """Why `plan` gives some of its items no request, as a sentence for the report."""
    order = 100
    """Tasks are listed by this."""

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

    def as_replied(self, case: CaseT) -> CaseT:
        """The case with its prediction trimmed, by one rule in a study and in `reeltext score`."""
        return case

    def generate(
        self, text: VideoText, questions: Sequence[Question], settings: Settings
    ) -> Iterable[ItemT]:
        """One video's items, for a task whose `items` are its own. Imports are added to them."""
        return ()

    def rewordings(self, item: ItemT, request: Request, settings: Settings) -> Sequence[str]:
        """Further prompts to ask on a request's frames. The item still has one row of scores."""
        return ()

    def with_rewordings(self, case: CaseT, replies: Sequence[str | None]) -> CaseT:
        """The case with the replies to its `rewordings`, once all have come. None is a refusal."""
        return case

    def count(self, items: pl.DataFrame) -> int:
        """How many of the items are meant for it. `plan` may still leave some out."""
        return items.height

    def options_in(self, settings: Settings) -> Any:
        """Its `options`, as the study sets them."""
        try:
            return (self.options or Section).model_validate(settings.tasks.get(self.name, {}))
        except ValidationError as error:
            problem = f"[tasks.{self.name}] in study.toml: {describe_invalid(error)}"
            raise ReeltextError(f"{problem}. Correct the file.") from error

    def protocol(self, settings: Settings) -> dict[str, Any]:
        """Its settings that decide what a model is asked, as `study.toml` nests them."""
        if self.options is None:
            return settings.model_dump(mode="json", include={self.name})
        return {"tasks": {self.name: self.options_in(settings).model_dump(mode="json")}}

    def query(self, item: ItemT) -> str | None:
        """The words by which guidance finds an item's frames. Guided models skip one with none."""
        return None

    def evidence_time(self, item: ItemT) -> float | None:
        """When one frame shows the answer."""
        return evidence_frame(item) if isinstance(item, Question) else getattr(item, "time", None)

    def was_shown(self, item: ItemT, row: Prediction, result: ResultT) -> bool | None:
        """Whether the model was given the evidence. None where that cannot be told."""
        if isinstance(item, Question):
            return None if (showing := frames_showing(item, row)) is None else bool(showing)
        if (time := self.evidence_time(item)) is None or not row.times:
            return None
        return any(abs(shown - time) < _SAME_MOMENT for shown in row.times)

    def is_miss(self, result: ResultT) -> bool | None:
        """Whether the answer counts as wrong: by default, if it earns at most half marks."""
        for metric in self.metrics:
            value = getattr(result, metric.name, None)
            if value is not None and (right := metric.is_right(value)) is not None:
                return not right
        return None

    def cause(
        self, item: ItemT, row: Prediction, result: ResultT, reads: bool | None
    ) -> Cause | None:
        """Why it was a miss. `reads` is whether the model is right on the evidence frame alone."""
        if row.status in {"refused", "overflow"}:
            return "refused" if row.status == "refused" else "too_long"
        if (shown := self.was_shown(item, row, result)) is False:
            return "not_sampled"
        if row.status == "truncated":
            return "too_long"
        if self.parsed and getattr(result, self.parsed) is None:
            return "unparsed"
        if shown and len(row.times) == 1 and self.reader is None:
            return "unreadable"
        if reads is None or not shown:
            return None
        return "lost" if reads else "unreadable"

    def target(self, item: ItemT, request: Request, settings: InstructionSettings) -> str | None:
        """The reply that fine-tuning teaches. None where it would teach guessing."""
        return None

    def asked(self) -> pl.Expr:
        """What a row of its scores asked, in words."""
        return pl.col("question") if "question" in self.scores.schema else pl.lit(self.about)

    def expected(self) -> pl.Expr:
        """What a row of its scores expected, in words."""
        if "answers" in self.scores.schema:
            return pl.col("answers").list.join(" | ")
        return pl.col("reference") if "reference" in self.scores.schema else pl.lit("")

    def listed_metrics(self) -> Sequence[Metric]:
        """In the order of a table's columns, less those that only one panel shows."""
        apart = {name for panel in self.panels() for name in panel.metrics}
        return [metric for metric in self.metrics if metric.name not in apart]

    def panels(self) -> Sequence[ScorePanel]:
        """Its chapter of the report, which the causes of misses and the costs then end."""
        along = [ScorePanel(title=f"By {self.axis}", by=self.axis)] if self.axis else []
        return [*along, by_domain()]


AnyTask = Task[Any, Any, Any]


def fill(prompt: str, question: str) -> str:
    """Unlike `format`, leaves other braces in the prompt, and all in the question, as text."""
    return prompt.replace("{question}", question)


def chance_of(values: Sequence[float]) -> float:
    """The mean score of some guesses; 0 where there was nothing to guess from."""
    return sum(values) / len(values) if values else 0.0
