"""The models that a run may ask."""

import dagster as dg

from reeltext.asking.runner import Runner
from reeltext.study.folder import StudyFolder


class ModelClients(dg.ConfigurableResource):  # type: ignore[type-arg]
    """Local engines and hosted APIs, as the study's model files describe them.

    It holds no key, since a resource's fields are shown in the UI. Keys are read from the
    environment when a request is sent.
    """

    spending_limit: float | None = None
    """Dollars that the study may have spent, in all, by the end of this run."""
    unattended: bool = False
    """Whether automation started the run, which may then pay only `automation.paid_models`."""

    def runner(self, study: StudyFolder) -> Runner:
        return Runner(study, self.spending_limit, unattended=self.unattended)
