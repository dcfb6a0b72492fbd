"""Takes requests to a model: each is asked once, in groups that share their frames."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain

from filelock import FileLock

from reeltext.asking import cut_off
from reeltext.asking.budget import Budget
from reeltext.asking.fitting import (
    Batch,
    as_model_sees,
    fit_to_model,
    fitting_rules,
    frames_to_retry_with,
    through_frame_cache,
    within_frame_limit,
)
from reeltext.asking.ledger import Ledger, dollars_spent
from reeltext.asking.request import Outcome, Request, View
from reeltext.asking.store import AnswerStore
from reeltext.asking.vetting import vetted
from reeltext.asking.waiting import WaitingRequests
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.metrics.reasoning import split_reasoning
from reeltext.models.hosted.model import HostedModel
from reeltext.models.offline import PENDING
from reeltext.models.protocol import Answer, Group, Model, Prompt
from reeltext.models.registry import RegisteredModel
from reeltext.progress import progress, say
from reeltext.study.folder import StudyFolder

_PAST_THE_CAP = Outcome(Answer("error", detail="past the spending cap"), ())
_NOT_OPTED_IN = Outcome(Answer("error", detail="the model is not in automation.paid_models"), ())
_STOPPED = Outcome(Answer("error", detail="not asked: the first replies held no answer"), ())
_NO_ROOM = "(The server has no room for it: raise its context, or lower frame_size.)"
_PENDING = Outcome(PENDING, ())
_TOO_LONG = Outcome(Answer("overflow", detail="past the model's limits"), (), "overflow")


@dataclass(frozen=True)
class Estimate:
    """A count of what is still to ask, and its use if every reply runs to full length."""

    stored: int
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float
    reasoning_tokens: int = 0
    """The part of the output that is room to think."""


class Runner:
    """Asks a study's models, through their stores of answers and under its spending cap."""

    def __init__(
        self, study: StudyFolder, spending_limit: float | None = None, *, unattended: bool = False
    ) -> None:
        """`spending_limit` lowers the study's cap, and like it counts all that was ever spent.

        An `unattended` runner pays only the models that the study's settings opt in.
        """
        self._study = study
        self._unattended = unattended
        self._waiting, self._asker = WaitingRequests(study), "commands"
        limits = (study.settings.spending_cap_usd, spending_limit)
        self._cap = min((limit for limit in limits if limit is not None), default=None)

    def begin(self, asker: str) -> None:
        """Start a step's work. Its offline requests from now on replace its earlier ones."""
        self._asker = asker
        self._waiting.withdraw(asker)

    def dollars_left(self) -> float | None:
        return None if self._cap is None else self._cap - dollars_spent(self._study.paid)

    def may_ask(self, entry: RegisteredModel) -> bool:
        paid = self._study.settings.automation.paid_models
        opted_in = entry.name in map(self._study.registry.resolve, paid)
        return opted_in or not (self._unattended and entry.costs_money)

    def ask(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        """Ask a model the requests, and return their outcomes in order. See `Ask`."""
        return [_set_apart(each) for each in self._ask(model, requests, label, scored=False)]

    def ask_for_scoring(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        """Ask as `ask` does, but leave the replies as written, since a tag may be screen text."""
        return self._ask(model, requests, label, scored=True)

    def _ask(
        self, model: str, requests: Sequence[Request], label: str, *, scored: bool
    ) -> list[Outcome]:
        if not requests:
            return []
        job = _Job(self._study, self._study.registry.find(model), requests, scored=scored)
        if job.entry.offline:
            for batch in job.pending_within_limits():
                self._waiting.add(self._asker, job.entry, batch, job.store_keys(batch), label)
            return job.outcomes(_PENDING)
        if not self.may_ask(job.entry):
            return job.outcomes(_NOT_OPTED_IN)
        if self._cap is not None and (missing := job.entry.missing_prices):
            raise ReeltextError(
                f"{model} has no prices, so it cannot be capped. Add {missing} to its file."
            )
        capped = self._cap is not None and job.entry.costs_money
        # Under these locks, two commands neither ask one thing twice nor spend one dollar twice.
        cap_lock = FileLock(self._study.paid / ".lock") if capped else nullcontext()
        with cap_lock, job.lock():
            job.run(label, self._cap)
        return job.outcomes(_PAST_THE_CAP)

    def stored(self, model: str, requests: Sequence[Request]) -> list[Outcome | None]:
        job = _Job(self._study, self._study.registry.find(model), requests)
        return [job.stored(view, key) for view, key in job.order]

    def estimate(self, model: str, requests: Sequence[Request]) -> Estimate:
        if not requests:
            return Estimate(0, 0, 0, 0, 0.0)
        job = _Job(self._study, self._study.registry.find(model), requests)
        asked = (batch for batch in job.pending() if batch.fit != "overflow")
        usages = [usage for batch in asked for usage in job.model.estimate(batch.group)]
        return Estimate(
            stored=sum(job.stored(view, key) is not None for view, key in job.order),
            requests=len(usages),
            input_tokens=sum(usage.input_tokens for usage in usages),
            output_tokens=sum(usage.output_tokens for usage in usages),
            usd=sum(usage.usd for usage in usages),
            reasoning_tokens=sum(usage.reasoning_tokens for usage in usages),
        )


def _set_apart(outcome: Outcome) -> Outcome:
    answer = outcome.answer
    thought, reply = split_reasoning(answer.reply)
    return replace(
        outcome, answer=replace(answer, reply=reply, reasoning=answer.reasoning or thought)
    )


class _Job:
    """One list of requests for one model."""

    def __init__(
        self,
        study: StudyFolder,
        entry: RegisteredModel,
        requests: Sequence[Request],
        *,
        scored: bool = False,
    ) -> None:
        self.entry = entry
        self._scored, self._cache = scored, study.cache
        self._expect_words: dict[str, View] = {}
        """The requests whose replies tell whether the model gets as far as an answer."""
        watched = entry.writes_words and study.settings.checks.max_cut_off_rate < 1
        self.model: Model = entry.open()
        self._paid, self._fingerprint = study.paid, entry.fingerprint()
        kept, cached = (home / self._fingerprint for home in (study.paid, study.cache / "answers"))
        # A Python model's answers move from one to the other when its file gains or loses prices.
        homes = (kept, cached) if entry.keeps_answers else (cached, kept)
        self.store = AnswerStore(*homes)
        self._most_frames: dict[str, int] = {}
        """By key, the frames to keep for each prompt that the server had no room for."""
        self.order: list[tuple[View, str]] = []
        self._groups: dict[View, dict[str, Prompt]] = defaultdict(dict)
        self._failed: dict[str, Outcome] = {}
        self._whole_keys: dict[str, str] = {}
        spec, rules = entry.spec, fitting_rules(entry.spec)
        for request in requests:
            view = as_model_sees(request.view, spec)
            whole_key = replace(request, view=view).key
            key = content_key(whole_key, *rules)
            # An answer to the whole request holds under any rules that let the frames through.
            if within_frame_limit(view, spec):
                self._whole_keys[key] = whole_key
            self._groups[view][key] = Prompt(
                key, request.prompt, request.max_tokens, request.schema
            )
            self.order.append((view, key))
            if watched and not request.may_be_empty:
                self._expect_words[key] = view

    def lock(self) -> FileLock:
        """The lock to hold while asking: one for a service, or one for each set of videos."""
        videos = {view.video.key for view in self._groups if view.video}
        name = "" if self.entry.hosted else content_key(sorted(videos))
        return FileLock(self.store.folder / f".{name}lock")

    def pending(self) -> list[Batch]:
        batches = []
        for view, prompts in self._groups.items():
            waiting = {key for key in prompts if not self._outcome(view, key)}
            if waiting:
                # Stored prompts take part in the fitting, so a resumed run thins as the first did.
                for batch in fit_to_model(
                    view, [*prompts.values()], self.model, self.entry.spec, self._most_frames
                ):
                    unasked = tuple(prompt for prompt in batch.prompts if prompt.key in waiting)
                    batches.append(replace(batch, prompts=unasked))
        return through_frame_cache([batch for batch in batches if batch.prompts], self._cache)

    def pending_within_limits(self) -> list[Batch]:
        """What is left to ask, once all that is too large for the model is stored as such."""
        self._keep_overflows(batches := self.pending())
        return [batch for batch in batches if batch.fit != "overflow"]

    def store_keys(self, batch: Batch) -> dict[str, str]:
        """The key under which the answer to each of a batch's prompts is stored."""
        keys = (prompt.key for prompt in batch.prompts)
        return {key: self._whole_keys[key] if batch.fit == "whole" else key for key in keys}

    def run(self, label: str, cap_usd: float | None) -> None:
        """Ask all that is neither stored nor past the cap."""
        if not (batches := self.pending()):
            return
        total = sum(len(batch.prompts) for batch in batches)
        paid = self.entry.costs_money
        budget = Budget(Ledger(self._paid), self._fingerprint, cap_usd) if paid else None
        with progress(f"{label}: asking {self.entry.name} {total} requests", total) as advance:
            for count in self._answer(batches, budget):
                advance(count)
        if thinned := self._most_frames.keys() - self._failed.keys():
            say(
                f"The server had no room for {len(thinned)} requests, so they got fewer frames. "
                "To ask them whole, give it more, and set limits.context_tokens in its file."
            )
        if self._failed:
            cause = next(iter(self._failed.values())).answer.detail
            say(f"{len(self._failed)} failed, and the next run asks them again: {cause}")
        if unpaid := sum(len(batch.prompts) for batch in self.pending()):
            say(f"The spending cap held back {unpaid} requests. Raise it to go on.")

    def outcomes(self, unasked: Outcome) -> list[Outcome]:
        return [self._outcome(view, key) or unasked for view, key in self.order]

    def stored(self, view: View, key: str) -> Outcome | None:
        keys = (key, self._whole_keys.get(key, key))
        return next(filter(None, (self.store.get(view, each) for each in keys)), None)

    def _outcome(self, view: View, key: str) -> Outcome | None:
        return self.stored(view, key) or self._failed.get(key)

    def _keep_overflows(self, batches: list[Batch]) -> int:
        too_long = [batch for batch in batches if batch.fit == "overflow"]
        for batch in too_long:
            self.store.add(batch.view, {prompt.key: _TOO_LONG for prompt in batch.prompts})
        return sum(len(batch.prompts) for batch in too_long)

    def _answer(self, batches: list[Batch], budget: Budget | None) -> Iterator[int]:
        yield self._keep_overflows(batches)
        on_trial = bool(self._expect_words) and all(self._failures())
        # Answers cost less than was set aside for them, so each pass may pay for another.
        while batches := self.pending():
            self._stop_if_unanswering()
            chosen = self._first_few(batches) if on_trial else batches
            asked = yield from self._pass(chosen, budget)
            if not asked and not on_trial:
                return
            on_trial = False

    def _pass(self, batches: list[Batch], budget: Budget | None) -> Generator[int, None, bool]:
        """Ask what can be paid for. Returns whether that was anything."""
        batch_of = {prompt.key: batch for batch in batches for prompt in batch.prompts}
        unanswered: set[str] = set()
        # A hosted model meters each attempt itself. Of any other, only its answers can be seen.
        hosted = self.model if isinstance(self.model, HostedModel) else None

        def affordable() -> Iterator[Group]:
            for batch in batches:
                paid_for = budget.reserve(batch, self.model) if budget else batch
                if budget and not hosted:
                    paid_for = budget.begin_all(paid_for, self.model)
                if paid_for.prompts:
                    unanswered.update(prompt.key for prompt in paid_for.prompts)
                    yield paid_for.group

        def keep(given: Mapping[str, object]) -> int:
            answers = {key: vetted(given[key]) for key in given if key in unanswered}
            unanswered.difference_update(answers)
            if budget:
                budget.settle_all({} if hosted else answers)
                budget.release(answers)
            return self._keep(answers, batch_of)

        if (first := next(groups := affordable(), None)) is None:
            return False
        asked = chain([first], groups)
        for answers in (hosted.answer(asked, budget) if hosted else self.model.answer(asked)) or ():
            yield keep(answers or {})
        yield keep(dict.fromkeys(unanswered, Answer("error", detail="the model gave no answer")))
        return True

    def _first_few(self, batches: list[Batch]) -> list[Batch]:
        """The batches of a trial run. A local group stays whole, as that decides its rounding."""
        chosen, wanted = [], cut_off.FIRST_REPLIES
        for batch in batches:
            if wanted > 0 and any(prompt.key in self._expect_words for prompt in batch.prompts):
                prompts = batch.prompts[:wanted] if self.entry.hosted else batch.prompts
                chosen.append(replace(batch, prompts=prompts))
                wanted -= len(prompts)
        return chosen

    def _failures(self) -> Iterator[bool]:
        """For each reply so far, whether it lacks its answer."""
        for key, view in self._expect_words.items():
            outcome = self.stored(view, key)
            if outcome and (answer := outcome.answer).status in {"ok", "truncated"}:
                cut, empty = answer.status == "truncated", cut_off.is_empty(answer)
                # A gate needs only a reply's start, and a model with no frames may say anything.
                strict = self._scored and bool(view.times)
                yield (empty or (cut and self.entry.hosted)) if strict else (empty and cut)

    def _stop_if_unanswering(self) -> None:
        """Raise `CutOff` if the first replies, here or in all other work, hold no answer."""
        ever = (
            each.status == "truncated" and cut_off.is_empty(each) for each in self.store.answers()
        )
        if self._expect_words and (cut_off.all_fail(self._failures()) or cut_off.all_fail(ever)):
            stop = cut_off.CutOff(
                f"The first replies of {self.entry.name} were all cut off or empty, so no more "
                f"are asked. {cut_off.ADVICE}"
            )
            stop.outcomes = self.outcomes(_STOPPED)
            raise stop

    def _keep(self, answers: dict[str, Answer], batch_of: dict[str, Batch]) -> int:
        """Store answers. Returns how many prompts have ended, and so are not to be asked again."""
        packs: dict[View, dict[str, Outcome]] = defaultdict(dict)
        for key, answer in answers.items():
            batch = batch_of[key]
            if answer.status == "overflow":
                if fewer := frames_to_retry_with(batch, answer, self.entry.spec):
                    self._most_frames[key] = fewer
                    continue
                answer = Answer("error", detail=f"{answer.detail} {_NO_ROOM}")
            outcome = Outcome(answer, batch.view.times, batch.fit)
            packs[batch.view][self._whole_keys[key] if batch.fit == "whole" else key] = outcome
            if answer.status == "error":
                self._failed[key] = outcome
        for view, outcomes in packs.items():
            self.store.add(view, outcomes)
        return sum(map(len, packs.values()))
