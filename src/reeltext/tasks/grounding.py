"""Temporal grounding: say when some text first appears."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from reeltext.asking.request import Request, View
from reeltext.metrics.time_parser import parse_time
from reeltext.models.protocol import FrameSource
from reeltext.study.records import Question, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.rows import Scored
from reeltext.tasks.sampling import uniform_times
from reeltext.tasks.task import Case, Metric, Planned, Task, fill

TOLERANCES = (30, 5, 60, 120)
_ALWAYS = 0.9


@dataclass(frozen=True, kw_only=True)
class GroundingCase(Case):
    target: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    duration: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    question: str = ""

    def __post_init__(self) -> None:
        if self.target > self.duration:
            raise ValueError(f"the target, {self.target:g} s, lies past the duration")


@dataclass(frozen=True, kw_only=True)
class GroundingResult:
    seconds: float | None = None
    hit_5: float | None = None
    hit_30: float | None = None
    hit_60: float | None = None
    hit_120: float | None = None
    chance_hit_5: float | None = None
    chance_hit_30: float | None = None
    chance_hit_60: float | None = None
    chance_hit_120: float | None = None


@dataclass(frozen=True, kw_only=True)
class GroundingScore(GroundingResult, GroundingCase, Scored):
    pass


class Grounding(Task[Question, GroundingCase, GroundingResult]):
    name = "grounding"
    title = "Grounding"
    about = "Say when some text first appears."
    items = QUESTIONS
    case_type = GroundingCase
    score_row = GroundingScore
    metrics = tuple(Metric(f"hit_{tolerance}") for tolerance in TOLERANCES)

    def plan(
        self, item: Question, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        if not item.grounding_question or item.time is None or _is_always_shown(item, video):
            return []
        view = View(
            video=pixels,
            times=uniform_times(0, video.duration, settings.grounding.frames),
            max_side=settings.frames.size,
            slices=settings.frames.slices,
            time_prompt=settings.grounding.time_prompt,
            duration=round(video.duration, 1),
        )
        prompt = fill(settings.grounding.prompt, item.grounding_question)
        return [
            Planned(Request(view=view, prompt=prompt, max_tokens=settings.grounding.max_tokens))
        ]

    def case(self, item: Question, video: Video, reply: str | None) -> GroundingCase:
        target = item.time if item.start is None else item.start
        assert target is not None, "only questions with a time are planned"
        return GroundingCase(
            prediction=reply,
            target=target,
            # The time prompt rounds the duration, and a reply may repeat it.
            duration=max(video.duration, round(video.duration, 1), target),
            question=item.grounding_question or "",
        )

    def score(self, case: GroundingCase, strangers: Sequence[GroundingCase]) -> GroundingResult:
        seconds = parse_time(case.prediction or "", case.duration)
        miss = float("inf") if seconds is None else round(abs(seconds - case.target), 6)
        columns = {}
        for tolerance in TOLERANCES:
            reach = min(case.target + tolerance, case.duration) - max(case.target - tolerance, 0)
            columns[f"hit_{tolerance}"] = float(miss <= tolerance)
            columns[f"chance_hit_{tolerance}"] = reach / case.duration
        return GroundingResult(seconds=seconds, **columns)


def _is_always_shown(question: Question, video: Video) -> bool:
    """The builder keeps such text, which is fair to ask about but has no moment to find."""
    start, end = question.start, question.end or 0.0
    return (
        bool(question.kind)
        and start is not None
        and start <= 1
        and end - start >= _ALWAYS * video.duration
    )
