"""Multiple choice: a question with lettered options, on the needle's windows and frames."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from string import ascii_uppercase as LETTERS  # noqa: N812
from typing import Annotated, Any, Self

import polars as pl
import pydantic

from reeltext.asking.request import Request
from reeltext.asking.structured import parse_reply
from reeltext.metrics.choices import read_choice
from reeltext.models.protocol import FrameSource
from reeltext.models.spec import QuestionPrompt, Section
from reeltext.questions.generators.distractors import distractors
from reeltext.questions.video_text import VideoText
from reeltext.study.records import Question, Video
from reeltext.study.settings import Settings
from reeltext.study.tables import QUESTIONS, Field, ItemType
from reeltext.tasks.baseline import Baseline, BaselineInput
from reeltext.tasks.built_in.needle import plan_windows
from reeltext.tasks.judge import judge_request
from reeltext.tasks.panel import ScorePanel, by_domain
from reeltext.tasks.rows import Cause, Prediction, Scored
from reeltext.tasks.task import GROUNDED_ACCURACY, JudgedCase, Metric, Planned, Task, fill

_RUBRIC = (
    "Rubric: choice, version 1. The candidate is a reply to a multiple-choice question. Do not "
    "answer the question yourself. Give as letters the options that the candidate settles on, by "
    "letter or in its own words. Give none if it settles on none, or wavers between several."
)


class _Verdict(pydantic.BaseModel):
    letters: list[str]


@dataclass(frozen=True, kw_only=True)
class ChoiceQuestion(Question):
    """A question whose `answers` are among its options. A reply must name all of them."""

    options: tuple[str, ...]


def problem_with(item: Mapping[str, Any]) -> str | None:
    options = item["options"]
    if not 2 <= len(options) <= len(LETTERS):
        return f"A question takes 2 to {len(LETTERS)} options, not {len(options)}. Correct them."
    if not all(options) or len(set(options)) < len(options):
        return "An option is empty, or two are the same. Correct them."
    if not set(item["answers"]) < set(options):
        return "The answers must be some of the options, word for word. Correct either."
    return None


CHOICE_QUESTIONS = ItemType(
    "choice_questions",
    ChoiceQuestion,
    title="Multiple choice",
    fields=(
        Field("question", "Question", "text"),
        Field("options", "Options", "texts"),
        Field("answers", "Right options", "texts"),
        Field("time", "On screen at", "time", required=False),
        Field("start", "First appears at", "time", required=False),
    ),
    truth="answers",
    problem=lambda item: problem_with(item) or QUESTIONS.problem(item),
)


class ChoiceSettings(Section):
    """`[tasks.multiple_choice]`. The frames are those of `[needle]`."""

    prompt: QuestionPrompt = "{question}\nAnswer with the letter of the right option alone."
    max_tokens: int = pydantic.Field(default=32, ge=1)
    rotate: bool = True
    """Ask each question once for each option, with the options moved up by one each time."""
    generate: bool = False
    """Offer the needle questions this way too."""
    choices: int = pydantic.Field(default=4, ge=2, le=len(LETTERS))
    """The most options of a generated question."""


@dataclass(frozen=True, kw_only=True)
class ChoiceCase(JudgedCase):
    """A reply, with the options in the order in which they were given."""

    options: tuple[str, ...]
    answers: Annotated[tuple[str, ...], pydantic.Field(min_length=1)]
    question: str = ""
    dataset: str | None = None
    rotated_replies: tuple[str, ...] = ()

    @property
    def references(self) -> tuple[str, ...]:
        return self.options

    @pydantic.model_validator(mode="after")
    def _is_a_question(self) -> Self:
        if problem := problem_with(vars(self)):
            raise ValueError(problem)
        return self


@dataclass(frozen=True, kw_only=True)
class ChoiceResult:
    """The scores of one multiple-choice reply."""

    letter: str | None = None
    """The letter of the right option."""
    chosen: str | None = None
    """The letter that the reply names. Null if it names none, which is wrong."""
    accuracy: float | None = None
    rotated_accuracy: float | None = None
    """The mean over all the rotations, in which each letter is right equally often."""
    circular_accuracy: float | None = None
    """Whether it is right in every rotation."""
    official_accuracy: float | None = None
    """With the reply read as a public set's own script reads it."""
    chance_accuracy: float | None = None
    chance_rotated_accuracy: float | None = None
    chance_circular_accuracy: float | None = None
    chance_official_accuracy: float | None = None
    judge_chosen: str | None = None
    """The letter that the judge read in a reply where `chosen` is null."""
    judge_accuracy: float | None = None
    """Accuracy, with the judge reading the replies that the rules could not."""
    chance_judge_accuracy: float | None = None


