"""The blind gate: a question that a model answers with no frames tests no reading."""

from collections.abc import Sequence

from reeltext.asking.request import Outcome, Request
from reeltext.metrics.relaxed import relaxed_accuracy
from reeltext.models.protocol import UNANSWERED
from reeltext.questions.context import Context
from reeltext.questions.funnel import MODEL_ERROR
from reeltext.study.records import Question
from reeltext.study.settings import Settings

GUESSED = "answered with no frames"


def blind_gate(context: Context, questions: Sequence[Question]) -> list[str | None]:
    """For each question, why the `blind_gate` model's reply rejects it; None if it passes."""
    model = context.settings.questions.blind_gate
    if not (model and questions):
        return [None] * len(questions)
    requests = [blind_request(each.question, context.settings) for each in questions]
    outcomes = context.ask(model, requests, f"Blind gate for {context.text.video.video_id}")
    return list(map(_objection, questions, outcomes))


def blind_request(question: str, settings: Settings) -> Request:
    """A question as the needle task asks it, but with no frames."""
    needle = settings.needle
    return Request(
        prompt=needle.prompt.replace("{question}", question), max_tokens=needle.max_tokens
    )


def is_guessed(reply: str, answers: Sequence[str], question: str) -> bool:
    return bool(relaxed_accuracy(reply, answers, question))


def _objection(question: Question, outcome: Outcome) -> str | None:
    if outcome.answer.status in UNANSWERED:
        return MODEL_ERROR
    return (
        GUESSED if is_guessed(outcome.answer.reply, question.answers, question.question) else None
    )
