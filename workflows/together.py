"""Takes several models through an evaluation, and publishes what they have done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reeltext.asking.ledger import dollars_spent
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.costs import CostModel
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import AnyTask
from reeltext.workflows.pipeline import Pipeline

_FIRST_ROUND = 16


@dataclass(frozen=True)
class Evaluation:
    """One evaluation of several models, limited to some tasks, domains and tags."""

    study: StudyFolder
    models: Sequence[str]
    tasks: Sequence[AnyTask]
    domains: Sequence[str]
    tags: Sequence[str] = ()

    def run(
        self,
        sample: int | None = None,
        budget: float | None = None,
        devices: Sequence[str] = (),
        *,
        force: bool = False,
    ) -> list[str]:
        """Evaluate the models, and return why any had to stop. The others go on without it.

        A sample or a budget is worked through in rounds, each published once every model has
        finished it, so that a run stopped at any moment leaves them on the same items.
        """
        if sample is not None and sample < 1:
            raise ReeltextError("A sample needs at least one item. Raise it.")
        if judge := self.study.settings.judge:
            self.study.registry.find(judge)  # A misspelt name is better found before asking.
        models = list(dict.fromkeys(map(self.study.registry.register, self.models)))
        limit = None if budget is None else dollars_spent(self.study.paid) + budget
        pipeline = Pipeline(self.study, limit, devices=devices, force=force)
        pipeline.apply_reviews()  # In every domain, as the leaderboard shows them all.
        stopped: dict[str, str] = {}
        whole = sample is None and budget is None
        for size in [None] if whole else self._rounds(models, sample, Runner(self.study, limit)):
            for model in (model for model in models if model not in stopped):
                try:
                    pipeline.evaluate(model, self.tasks, self.domains, size, self.tags)
                except ReeltextError as error:
                    stopped[model] = f"{model} stopped: {error}"
            pipeline.rescore(only_stale=True)
            pipeline.publish()
        return list(stopped.values())

    def _rounds(self, models: list[str], sample: int | None, runner: Runner) -> Iterator[int]:
        """The growing sample sizes, each within the money that the last round left."""
        costs = CostModel(self.study, models, self.tasks, self.domains, self.tags)
        goal = min(sample or costs.whole, costs.whole)
        done = 0
        while done < goal:
            size = min(max(_FIRST_ROUND, 4 * done), goal)
            if (dollars := runner.dollars_left()) is not None:
                size = costs.largest_sample(max(dollars, 0), size)
            if size <= done:
                if not done:
                    raise ReeltextError("The money left buys no item for every model. Raise it.")
                say(f"The money ran out after {done} items a task.")
                return
            say(f"Taking every model through {size} items a task.")
            yield size
            done = size
