"""Text needle in a haystack: answer a question on text shown somewhere in a long window."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from reeltext.asking.request import Request, View
from reeltext.asking.structured import parse_reply
from reeltext.metrics import official
from reeltext.metrics.answers import final_answer
from reeltext.metrics.relaxed import relaxed_accuracy
from reeltext.models.protocol import FrameSource
from reeltext.retrieval.lookup import look_up
from reeltext.study.records import Question, Video
from reeltext.study.sections.training import InstructionSettings
from reeltext.study.settings import NEEDLE_FPS, NeedleSettings, Settings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks import sampling
from reeltext.tasks.baseline import GUESSER, Baseline, BaselineInput
from reeltext.tasks.diagnosis import known_showing, times_showing
from reeltext.tasks.judge import judge_request
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Scored
from reeltext.tasks.task import (
    GROUNDED_ACCURACY,
    JudgedCase,
    Metric,
    Planned,
    Task,
    chance_of,
    fill,
)

_RUBRIC = (
    "Rubric: meaning, version 1. Decide whether the candidate answers the question with the same "
    "meaning as a reference. Synonyms and paraphrases count. Give correct (yes or no), and a "
    "score from 0 (no match) to 5 (a full match)."
)


class _Verdict(BaseModel):
    correct: Literal["yes", "no"]
    score: float = Field(ge=0, le=5, strict=True)


@dataclass(frozen=True, kw_only=True)
class NeedleCase(JudgedCase):
    """A reply to an open question, with the right answers."""

    answers: Annotated[tuple[str, ...], Field(min_length=1)]
    question: str = ""
    dataset: str | None = None
    scoring: str | None = None

    @property
    def rules(self) -> official.Rules:
        return official.rules_of(self.dataset, self.scoring)

    @property
    def references(self) -> tuple[str, ...]:
        return self.answers


@dataclass(frozen=True, kw_only=True)
class NeedleResult:
    """The scores of one reply. A public set that does not use ANLS has its own and the judge's."""

    anls: float | None = None
    accuracy: float | None = None
    judge_accuracy: float | None = None
    judge_rating: float | None = None
    chance_anls: float | None = None
    chance_accuracy: float | None = None
    chance_judge_accuracy: float | None = None
    chance_judge_rating: float | None = None
    """Null, since the judge is not asked about guesses."""
    strict_anls: float | None = None
    chance_strict_anls: float | None = None
    token_f1: float | None = None
    chance_token_f1: float | None = None
    relaxed_accuracy: float | None = None
    chance_relaxed_accuracy: float | None = None


@dataclass(frozen=True, kw_only=True)
class NeedleScore(NeedleResult, NeedleCase, Scored):
    """A row of `needle_scores`."""


def prediction_from(reply: str, answers: Sequence[str]) -> str:
    """The reply's final answer, without a full stop at its end unless an answer has one."""
    text = final_answer(reply, answers, verbatim=True, brief=True).strip()
    if re.search(r"[^.][.。]$", text) and not any(a.endswith(text[-1]) for a in answers):
        return text[:-1].rstrip()
    return text


class RandomWord(Baseline):
    """The baseline that answers with a random word that the window shows."""

    name = GUESSER
    measures_chance = True

    def reply(self, given: BaselineInput) -> str | None:
        if given.timeline is None:
            return None
        lines, draw = given.timeline.during(given.window), given.draw
        return draw.choice(draw.choice(lines).text.split() or [""]) if lines else ""


class LookUp(Baseline):
    """The text beside the line that matches the question's words best."""

    name = "ocr-lookup"
    uses_ocr = True

    def reply(self, given: BaselineInput) -> str | None:
        if given.timeline is None:
            return None
        return look_up(given.timeline, given.item.question, given.window)


class PerfectReader(Baseline):
    """The right answer, if a sampled frame shows it. A still image has no frames to miss."""

    name = "perfect-reader"
    role = "ceiling"
    uses_frames = True

    def reply(self, given: BaselineInput) -> str | None:
        if given.video.is_still or (showing := times_showing(given.item, given.times)) is None:
            return None
        return given.item.answers[0] if showing else ""


