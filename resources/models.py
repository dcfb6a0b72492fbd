"""The models that a run may ask, and those that it may pay."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import dagster as dg
from pydantic import Field

from reeltext.asking.request import Outcome, Request
from reeltext.asking.runner import Runner
from reeltext.models.protocol import Answer
from reeltext.models.registry import RegisteredModel
from reeltext.study.folder import StudyFolder


class StepRunner(Runner):
    """The runner of one step in one run. It remembers how the step's requests went."""

    def __init__(
        self,
        study: StudyFolder,
        spending_limit: float | None,
        *,
        unattended: bool,
        pay_for: Collection[str] = (),
    ) -> None:
        super().__init__(study, spending_limit, unattended=unattended)
        self._pay_for = {study.registry.find(name).name for name in pay_for}
        self.answers: dict[str, list[Answer]] = defaultdict(list)
        """By model, what `ask` returned. Predictions are left out, since their table has them."""

    def may_ask(self, entry: RegisteredModel) -> bool:
        return entry.name in self._pay_for or super().may_ask(entry)

    def ask(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        outcomes = super().ask(model, requests, label)
        self.answers[model] += [outcome.answer for outcome in outcomes]
        return outcomes


class ModelClients(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Local engines and hosted APIs, as the study's model files describe them.

    It holds no key, since a resource's fields are shown in the UI. Keys are read from the
    environment when a request is sent.
    """

    pay_for: list[str] = Field(
        default=[], description="The models that this run may pay, besides automation.paid_models."
    )
    spending_limit: float | None = Field(
        default=None,
        description="Dollars that the study may have spent, in all, by the end of this run.",
    )

    def runner(self, study: StudyFolder) -> StepRunner:
        return StepRunner(study, self.spending_limit, unattended=True, pay_for=self.pay_for)


class CommandModelClients(ModelClients):
    """The models of a run that a command or the Python API started, which may pay any of them."""

    unattended: bool = False
    """For work that the user did not ask for, which pays only `automation.paid_models`."""

    def runner(self, study: StudyFolder) -> StepRunner:
        return StepRunner(study, self.spending_limit, unattended=self.unattended)
