"""Temporal grounding: say when some text first appears."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import polars as pl
from pydantic import Field

from reeltext.asking.request import Request, View
from reeltext.metrics.time_parser import parse_time
from reeltext.models.protocol import FrameSource
from reeltext.retrieval.lookup import best_match
from reeltext.study.records import Question, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import Settings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.baseline import GUESSER, Baseline, BaselineInput
from reeltext.tasks.built_in.needle import LookUp, Needle, PerfectReader
from reeltext.tasks.diagnosis import frames_showing, known_showing, times_showing
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Cause, Prediction, Scored
from reeltext.tasks.sampling import uniform_times
from reeltext.tasks.task import Case, Metric, Planned, Task, fill

TOLERANCES = (30, 5, 60, 120)
_MIN_ALWAYS_SHOWN_SHARE = 0.9
_ANY_DURATION = 1e12


@dataclass(frozen=True, kw_only=True)
class GroundingCase(Case):
    """A reply, with the time that it should name."""

    target: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    duration: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    question: str = ""

    def __post_init__(self) -> None:
        if self.target > self.duration:
            raise ValueError(f"the target, {self.target:g} s, lies past the duration")


@dataclass(frozen=True, kw_only=True)
class GroundingResult:
    """The time that it names, and its hits."""

    seconds: float | None = None
    """Null unless the reply names a time within the video."""
    named_seconds: float | None = None
    """The time that the reply names, even if it is past the video's end."""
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
    """A row of `grounding_scores`."""


class RandomTime(Baseline):
    """The baseline that answers with a random time in the video."""

    name = GUESSER

    def reply(self, given: BaselineInput) -> str:
        return _spelled(given.draw.uniform(0, _last_time(given.video)))


class BestConstant(Baseline):
    """The one time that hits the most targets of the study."""

    name = "best-constant"

    def reply(self, given: BaselineInput) -> str:
        return _spelled(min(self._time, _last_time(given.video)))

    @cached_property
    def _time(self) -> float:
        return best_constant([case.target for case in self.cases])


class LookUpTime(LookUp):
    """When the line that matches the question's words best first appears."""

    def reply(self, given: BaselineInput) -> str | None:
        if given.timeline is None:
            return None
        match = best_match(given.timeline, given.item.grounding_question or "")
        return _spelled(match.span.start) if match else ""


class FirstShowing(PerfectReader):
    """The first sampled frame that shows the text."""

    def reply(self, given: BaselineInput) -> str:
        showing = times_showing(given.item, given.times)
        return _spelled(showing[0]) if showing else ""


class Grounding(Task[Question, GroundingCase, GroundingResult]):
    """TextVidBench's temporal grounding."""

    name = "grounding"
    title = "Grounding"
    about = "Say when some text first appears."
    items = QUESTIONS
    case_type = GroundingCase
    score_row = GroundingScore
    metrics = tuple(
        Metric(
            f"hit_{seconds}",
            title=f"within {seconds} s",
            about=f"the share of replies at most {seconds} s from the text's first appearance",
        )
        for seconds in TOLERANCES
    )
    baselines = (RandomTime, BestConstant, LookUpTime, FirstShowing)
    controls = True
    reader = Needle()
    asks_for_time = True
    parsed = "named_seconds"
    left_out = "Their text is on screen throughout, so it has no moment to find."
    order = 2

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
        named = parse_time(case.prediction or "", _ANY_DURATION)
        seconds = named if named is not None and named <= case.duration else None
        miss = float("inf") if seconds is None else round(abs(seconds - case.target), 6)
        columns = {}
        for tolerance in TOLERANCES:
            reach = min(case.target + tolerance, case.duration) - max(case.target - tolerance, 0)
            columns[f"hit_{tolerance}"] = float(miss <= tolerance)
            columns[f"chance_hit_{tolerance}"] = reach / case.duration
        return GroundingResult(seconds=seconds, named_seconds=named, **columns)

    def count(self, items: pl.DataFrame) -> int:
        return items["grounding_question"].count()

    def query(self, item: Question) -> str | None:
        return item.grounding_question

    def was_shown(self, item: Question, row: Prediction, result: GroundingResult) -> bool | None:
        if not (showing := frames_showing(item, row)):
            return super().was_shown(item, row, result)
        # A frame from long after the text appeared is no evidence of when it did.
        return item.start is None or showing[0] - item.start <= TOLERANCES[0]

    def cause(
        self, item: Question, row: Prediction, result: GroundingResult, reads: bool | None
    ) -> Cause | None:
        found = super().cause(item, row, result, reads)
        is_past_the_end = result.seconds is None and result.named_seconds is not None
        return "past_end" if is_past_the_end and found not in {"not_sampled", "too_long"} else found

    def target(self, item: Question, request: Request, settings: InstructionSettings) -> str | None:
        if not (shown := known_showing(item)):
            return None
        showing = [time for time in request.view.times if shown[0] <= time < shown[1]]
        if settings.visible_only and not showing:
            return None
        time = showing[0] if showing and settings.time_answer == "frame" else shown[0]
        return f"{time:.1f}".removesuffix(".0")

    def expected(self) -> pl.Expr:
        return pl.format("{} s", pl.col("target").round(1).cast(pl.String).str.strip_suffix(".0"))

    def listed_metrics(self) -> Sequence[Metric]:
        return [metric for _, metric in sorted(zip(TOLERANCES, self.metrics, strict=True))]

    def panels(self) -> Sequence[ScorePanel]:
        return (by_domain("TextVidBench, Table 4", "domain"),)


TASK = Grounding


def best_constant(targets: Sequence[float], tolerance: float = TOLERANCES[0]) -> float:
    """The time within `tolerance` of the most targets; of equals, the earliest."""
    times = sorted(targets)
    runs = ((i, bisect_right(times, time + 2 * tolerance) - 1) for i, time in enumerate(times))
    first, last = max(runs, key=lambda run: run[1] - run[0])
    return (times[first] + times[last]) / 2


def _last_time(video: Video) -> float:
    return int(video.duration * 10) / 10


def _spelled(seconds: float) -> str:
    return f"{round(seconds, 2)} s"


def _is_always_shown(question: Question, video: Video) -> bool:
    """Whether a generated question's text shows throughout, and so has no moment to find."""
    start, end = question.start, question.end or 0.0
    return (
        bool(question.kind)
        and start is not None
        and start <= 1
        and end - start >= _MIN_ALWAYS_SHOWN_SHARE * video.duration
    )
