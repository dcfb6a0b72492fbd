"""What an evaluation would still ask and cost, and how much of it a budget buys."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reeltext.asking.fitting import as_model_sees, fitting_rules
from reeltext.asking.request import Request
from reeltext.asking.runner import Estimate, Runner
from reeltext.evaluation.agents import episodes_of, requests_to_come
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.subset import sample_order
from reeltext.evaluation.trials import Trial, plan_trials, with_reworded
from reeltext.files import content_key
from reeltext.models.spec import ElsewhereSpec
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask


@dataclass(frozen=True)
class Cost:
    """What is still to ask of one model for one task."""

    model: str
    task: str
    estimate: Estimate


class CostModel:
    """An evaluation's requests, planned once and priced for any size of sample."""

    def __init__(
        self,
        study: StudyFolder,
        models: Sequence[str],
        tasks: Sequence[AnyTask],
        domains: Sequence[str],
        tags: Sequence[str] = (),
    ) -> None:
        self._study = study
        self._runner = Runner(study)
        self._orders = {task.name: sample_order(study, task, domains, tags) for task in tasks}
        self._plans = [
            _plan(study, model, task, domains)
            for model in models
            if not isinstance(study.registry.find(model).spec, ElsewhereSpec)
            for task in tasks
        ]

    @property
    def whole(self) -> int:
        """The sample size that takes in every item."""
        return max(map(len, self._orders.values()), default=0)

    def dry_run(self, sample: int | None, budget: float | None) -> list[dict[str, object]]:
        judge = self._study.settings.judge
        label = self._study.registry.label
        for name in dict.fromkeys([*(plan[0] for plan in self._plans), *filter(None, [judge])]):
            if self._study.registry.find(name).missing_prices:
                say(f"{label(name)} has no prices: its dollars are unknown, and a cap refuses it.")
        if budget is not None:
            sample = self.largest_sample(budget, min(sample or self.whole, self.whole))
        costs = self._costs(sample)
        if len(costs) > 1:
            requests = sum(cost.estimate.requests for cost in costs)
            dollars = sum(cost.estimate.usd for cost in costs)
            say(f"In all: {requests:,} requests, and at most ${dollars:,.2f} at known prices.")
        return [{"model": label(c.model), "task": c.task, **vars(c.estimate)} for c in costs]

    def _costs(self, sample: int | None = None, *, paid_only: bool = False) -> list[Cost]:
        def counts(model: str) -> bool:
            return not paid_only or self._study.registry.find(model).costs_money

        costs = []
        counted: dict[str, set[str]] = defaultdict(set)
        judge = self._study.settings.judge
        for model, task, trials, references in self._plans:
            chosen = set(self._orders[task.name][:sample])
            asked = [trial for trial in trials if trial.item.id in chosen]
            beside = [trial for trial in references if trial.item.id in chosen]
            if asked and counts(model):
                own = self._requests(model, task, with_reworded(asked))
                requests = self._uncounted(model, own, counted)
                costs.append(Cost(model, task.name, self._runner.estimate(model, requests)))
                if further := self._uncounted(model, [t.request for t in beside], counted):
                    estimate = self._runner.estimate(model, further)
                    costs.append(Cost(model, f"{task.name}, floor and ceiling", estimate))
            ceiling = [t for t in beside if t.request.view.times and not task.reader]
            if (
                judge
                and counts(judge)
                and (verdicts := self._judging(task, model, asked + ceiling))
            ):
                estimate = self._runner.estimate(judge, verdicts)
                name = self._study.registry.label(model)
                costs.append(Cost(judge, f"judging {name} on {task.name}", estimate))
        return costs

    def _requests(self, model: str, task: AnyTask, trials: Sequence[Trial]) -> list[Request]:
        """An agent's later turns depend on its replies, so it is taken to use all that it may."""
        if not (agent := self._study.registry.find(model).spec.agent):
            return [trial.request for trial in trials]
        episodes = episodes_of(self._study, Guides(self._study, ""), task, trials, agent)
        return list(requests_to_come(self._runner, model, episodes))

    def _uncounted(
        self, model: str, requests: Sequence[Request], counted: dict[str, set[str]]
    ) -> list[Request]:
        """The requests not yet in `counted`. One that tasks or variants share is paid for once."""
        entry = self._study.registry.find(model)
        seen = counted[content_key(entry.fingerprint(), fitting_rules(entry.spec))]
        keys = [replace(r, view=as_model_sees(r.view, entry.spec)).key for r in requests]
        new = [request for request, key in zip(requests, keys, strict=True) if key not in seen]
        seen.update(keys)
        return new

    def largest_sample(self, dollars: float, at_most: int) -> int:
        """The most items a task that can be paid for, if every reply runs to full length."""

        def too_dear(sample: int) -> bool:
            return sum(cost.estimate.usd for cost in self._costs(sample, paid_only=True)) > dollars

        return bisect_left(range(1, at_most + 1), True, key=too_dear)

    def _judging(self, task: AnyTask, model: str, trials: Sequence[Trial]) -> list[Request]:
        """The judge's requests, with a stand-in of full length for each reply still to come."""
        stored = self._runner.stored(model, [trial.request for trial in trials])
        requests = []
        for trial, outcome in zip(trials, stored, strict=True):
            # Equal stand-ins would count as one request, though the real replies may all differ.
            stand_in = f"{trial.request.key[:8]}{' word' * trial.request.max_tokens}"
            reply = outcome.answer.reply if outcome else stand_in
            unusable = outcome and outcome.answer.status in {"refused", "overflow"}
            case = task.read(trial.item, trial.video, None if unusable else reply)
            requests.append(task.judge_request(case))
        return [request for request in requests if request]


def _plan(
    study: StudyFolder, model: str, task: AnyTask, domains: Sequence[str]
) -> tuple[str, AnyTask, list[Trial], list[Trial]]:
    """The model's own trials, and those of its floor and ceiling."""
    own, beside = [], []
    for domain in domains:
        trials = plan_trials(study, task, domain, model)
        own += trials
        for reference in controls_of(study, task, domain, model, trials):
            beside += reference.trials
    return model, task, own, beside
