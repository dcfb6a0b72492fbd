"""Propose, check, repair and check again: four rounds, each asked for all videos at once.

No request depends on the order in which replies come, so a run that waits for an offline model,
or stops at the spending cap, plans the same requests when it is repeated.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

from reeltext.asking.request import Ask, Outcome, Request
from reeltext.errors import ReeltextError
from reeltext.models.frame_cache import CachedFrames
from reeltext.models.protocol import UNANSWERED
from reeltext.questions.designer.checks import Verdict
from reeltext.questions.designer.design import Candidate, VideoDesign
from reeltext.questions.designer.guesses import guess_batches, guess_request, read_guesses
from reeltext.questions.designer.proposals import Draft, read_drafts
from reeltext.questions.spread import spread
from reeltext.questions.verifiers.blind import GUESSED, blind_request, is_guessed
from reeltext.study.settings import Settings

Subject = TypeVar("Subject")
Jobs = list[tuple[VideoDesign, Subject]]
"""What a round asks about, each with its video."""
_GUESSABLE = "the checker guessed its answer with no pictures"
_NO_GUESS = "The checker made no guess without the pictures."


def design_questions(
    designs: Sequence[VideoDesign], settings: Settings, ask: Ask, domain: str
) -> None:
    """Take the videos through the rounds. Each is left with its result, and whether it is whole."""
    rounds = _Rounds(settings, ask, domain)
    failed = rounds.check(rounds.propose(designs), "checking questions")
    # Which repairs are admitted depends on all of a video's verdicts.
    repaired = rounds.repair([(design, each) for design, each in failed if design.is_finished])
    for design, (_candidate, verdict) in rounds.check(repaired, "checking repaired questions"):
        design.funnel.drop("check", f"{verdict.fault}, even after a repair")


def ask_with_all_pictures(
    ask: Ask, model: str, requests: Sequence[Request], label: str
) -> list[Outcome]:
    """Like `ask`, but a model that was not shown every picture stops the build."""
    _decode_ahead(requests)
    outcomes = ask(model, requests, label)
    if any(outcome.fit in {"thin", "overflow"} for outcome in outcomes):
        most = max(len(request.view.times) for request in requests)
        raise ReeltextError(
            f"{model} cannot take {most} large pictures in one request ({label}). "
            "Raise its limits, or name another model."
        )
    return outcomes


def _decode_ahead(requests: Sequence[Request]) -> None:
    """Have each video's cache take all of a round's frames in one pass, and not seek to each."""
    times: dict[CachedFrames, set[float]] = defaultdict(set)
    for view in (request.view for request in requests):
        if isinstance(view.video, CachedFrames) and view.layout:
            times[view.video].update(tile.time for page in view.layout.pages for tile in page)
    for frames, wanted in times.items():
        frames.store(sorted(wanted))


class _Rounds:
    def __init__(self, settings: Settings, ask: Ask, domain: str) -> None:
        assert settings.questions.designer
        self._settings, self._ask, self._domain = settings, ask, domain
        self._designer = settings.questions.designer
        self._checker = settings.questions.checker or self._designer

    def propose(self, designs: Sequence[VideoDesign]) -> Jobs[Candidate]:
        jobs = [(design, moment) for design in designs for moment in design.moments]
        replies = self._replies(
            self._designer, "proposing questions", jobs, VideoDesign.proposal_request
        )
        by_time: dict[VideoDesign, dict[float, list[Draft]]] = {design: {} for design in designs}
        for design, moment, reply in replies:
            drafts = read_drafts(reply, moment)
            by_time[design][moment.time] = drafts or []
            if not drafts:
                reason = "the reply held no questions" if drafts is None else "the model declined"
                design.funnel.drop("written", reason)
        return [
            (design, candidate)
            for design, drafts_at in by_time.items()
            if design.is_finished
            for draft in _in_turn(drafts_at)
            if (candidate := design.admit(draft))
        ]

    def check(self, jobs: Jobs[Candidate], label: str) -> Jobs[tuple[Candidate, Verdict]]:
        """Keep the candidates that pass. Returns those that fail, with their verdicts."""
        replies = list(self._replies(self._checker, label, jobs, VideoDesign.check_request))
        guessed, gated, failed = self._guessed(jobs), self._blind_gate_replies(jobs), []
        for design, candidate, reply in replies:
            draft = candidate.draft
            if (design, draft) not in guessed or (design, draft) not in gated:
                continue
            verdict = _with_guess(design.verdict(candidate, reply), guessed[design, draft])
            if verdict.fault:
                failed.append((design, (candidate, verdict)))
            elif is_guessed(gated[design, draft], [draft.answer], draft.question):
                design.funnel.drop("blind_gate", GUESSED)
            else:
                design.keep(candidate, verdict)
        return failed

    def repair(self, jobs: Jobs[tuple[Candidate, Verdict]]) -> Jobs[Candidate]:
        label, repaired = "repairing questions", []
        replies = self._replies(self._designer, label, jobs, lambda d, job: d.repair_request(*job))
        for design, (candidate, verdict), reply in list(replies):
            design.withdraw(candidate)
            if not (drafts := read_drafts(reply, candidate.draft.moment)):
                design.funnel.drop("check", str(verdict.fault))
            elif design.is_finished and (mended := design.admit(drafts[0], verdict.fitting_rivals)):
                repaired.append((design, mended))
        return repaired

    def _guessed(self, jobs: Jobs[Candidate]) -> dict[tuple[VideoDesign, Draft], bool | None]:
        """Whether the checker guessed each draft with no pictures, once it has replied."""
        drafts = defaultdict(list)
        for design, candidate in jobs:
            drafts[design].append(candidate.draft)
        batches = [(design, some) for design, own in drafts.items() for some in guess_batches(own)]
        replies = self._replies(
            self._checker, "guessing answers", batches, lambda _, some: guess_request(some)
        )
        return {
            (design, draft): was_guessed
            for design, some, reply in replies
            for draft, was_guessed in zip(some, read_guesses(reply, some), strict=True)
        }

    def _blind_gate_replies(self, jobs: Jobs[Candidate]) -> dict[tuple[VideoDesign, Draft], str]:
        """The blind gate's reply to each draft. It is asked beside the checker, to add no round."""
        if not (gate := self._settings.questions.blind_gate):
            return {(design, candidate.draft): "" for design, candidate in jobs}

        def request(_design: VideoDesign, candidate: Candidate) -> Request:
            return blind_request(candidate.draft.question, self._settings)

        replies = self._replies(gate, "asking questions with no frames", jobs, request)
        return {(design, candidate.draft): reply for design, candidate, reply in replies}

    def _replies(
        self,
        model: str,
        label: str,
        jobs: Jobs[Subject],
        request_of: Callable[[VideoDesign, Subject], Request],
    ) -> Iterator[tuple[VideoDesign, Subject, str]]:
        """Ask one round. A request with no answer yet leaves its video unfinished."""
        requests = [request_of(*job) for job in jobs]
        outcomes = ask_with_all_pictures(self._ask, model, requests, f"{self._domain}, {label}")
        for (design, subject), outcome in zip(jobs, outcomes, strict=True):
            if outcome.answer.status in UNANSWERED:
                design.is_finished = False
            else:
                yield design, subject, outcome.answer.reply


def _with_guess(verdict: Verdict, was_guessed: bool | None) -> Verdict:
    if was_guessed is None:
        return replace(verdict, detail=f"{verdict.detail} {_NO_GUESS}".strip())
    # This fault goes before any other, since no change of wording mends it.
    return replace(verdict, fault=_GUESSABLE) if was_guessed else verdict


def _in_turn(drafts_at: dict[float, list[Draft]]) -> Iterator[Draft]:
    """Each moment's first draft, then each one's second, so that a full quota is still spread."""
    for turn in zip_longest(*(drafts_at[time] for time in spread(sorted(drafts_at)))):
        yield from filter(None, turn)
