"""Text dynamics: describe how an on-screen value changes over a clip."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from pydantic import BaseModel, Field

from reeltext.asking.request import Request, View
from reeltext.asking.structured import parse_reply
from reeltext.metrics.events import event_f1, label_in
from reeltext.models.protocol import FrameSource
from reeltext.study.records import DynamicsReference, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import DYNAMICS_REFERENCES
from reeltext.tasks.judge import judge_request
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Prediction, Scored
from reeltext.tasks.sampling import uniform_times
from reeltext.tasks.task import JudgedCase, Metric, Planned, Task, chance_of, fill

_RUBRIC = (
    "Rubric: completeness, version 1. The reference tells how a value on screen changed. Score "
    "how completely the candidate reports those changes, from 0 to 10. 10: every value, in "
    "order, and none invented. 7 to 9: most values, in order. 4 to 6: about half, or the first "
    "and the last. 1 to 3: one right value, or only the direction. 0: nothing right. "
    "Style and length do not count. Give a reason of one sentence."
)


class _Verdict(BaseModel):
    score: float = Field(ge=0, le=10, strict=True)
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class DynamicsCase(JudgedCase):
    """A reply, with the values that it should report."""

    values: tuple[str, ...] = ()
    reference: str = ""
    question: str = ""

    def __post_init__(self) -> None:
        if not self.values and not self.reference:
            raise ValueError("it has neither values nor a reference")


@dataclass(frozen=True, kw_only=True)
class DynamicsResult:
    """The scores of one reply on a changing value."""

    judge_score: float | None = None
    """Null where the case is unscored: no judge, or no valid score from it."""
    event_f1: float | None = None
    chance_event_f1: float | None = None
    chance_judge_score: float | None = None
    """Null, since the judge is not asked about guesses."""


@dataclass(frozen=True, kw_only=True)
class DynamicsScore(DynamicsResult, DynamicsCase, Scored):
    """A row of `dynamics_scores`."""


def judge_score(reply: str) -> float | None:
    verdict = parse_reply(reply, _Verdict)
    return verdict.score if verdict else None


def clip_view(pixels: FrameSource, start: float, end: float, settings: Settings) -> View:
    return View(
        video=pixels,
        times=uniform_times(start, end, settings.grounding.frames),
        max_side=settings.frames.size,
        slices=settings.frames.slices,
    )


class Dynamics(Task[DynamicsReference, DynamicsCase, DynamicsResult]):
    """TextVidBench's text dynamics captioning."""

    name = "dynamics"
    title = "Dynamics"
    about = "Describe how a value on screen changes over a clip."
    items = DYNAMICS_REFERENCES
    case_type = DynamicsCase
    score_row = DynamicsScore
    metrics = (
        Metric(
            "event_f1",
            title="event F1",
            about="how well the reported values match the true ones in order, from 0 to 1",
        ),
        Metric(
            "judge_score",
            top=10,
            judged=True,
            title="judge, of 10",
            decimals=2,
            about="a judging model's mean mark for completeness, from 0 to 10",
        ),
    )
    axis = "subdomain"
    order = 3

    def plan(
        self, item: DynamicsReference, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        view = clip_view(pixels, item.start, item.end, settings)
        prompt = fill(settings.dynamics.prompt, item.question)
        return [Planned(Request(view=view, prompt=prompt, max_tokens=settings.dynamics.max_tokens))]

    def case(self, item: DynamicsReference, video: Video, reply: str | None) -> DynamicsCase:
        return DynamicsCase(
            prediction=reply, values=item.values, reference=item.reference, question=item.question
        )

    def judge_request(self, case: DynamicsCase) -> Request | None:
        if case.prediction is None:
            return None
        fields = {
            "question": case.question,
            "reference": case.reference or ", then ".join(case.values),
            "candidate": case.prediction,
        }
        return judge_request(_RUBRIC, fields, _Verdict)

    def score(self, case: DynamicsCase, strangers: Sequence[DynamicsCase]) -> DynamicsResult:
        verdict = 0.0 if case.forfeited else judge_score(case.judge_reply or "")
        if not case.values:
            return DynamicsResult(judge_score=verdict)
        guesses = [", ".join(other.values) for other in strangers]
        lucky = chance_of([event_f1(guess, case.values) for guess in guesses])
        return DynamicsResult(
            judge_score=verdict,
            event_f1=event_f1(case.prediction or "", case.values, label_in(case.question)),
            chance_event_f1=lucky,
        )

    def protocol(self, settings: Settings) -> dict[str, Any]:
        return {self.name: settings.dynamics.model_dump(mode="json", exclude={"max_seconds"})}

    def was_shown(
        self, item: DynamicsReference, row: Prediction, result: DynamicsResult
    ) -> bool | None:
        """Whether most of the values were."""
        stretches = zip(item.times, (*item.times[1:], item.end), strict=False)
        seen = sum(any(start <= time < end for time in row.times) for start, end in stretches)
        return seen > len(item.times) / 2 if item.times else None

    def expected(self) -> pl.Expr:
        values = pl.col("values").list.join(", ")
        return pl.when(values != "").then(values).otherwise("reference")

    def panels(self) -> Sequence[ScorePanel]:
        by_subdomain = ScorePanel(
            title="By sub-domain",
            about="The paper's figures stand beside the judge's score, where a judge has run.",
            by="subdomain",
            source="TextVidBench, Table 5",
            published="subdomain",
        )
        # Without sub-domains, the domains are what is left of the paper's table.
        return by_subdomain, by_domain(published="subdomain")


TASK = Dynamics
