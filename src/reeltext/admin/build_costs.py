"""What a build would still ask of models, and the most that it could cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from reeltext.asking.request import Outcome, Request
from reeltext.asking.runner import Runner
from reeltext.models.protocol import Answer
from reeltext.progress import say
from reeltext.questions.designer import dynamics
from reeltext.questions.designer.checks import Verdict
from reeltext.questions.designer.design import VideoDesign
from reeltext.questions.designer.guesses import guess_request
from reeltext.questions.designer.proposals import Draft
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.quota import question_quota
from reeltext.questions.verifiers.blind import blind_request
from reeltext.steps import designing, questions, references
from reeltext.steps.item_writing import Batch, ItemWriter, is_settled
from reeltext.study.folder import StudyFolder
from reeltext.study.table import Row

_A_LONG_QUESTION = "What is written on the sign beside the door of the shop on the corner? " * 2
_YES = Outcome(Answer("ok", "yes"), ())


def build_costs(
    study: StudyFolder, domains: Sequence[str], *, rewrite: bool = False
) -> list[dict[str, object]]:
    """One row for each model and purpose. The videos must have been read; nothing is asked.

    The later rounds depend on replies, so they are priced as if every draft needed its repair.
    """
    is_unsaved = study.settings != StudyFolder(study.root).settings  # A new designer writes anew.
    plan = _Plan(study, rewrite or is_unsaved)
    for domain in domains:
        plan.add_domain(domain)
    runner, label = Runner(study), study.registry.label
    estimates = {job: runner.estimate(job[0], requests) for job, requests in plan.requests.items()}
    for model in dict.fromkeys(model for model, _purpose in estimates):
        if study.registry.find(model).missing_prices:
            say(f"{label(model)} has no prices: its dollars are unknown, and a cap refuses it.")
    requests = sum(each.requests for each in estimates.values())
    dollars = sum(each.usd for each in estimates.values())
    say(f"In all: at most {requests:,} requests, and ${dollars:,.2f} at known prices.")
    return [
        {"model": label(model), "purpose": purpose, **vars(estimate)}
        for (model, purpose), estimate in estimates.items()
    ]


class _Plan:
    """The requests of a build, by model and purpose."""

    def __init__(self, study: StudyFolder, rewrite: bool) -> None:
        self._study, self._rewrite, self._wanted = study, rewrite, study.settings.questions
        self.requests: dict[tuple[str, str], list[Request]] = defaultdict(list)

    def add_domain(self, domain: str) -> None:
        settings, batch = self._study.settings, Batch.of_domain(self._study, domain, self._note)
        due = self._due(questions.QUESTION_WRITER, batch)
        key_times = {v: choose_key_frames(due.text_of(v), settings, due.ask)[0] for v in due.videos}
        if designer := self._wanted.designer:
            for design in designing.designs_of(due, key_times).values():
                self._add_design(designer, design)
            for jobs in designing.clips_of(self._due(references.DYNAMICS_WRITER, batch)).values():
                asked = [dynamics.clip_request(*job, settings) for job in jobs]
                self._add(designer, "judging changing values", asked)
        for video in due.videos:
            numbers = range(question_quota(video, self._wanted) * (2 if designer else 1))
            blind = [blind_request(f"{video.key} {n}{_A_LONG_QUESTION}", settings) for n in numbers]
            self._add(self._wanted.blind_gate, "asking questions with no frames", blind)
        for video in self._due(references.FRAME_REFERENCE_WRITER, batch).videos:
            if settings.frame_ocr.drafter:
                text = batch.text_of(video)
                times = choose_key_frames(text, settings, batch.ask)[0]
                references.frame_references(self._study, text, times, set(), batch.ask)

    def _add_design(self, designer: str, design: VideoDesign) -> None:
        self._add(designer, "proposing questions", [*map(design.proposal_request, design.moments)])
        video = design.survey.text.video
        drafts = (
            Draft(
                question=f"{video.video_id} {moment.time} {number} {_A_LONG_QUESTION}",
                twin=_A_LONG_QUESTION,
                answer="an answer",
                kind="scene",
                scene="",
                time=moment.time,
            )
            for moment in design.moments
            for number in range(moment.most_questions)
        )
        checker = self._wanted.checker or designer
        for candidate in map(design.candidate, islice(drafts, design.survey.quota)):
            check = design.check_request(candidate)
            verdict = Verdict(fault=_A_LONG_QUESTION, fitting_rivals=tuple(candidate.rivals))
            self._add(checker, "checking questions", [check])
            self._add(designer, "repairing questions", [design.repair_request(candidate, verdict)])
            self._add(checker, "checking repaired questions", [check])
            # At worst each draft, and each repair, is guessed at in a request of its own.
            repair = replace(candidate.draft, question=f"{candidate.draft.question}?")
            guesses = [guess_request([draft]) for draft in (candidate.draft, repair)]
            self._add(checker, "guessing answers", guesses)

    def _due(self, writer: ItemWriter[Row], batch: Batch) -> Batch:
        due = [v for v in batch.videos if self._rewrite or not is_settled(writer, self._study, [v])]
        return replace(batch, videos=due)

    def _add(self, model: str | None, purpose: str, requests: Sequence[Request]) -> None:
        if model and requests:
            self.requests[model, purpose] += requests

    def _note(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        """An `Ask` that asks nothing. The filter is taken to pass each frame that is new to it."""
        is_filter = model == self._wanted.filter and label.startswith("Filtering")
        self._add(model, "filtering frames" if is_filter else "transcribing frames", requests)
        return [stored or _YES for stored in Runner(self._study).stored(model, requests)]
