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

_MIN_STRANGERS = 24
"""How many other items, at least, a chance level is averaged over if there are so many."""
_SAME_MOMENT_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Case:
    """A reply with its reference: all that is needed to score it.

    Each task has its own subclass. `reeltext score` reads cases from a file.
    """

    prediction: str | None
    """None where the model gave no reply, which scores as wrong."""

    @property
    def references(self) -> tuple[str, ...]:
        """The right answers. Markup that they have is kept in a reply too, as in `__init__`."""
        return ()


@dataclass(frozen=True, kw_only=True)
class JudgedCase(Case):
    """A case that a judge model may score too."""

    judge_reply: str | None = None
    """The judge's reply. None where there is no judge, and empty where it has said nothing."""

    @property
    def forfeited(self) -> bool:
        """Whether the model gave no reply to judge, so that it gets the judge's lowest score."""
        return self.prediction is None and self.judge_reply is not None


@dataclass(frozen=True)
class Metric:
    """One way to score a task's replies, and the column that holds those scores."""

    name: str
    top: float | None = 1.0
    """The highest score, where scores lie between 0 and that."""
    limits: tuple[float, float] = (-inf, inf)
    """The bounds that an interval cannot pass, for a score that is unbounded on one side."""
    judged: bool = False
    """Whether a judge model gives it."""
    lower_is_better: bool = False
    title: str = ""
    """Its heading in tables, if that is not its name."""
    decimals: int = 3
    right_from: float | None = None
    """The worst score that counts as right. By default, anything better than half of `top`."""
    usual_top: float | None = None
    """For an unbounded score, the highest that ordinary replies get, such as 1 for an error rate.
    """
    part_marks: bool = False
    """Whether a wrong answer can score well, as in ANLS. Right and wrong then follow `is_miss`."""
    about: str = ""
    """What it measures, as a phrase that the report shows under each table of it."""

    @property
    def scale(self) -> float | None:
        """The range between a right and a wholly wrong answer, which intervals need."""
        return self.top or self.usual_top

    def is_right(self, value: Any) -> Any:
        """Whether a score, or each of a column of them, counts as right. None if it cannot tell."""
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
"""The metric for guided models and agents, which cite a moment. A task opts in by listing it."""


@dataclass(frozen=True)
class Planned:
    """A request that a task plans for an item, with the window that its frames come from."""

    request: Request
    window_minutes: int | None = None
    window: Window = WHOLE
    """The stretch of the video, in seconds, in which the answer is looked for."""


class Task(ABC, Generic[ItemT, CaseT, ResultT]):
    """A way to test a model on items, such as needle questions or frame OCR.

    A subclass sets the attributes that have no default, and implements `plan`, `case` and `score`.
    Every other method has a default.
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
    """The schema of its table `[tasks.<name>]` in `study.toml`."""
    baselines: tuple[type[Baseline], ...] = ()
    controls = False
    """Whether a model also gets a floor (no frames) and a ceiling (the evidence frame alone)."""
    reader: "AnyTask | None" = None
    """Another task to ask on the evidence frame, if this one makes no sense on a single frame.

    Its answer is not scored. It only tells whether the model can read the text.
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
    def case(self, item: ItemT, video: Video, reply: str | None) -> CaseT:
        """Pair a reply with the item's reference. `reply` is None if the model gave none."""

    @abstractmethod
    def score(self, case: CaseT, strangers: Sequence[CaseT]) -> ResultT:
        """Score one case, giving each metric's value and chance level.

        `strangers` are other items' cases. Their references serve as the guesses for chance.
        """

    def read(self, item: ItemT, video: Video, reply: str | None) -> CaseT:
        """The case of a reply as the model wrote it. `case` never sees its reasoning."""
        if reply and without_reasoning(reply) != reply:
            reply = without_reasoning(reply, self.case(item, video, reply).references)
        return self.case(item, video, reply)

    def judge_request(self, case: CaseT) -> Request | None:
        """What to ask the judge, for a `JudgedCase` that needs one."""
        return None

    def score_all(self, cases: Sequence[CaseT], item_ids: Sequence[str]) -> list[ResultT]:
        """Score each case, with a sample of the other items' cases as its strangers."""
        distinct = list(dict(zip(item_ids, cases, strict=True)).items())
        pool = distinct[:: len(distinct) // _MIN_STRANGERS or 1]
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
        """How many of the items this task applies to. `plan` may still leave some out."""
        return items.height

    def options_in(self, settings: Settings) -> Any:
        """The task's `options`, as the study sets them."""
        try:
            return (self.options or Section).model_validate(settings.tasks.get(self.name, {}))
        except ValidationError as error:
            problem = f"[tasks.{self.name}] in study.toml: {describe_invalid(error)}"
            raise ReeltextError(f"{problem}. Correct the file.") from error

    def protocol(self, settings: Settings) -> dict[str, Any]:
        """The task's settings that decide what a model is asked, nested as in `study.toml`."""
        if self.options is None:
            return settings.model_dump(mode="json", include={self.name})
        return {"tasks": {self.name: self.options_in(settings).model_dump(mode="json")}}

    def query(self, item: ItemT) -> str | None:
        """The words by which guidance finds an item's frames. With None, guided models skip it."""
        return None

    def evidence_time(self, item: ItemT) -> float | None:
        """The time of a frame that shows the answer, if it is known."""
        return evidence_frame(item) if isinstance(item, Question) else getattr(item, "time", None)

    def was_shown(self, item: ItemT, row: Prediction, result: ResultT) -> bool | None:
        """Whether the model was given the evidence. None where that cannot be told."""
        if isinstance(item, Question):
            return None if (showing := frames_showing(item, row)) is None else bool(showing)
        if (time := self.evidence_time(item)) is None or not row.times:
            return None
        return any(abs(shown - time) < _SAME_MOMENT_SECONDS for shown in row.times)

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
        """The cause of a miss.

        `reads` is whether the model is right on the evidence frame alone.
        """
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
        """An expression on the table of scores that gives each row's question, for display."""
        return pl.col("question") if "question" in self.scores.schema else pl.lit(self.about)

    def expected(self) -> pl.Expr:
        """An expression on the table of scores that gives each row's reference, for display."""
        if "answers" in self.scores.schema:
            return pl.col("answers").list.join(" | ")
        return pl.col("reference") if "reference" in self.scores.schema else pl.lit("")

    def listed_metrics(self) -> Sequence[Metric]:
        """The metrics of the main tables, in order: all but those that a panel has to itself."""
        apart = {name for panel in self.panels() for name in panel.metrics}
        return [metric for metric in self.metrics if metric.name not in apart]

    def panels(self) -> Sequence[ScorePanel]:
        """The panels of the task's chapter in the report.

        Causes of misses and costs follow them.
        """
        along = [ScorePanel(title=f"By {self.axis}", by=self.axis)] if self.axis else []
        return [*along, by_domain()]


AnyTask = Task[Any, Any, Any]


def fill(prompt: str, question: str) -> str:
    """Put a question into a prompt. Unlike `format`, this leaves all other braces as text."""
    return prompt.replace("{question}", question)


def chance_of(values: Sequence[float]) -> float:
    """The mean score of some guesses; 0 where there was nothing to guess from."""
    return sum(values) / len(values) if values else 0.0
