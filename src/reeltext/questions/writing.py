"""Writing one video's questions: the generators, through the verifiers, up to the quota."""

from collections.abc import Sequence
from dataclasses import replace

from reeltext.files import content_key
from reeltext.questions.builders import Builder, builder_of
from reeltext.questions.context import Context, Generator, Verifier
from reeltext.questions.draft import Doubt, Draft, Rejection
from reeltext.questions.funnel import MODEL_ERROR, Funnel
from reeltext.questions.verifiers.blind import BlindGate
from reeltext.questions.verifiers.gates import MANY_PLACES, when_shown
from reeltext.questions.wording import squash
from reeltext.study.records import FunnelCount, Question
from reeltext.text.blocks import Block
from reeltext.text.span import Window

_TRIES = 30
"""Attempts for each question wanted, so that the cost follows the quota."""


def write_questions(context: Context) -> tuple[list[Question], list[FunnelCount]]:
    """A video's questions in order of time, and their funnel."""
    builder = builder_of(context)
    selection = _Selection(context, builder)
    for generator, most in builder.turns:
        selection.fill(generator, most)
    selection.funnel.drop("quota", "not needed", builder.templates.untried)
    questions = [_question(context, draft) for draft in selection.kept]
    questions.sort(key=lambda question: (question.time, question.id))
    return questions, selection.funnel.rows(context.screen.video.video_id, len(questions))


class _Selection:
    """The drafts kept so far, and the count of each reason for a drop."""

    def __init__(self, context: Context, builder: Builder) -> None:
        self._context, self._verifiers = context, builder.verifiers
        self._most_quoting = builder.most_quoting
        blind = context.settings.questions.blind_gate
        self._blind_gate = BlindGate(blind) if blind else None
        steps = ["attempted", "written", "quota", *self._verifiers, *["blind_gate"] * bool(blind)]
        self.funnel = Funnel("questions", steps)
        self.kept: list[Draft] = []
        self._by_wording: dict[str, Draft] = {}
        self._asked_about: set[str] = set()
        self._errors = 0

    def fill(self, generator: Generator, most: int) -> None:
        quota = self._context.settings.questions.per_video
        # A failed request keeps its place, so a model that is down is not asked ever more.
        goal, tries = min(quota, len(self.kept) + self._errors + most), _TRIES * quota
        while (room := min(tries, goal - len(self.kept) - self._errors)) > 0:
            if not (attempts := generator.propose(self._context, room)):
                break
            tries -= len(attempts)
            self._consider(attempts)

    def _consider(self, attempts: Sequence[Draft | Rejection]) -> None:
        for attempt in attempts:
            if isinstance(attempt, Rejection):
                self._drop("written", attempt.reason)
        proposed = [attempt for attempt in attempts if isinstance(attempt, Draft)]
        drafts = [draft for draft in proposed if self._has_room_for(draft)]
        for step, verifiers in self._verifiers.items():
            for verifier in verifiers:
                drafts = self._passing(step, verifier, drafts)
        for draft in drafts:
            if self._has_room_for(draft):
                self._admit(draft)
        if self._blind_gate:
            new = [draft for draft in self.kept if any(draft is each for each in drafts)]
            passed = self._passing("blind_gate", self._blind_gate, new)
            self.kept = [draft for draft in self.kept if draft not in new] + passed

    def _has_room_for(self, draft: Draft) -> bool:
        if draft.quotes and sum(each.quotes for each in self.kept) >= self._most_quoting:
            self._drop("quota", "enough questions quote the screen")
            return False
        return True

    def _passing(self, step: str, verifier: Verifier, drafts: Sequence[Draft]) -> list[Draft]:
        passed = []
        verdicts = verifier.verify(self._context, drafts) if drafts else []
        for draft, verdict in zip(drafts, verdicts, strict=True):
            if isinstance(verdict, Doubt):
                passed.append(replace(draft, doubt=draft.doubt or verdict.reason))
            elif verdict:
                self._drop(step, verdict.reason)
            else:
                passed.append(draft)
        return passed

    def _admit(self, draft: Draft) -> None:
        """Unless another draft has its wording or its text."""
        earlier = self._by_wording.setdefault(squash(draft.question), draft)
        # A block may hold several answers, as a scoreboard does. Of a line, one is enough.
        line = None if draft.kind else draft.line
        subject = squash(line.text if line else draft.answer)
        if squash(earlier.answer) != squash(draft.answer):
            if earlier in self.kept:
                self.kept.remove(earlier)
                self._drop("gates", MANY_PLACES)
            self._drop("gates", MANY_PLACES)
        elif earlier is not draft or subject in self._asked_about or self._overlaps(draft):
            self._drop("gates", "that text is already asked about")
        else:
            self._asked_about.add(subject)
            self.kept.append(draft)

    def _overlaps(self, draft: Draft) -> bool:
        """Frames differ on which lines of a sign they join, so one answer may hold another."""
        own = squash(draft.answer)
        filmed = (squash(each.answer) for each in self.kept if each.scene and draft.scene)
        return not own.isdigit() and any(own in other or other in own for other in filmed)

    def _drop(self, step: str, reason: str) -> None:
        self.funnel.drop(step, reason)
        self._errors += reason == MODEL_ERROR


def _question(context: Context, draft: Draft) -> Question:
    screen, wanted, line = context.screen, context.settings.questions, draft.line
    start, end = _to_the_frame(context, draft, when_shown(context, draft))
    author = {"designer": wanted.designer, "scene": wanted.describer}.get(draft.generator)
    models = (screen.reader, wanted.filter, author, wanted.blind_gate)
    block = line if isinstance(line, Block) or not (line and draft.kind) else screen.block_of(line)
    return Question(
        id="q-" + content_key(screen.video.key, draft.question, draft.answer)[:16],
        video_id=screen.video.video_id,
        generator=draft.generator,
        made_by=tuple(dict.fromkeys(model for model in models if model)),
        doubt=draft.doubt,
        question=draft.question,
        answers=(draft.answer,),
        time=draft.time,
        start=start,
        end=end,
        box=line.box if line and (line.time == draft.time or not line.moving) else None,
        grounding_question=draft.twin,
        kind=draft.kind,
        role=block.role if block and draft.kind else draft.role,
        scene=draft.scene or _scene_for_joining(context, draft),
    )


def _to_the_frame(context: Context, draft: Draft, window: Window) -> Window:
    screen, answer = context.screen, squash(draft.answer)
    near = (line for time in (window[0], window[1] - 1e-3) for line in screen.at(time))
    own = (line for line in near if answer in squash(line.text) or squash(line.text) in answer)
    start, end = screen.off_grid.sharpened(window, own)
    return (start, end) if start <= draft.time < end else window


def _scene_for_joining(context: Context, draft: Draft) -> str | None:
    """In a joined video, a question that names no scene must say which clip it means."""
    if not (draft.kind and context.settings.join.minutes and context.describer):
        return None
    scene = context.describer.describe(draft.time)
    return scene if isinstance(scene, str) else None