@dataclass(frozen=True, kw_only=True)
class ChoiceScore(ChoiceResult, ChoiceCase, Scored):
    """A row of `multiple_choice_scores`."""


class CommonestLetter(Baseline):
    """The letter that is right most often."""

    name = "best-constant"

    def __init__(self, cases: Sequence[ChoiceCase]) -> None:
        super().__init__(cases)
        self._counts = Counter(letters_of(case.answers, case.options) for case in cases)

    def reply(self, given: BaselineInput) -> str:
        return ", ".join(max(sorted(self._counts), key=self._counts.__getitem__))


class MultipleChoice(Task[ChoiceQuestion, ChoiceCase, ChoiceResult]):
    """Choosing among options, in their own order and in each rotation of it."""

    name = "multiple_choice"
    title = "Multiple choice"
    about = "Choose the right option for a question on a video."
    items = CHOICE_QUESTIONS
    case_type = ChoiceCase
    score_row = ChoiceScore
    metrics = (
        Metric(
            "official_accuracy",
            title="official accuracy",
            about="the share that are right as the set's own script reads replies",
        ),
        Metric("accuracy", about="the share of replies that name the right option"),
        Metric(
            "rotated_accuracy",
            title="accuracy, rotated",
            about="accuracy, averaged over each rotation of the options",
        ),
        Metric(
            "circular_accuracy",
            title="right in every rotation",
            about="the share of questions that are right in every order asked",
        ),
        Metric(
            "judge_accuracy",
            judged=True,
            title="judged accuracy",
            about="accuracy, where a judging model reads the replies that name no option",
        ),
        GROUNDED_ACCURACY,
    )
    axis = "window_minutes"
    options = ChoiceSettings
    baselines = (CommonestLetter,)
    controls = True
    parsed = "chosen"
    order = 5

    def plan(
        self, item: ChoiceQuestion, video: Video, pixels: FrameSource, settings: Settings
    ) -> list[Planned]:
        own, asked = self.options_in(settings), f"{item.question}\n{_listing(item.options)}"
        if (right := len(item.answers)) > 1:
            asked += f"\nExactly {right} options are right. Name all {right}."
        return plan_windows(item, video, pixels, settings, fill(own.prompt, asked), own.max_tokens)

    def rewordings(self, item: ChoiceQuestion, request: Request, settings: Settings) -> list[str]:
        given = f"\n{_listing(item.options)}"
        orders = rotations(item.options) if self.options_in(settings).rotate else []
        return [request.prompt.replace(given, f"\n{_listing(order)}") for order in orders]

    def case(self, item: ChoiceQuestion, video: Video, reply: str | None) -> ChoiceCase:
        return ChoiceCase(
            prediction=reply,
            options=item.options,
            answers=item.answers,
            question=item.question,
            dataset=item.dataset,
        )

    def with_rewordings(self, case: ChoiceCase, replies: Sequence[str | None]) -> ChoiceCase:
        return replace(case, rotated_replies=tuple(reply or "" for reply in replies))

    def judge_request(self, case: ChoiceCase) -> Request | None:
        """The judge only reads the reply. It is not told the answer, so it cannot favour it."""
        if not case.prediction or read_choice(case.prediction, case.options, len(case.answers)):
            return None
        options = dict(zip(LETTERS, case.options, strict=False))
        fields = {"question": case.question, "options": options, "candidate": case.prediction}
        return judge_request(_RUBRIC, fields, _Verdict)

    def score(self, case: ChoiceCase, strangers: Sequence[ChoiceCase]) -> ChoiceResult:
        reply, letter = case.prediction or "", letters_of(case.answers, case.options)
        chosen = read_choice(reply, case.options, len(letter))
        chance = 1 / math.comb(len(case.options), len(letter))
        scores = {"accuracy": float(chosen == letter), "chance_accuracy": chance}
        if case.rotated_replies:
            hits = {
                order: read_choice(said, order, len(letter)) == letters_of(case.answers, order)
                for order, said in zip(rotations(case.options), case.rotated_replies, strict=False)
            } | {case.options: chosen == letter}
            scores |= {
                "rotated_accuracy": sum(hits.values()) / len(hits),
                "chance_rotated_accuracy": chance,
                "circular_accuracy": float(all(hits.values())),
                "chance_circular_accuracy": chance ** len(hits),
            }
        if (official := official_choice(reply, case.dataset)) is not None:
            # VidText's script drops the letters past D, against its own rule that all be right.
            scores["official_accuracy"] = float((chosen if letter[1:] else official) == letter)
            scores["chance_official_accuracy"] = chance
        verdict = None if chosen else parse_reply(case.judge_reply or "", _Verdict)
        judged = _named_by(verdict, case) if verdict else None
        if verdict or (case.judge_reply is not None and (chosen or not reply)):
            scores["judge_accuracy"] = float((chosen or judged) == letter)
            scores["chance_judge_accuracy"] = chance
        return ChoiceResult(letter=letter, chosen=chosen, judge_chosen=judged, **scores)

    def generate(
        self, text: VideoText, questions: Sequence[Question], settings: Settings
    ) -> Iterator[ChoiceQuestion]:
        own = self.options_in(settings)
        for question in questions if own.generate else ():
            draw = Random(f"{settings.seed}/{question.id}")
            if options := distractors(question, text, questions, own.choices - 1, draw):
                options.insert(draw.randint(0, len(options)), question.answers[0])
                item = ChoiceQuestion(**vars(question), options=tuple(options))
                yield replace(
                    item,
                    id=f"{question.id}:choice",
                    generator="distractors",
                    review="unreviewed",
                    reviewer=None,
                    answers=question.answers[:1],
                    grounding_question=None,
                )

    def protocol(self, settings: Settings) -> dict[str, Any]:
        asking = self.options_in(settings).model_dump(exclude={"generate", "choices"})
        return {"tasks": {self.name: asking}}

    def query(self, item: ChoiceQuestion) -> str:
        return item.question

    def is_miss(self, result: ChoiceResult) -> bool | None:
        return None if result.accuracy is None else not (result.accuracy or result.judge_accuracy)

    def cause(
        self, item: ChoiceQuestion, row: Prediction, result: ChoiceResult, reads: bool | None
    ) -> Cause | None:
        read = replace(result, chosen=result.chosen or result.judge_chosen)
        return super().cause(item, row, read, reads)

    def expected(self) -> pl.Expr:
        return pl.format("{}. {}", "letter", super().expected()).fill_null(super().expected())

    def panels(self) -> Sequence[ScorePanel]:
        about = "A model that favours a letter scores best where that letter is right."
        return [
            ScorePanel(title="By the right letter", about=about, by="letter", noun="right letter"),
            ScorePanel(title="By window length", by=self.axis, noun="window length", unit="min"),
            by_domain(),
        ]


