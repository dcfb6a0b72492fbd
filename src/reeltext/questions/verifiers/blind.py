"""The blind gate: a question that a model answers with no frames tests no reading."""

from collections.abc import Sequence

from reeltext.asking.request import Outcome, Request
from reeltext.metrics.anls import accuracy
from reeltext.metrics.answers import final_answer
from reeltext.models.protocol import UNANSWERED
from reeltext.questions.context import Context
from reeltext.questions.funnel import MODEL_ERROR
from reeltext.study.records import Question

GUESSED = "answered with no frames"


def blind_gate(context: Context, questions: Sequence[Question]) -> list[str | None]:
    """For each question, why the `blind_gate` model's reply rejects it; None if it passes."""
    model, needle = context.settings.questions.blind_gate, context.settings.needle
    if not (model and questions):
        return [None] * len(questions)
    prompts = (needle.prompt.replace("{question}", each.question) for each in questions)
    requests = [Request(prompt=prompt, max_tokens=needle.max_tokens) for prompt in prompts]
    outcomes = context.ask(model, requests, f"Blind gate for {context.text.video.video_id}")
    return list(map(_objection, questions, outcomes))


def _objection(question: Question, outcome: Outcome) -> str | None:
    if outcome.answer.status in UNANSWERED:
        return MODEL_ERROR
    guess = final_answer(outcome.answer.reply, question.answers, verbatim=True, brief=True)
    return GUESSED if accuracy(guess.strip(' \n".'), question.answers) else None
