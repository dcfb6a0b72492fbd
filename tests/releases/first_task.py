"""A task as the first release's manual had users write one. It must go on working."""

from dataclasses import dataclass

from reeltext.asking.request import Request, View
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.rows import Scored
from reeltext.tasks.task import Case, Metric, Planned, Task


@dataclass(frozen=True, kw_only=True)
class SpellingCase(Case):
    reference: str
    question: str = ""


@dataclass(frozen=True, kw_only=True)
class SpellingResult:
    spelt: float | None = None
    chance_spelt: float | None = None


@dataclass(frozen=True, kw_only=True)
class SpellingScore(SpellingResult, SpellingCase, Scored):
    pass


class Spelling(Task):
    name = "spelling"
    title = "Spelling"
    about = "Spell out some text of one frame."
    items = QUESTIONS
    case_type = SpellingCase
    score_row = SpellingScore
    metrics = (Metric("spelt"),)

    def plan(self, item, video, pixels, settings):
        if item.time is None:
            return []
        view = View(video=pixels, times=(item.time,), max_side=settings.frames.size)
        prompt = f"{item.question}\nSpell the answer, with a dash between its letters."
        return [Planned(Request(view=view, prompt=prompt, max_tokens=64))]

    def case(self, item, video, reply):
        letters = filter(str.isalnum, item.answers[0])
        return SpellingCase(prediction=reply, reference="-".join(letters), question=item.question)

    def score(self, case, strangers):
        right = (case.prediction or "").lower() == case.reference.lower()
        return SpellingResult(spelt=float(right), chance_spelt=0.0)