class Needle(Task[Question, NeedleCase, NeedleResult]):
    """TextVidBench's text needle in a haystack."""

    name = "needle"
    title = "Needle"
    about = "Answer a question on text that is shown somewhere in a long window."
    items = QUESTIONS
    case_type = NeedleCase
    score_row = NeedleScore
    metrics = (
        Metric(
            "anls",
            title="ANLS",
            part_marks=True,
            about="average normalised Levenshtein similarity, or how nearly a reply spells the "
            "answer, from 0 (half of it differs) to 1",
        ),
        Metric(
            "accuracy",
            about="the share of replies that are exactly the answer, whatever their case",
        ),
        Metric(
            "relaxed_accuracy",
            title="relaxed accuracy",
            about="the share that give the answer, also within a sentence or as an equal value",
        ),
        Metric(
            "strict_anls",
            title="strict ANLS",
            part_marks=True,
            about="ANLS, but 0 unless the reply has the answer's numbers",
        ),
        Metric(
            "judge_accuracy",
            judged=True,
            title="judged accuracy",
            about="the share of replies that a judging model calls right",
        ),
        Metric(
            "judge_rating",
            top=5,
            judged=True,
            title="judge, of 5",
            decimals=2,
            about="the judging model's mean mark, from 0 to 5",
        ),
        Metric(
            "token_f1",
            title="token F1",
            about="how many words the reply and the answer share, from 0 to 1",
        ),
        GROUNDED_ACCURACY,
    )
    axis = "window_minutes"
    baselines = (RandomWord, LookUp, PerfectReader)
    controls = True
    order = 1

    def plan(
        self, item: Question, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        rules, prompt = official.rules_of(item.dataset, item.scoring), settings.needle.prompt
        if rules.prompt and prompt == NeedleSettings().prompt:
            prompt = rules.prompt
        max_tokens = max(settings.needle.max_tokens, rules.reply_tokens, item.reply_tokens)
        return plan_windows(item, video, pixels, settings, fill(prompt, item.question), max_tokens)

    def case(self, item: Question, video: Video, reply: str | None) -> NeedleCase:
        case = NeedleCase(
            prediction=reply,
            answers=item.answers,
            question=item.question,
            dataset=item.dataset,
            scoring=item.scoring,
        )
        return self.as_replied(case)

    def judge_request(self, case: NeedleCase) -> Request | None:
        if not case.prediction:
            return None
        fields = {
            "question": case.question,
            "references": case.answers,
            "candidate": case.prediction,
        }
        return judge_request(_RUBRIC, fields, _Verdict)

    def score(self, case: NeedleCase, strangers: Sequence[NeedleCase]) -> NeedleResult:
        answer, scores = case.prediction, dict[str, float]()
        if answer and not case.rules.whole_reply:
            answer = final_answer(answer, case.answers, verbatim=True, brief=True)
        for name, measure in case.rules.metrics.items():
            guessed = [measure(other.answers[0], case.answers) for other in strangers]
            scores[name] = 0.0 if answer is None else measure(answer, case.answers)
            scores[f"chance_{name}"] = chance_of(guessed)
        if "anls" in scores:
            guesses = [answer or "", *(other.answers[0] for other in strangers)]
            own, *guessed = (relaxed_accuracy(g, case.answers, case.question) for g in guesses)
            scores["relaxed_accuracy"] = own
            scores["chance_relaxed_accuracy"] = chance_of(guessed)
        verdict = parse_reply(case.judge_reply or "", _Verdict)
        if not case.prediction and case.judge_reply is not None:
            verdict = _Verdict(correct="no", score=0)
        return NeedleResult(
            **scores,
            judge_accuracy=float(verdict.correct == "yes") if verdict else None,
            judge_rating=verdict.score if verdict else None,
        )

    def as_replied(self, case: NeedleCase) -> NeedleCase:
        reply = case.prediction
        if not reply or case.rules.whole_reply:
            return replace(case, prediction=reply and reply.strip())
        return replace(case, prediction=prediction_from(reply, case.answers))

    def query(self, item: Question) -> str:
        return item.question

    def is_miss(self, result: NeedleResult) -> bool | None:
        """Whether the answer is wrong, by an exact match, then the judge, then relaxed accuracy."""
        if result.accuracy and result.relaxed_accuracy:
            return False
        for best in (result.judge_accuracy, result.relaxed_accuracy):
            if best is not None:
                return not best
        return super().is_miss(result)

    def target(self, item: Question, request: Request, settings: InstructionSettings) -> str | None:
        shown, times = known_showing(item), request.view.times
        if shown and settings.visible_only and not any(shown[0] <= t < shown[1] for t in times):
            return None
        return item.answers[0]

    def panels(self) -> Sequence[ScorePanel]:
        return (
            ScorePanel(
                title="By window length",
                about="Only questions that were asked at every length count here.",
                by="window_minutes",
                noun="window length",
                unit="min",
                chart="curves",
                source="TextVidBench, Table 2",
                published="window_minutes",
            ),
            ScorePanel(
                title="By the needle's place",
                about="Where the evidence lies in its window, over all lengths.",
                by="place",
                noun="place in the window",
                chart="curves",
            ),
            by_domain("TextVidBench, Table 3", "domain"),
        )


TASK = Needle


def plan_windows(
    item: Question,
    video: Video,
    pixels: FrameSource,
    settings: Settings,
    prompt: str,
    max_tokens: int,
) -> list[Planned]:
    """A request for each window length. The windows are the same at any rate of frames."""
    planned, fps = [], settings.needle.fps
    for minutes, window in _windows(item, video, settings).items():
        start, end = window.start * sampling.GRID_SECONDS, window.stop * sampling.GRID_SECONDS
        times = _times(window, item, video)
        if fps != NEEDLE_FPS:
            times = sampling.times_at_rate(fps, start, min(end, video.duration))
        view = View(
            video=pixels, times=times, max_side=settings.frames.size, slices=settings.frames.slices
        ).thinned(settings.needle.max_frames)
        request = Request(view=view, prompt=prompt, max_tokens=max_tokens)
        planned.append(Planned(request, minutes, (start, end)))
    return planned


def _times(window: range, question: Question, video: Video) -> tuple[float, ...]:
    """The grid; a second later if the builder's text shows only between two of its frames."""
    times, start, end = sampling.grid_times(window), question.start, question.end
    if not question.kind or start is None or end is None or any(start <= t < end for t in times):
        return times
    return tuple(time + 1 for time in times if time + 1 < video.duration) or times


def _windows(question: Question, video: Video, settings: Settings) -> dict[int | None, range]:
    """Grid places by window length in minutes. The key None is the whole video."""
    total = sampling.grid_size(video.duration)
    lengths = [m for m in settings.needle.window_minutes if m * 60 <= round(video.duration, 2)]
    if question.time is None or not lengths:
        return {None: range(total)}
    needle = min(
        sampling.grid_place(question.time, None if question.kind else question.start), total - 1
    )
    seed, draw = f"{settings.seed}/{video.key}", sampling.shared_window
    if settings.needle.windows == "independent":
        seed, draw = f"{seed}/{question.published_id}", sampling.independent_window
    second = needle
    if question.second_time is not None:
        second = min(sampling.grid_place(question.second_time, None), total - 1)
    windows: dict[int | None, range] = {}
    for minutes in lengths:
        length = round(minutes * 60 / sampling.GRID_SECONDS)
        drawn = draw(needle, length, total, f"{seed}/{minutes}")
        if window := sampling.slid_to_hold(drawn, min(needle, second), max(needle, second)):
            windows[minutes] = window
    return windows or {None: range(total)}
