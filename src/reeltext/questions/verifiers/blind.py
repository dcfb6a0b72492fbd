"""The blind gate: a question that a model answers with no frames tests no reading."""

from collections.abc import Sequence
from dataclasses import dataclass

from reeltext.asking.request import Outcome, Request
from reeltext.metrics.anls import accuracy
from reeltext.metrics.answers import final_answer
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Rejection
from reeltext.questions.funnel import MODEL_ERROR


@dataclass(frozen=True)
class BlindGate:
    """A verifier that rejects what a model answers with no frames."""

    model: str

    def verify(self, context: Context, drafts: Sequence[Draft]) -> Sequence[Rejection | None]:
        needle = context.settings.needle
        prompts = (needle.prompt.replace("{question}", draft.question) for draft in drafts)
        requests = [Request(prompt=prompt, max_tokens=needle.max_tokens) for prompt in prompts]
        label = f"Blind gate for {context.screen.video.video_id}"
        return list(map(_verdict, drafts, context.ask(self.model, requests, label)))


def _verdict(draft: Draft, outcome: Outcome) -> Rejection | None:
    if outcome.answer.status == "error":
        return Rejection(MODEL_ERROR)
    guess = final_answer(outcome.answer.reply, [draft.answer], verbatim=True, brief=True)
    guessed = accuracy(guess.strip(' \n".'), [draft.answer])
    return Rejection("answered with no frames") if guessed else None