TASK = MultipleChoice

_REFERS_TO_OTHERS = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of the above\b)|以上(?:都|皆|均|全)"
    r"|^(?i:both |neither |options? )?[A-H](?:(?:, | and |, and | or | nor )[A-H])+\W*$"
)


def letters_of(chosen: Sequence[str], options: Sequence[str]) -> str:
    return "".join(LETTERS[place] for place, option in enumerate(options) if option in chosen)


def rotations(options: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The other orders. Options such as "All of the above" hold in their own order alone."""
    if any(map(_REFERS_TO_OTHERS.search, options)):
        return [options]
    return [options[step:] + options[:step] for step in range(1, len(options))]


def official_choice(reply: str, dataset: str | None) -> str | None:
    """The letter that a public set's own script reads in a reply; None if it has no such rule."""
    if dataset in {"video-mme", "mme-videoocr"}:
        label = "Best answer:|Best option:|Answer" if dataset == "mme-videoocr" else "$^"
        return "".join(re.findall("[A-D]", re.sub(label, "", reply))[:1])
    if dataset == "vidtext":
        return re.sub("Answer|Option|:", "", reply).strip()[:1]
    return None


def _named_by(verdict: _Verdict, case: ChoiceCase) -> str | None:
    letters = {letter.strip().upper() for letter in verdict.letters}
    is_valid = len(letters) == len(case.answers) and letters <= set(LETTERS[: len(case.options)])
    return "".join(sorted(letters)) if is_valid else None


def _listing(options: Sequence[str]) -> str:
    lines = (" ".join(option.split()) for option in options)
    return "\n".join(f"{letter}. {line}" for letter, line in zip(LETTERS, lines, strict=False))
