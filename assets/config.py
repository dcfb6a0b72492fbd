"""The run config of each kind of step, as the launchpad shows it."""

import dagster as dg
from pydantic import Field


class Redo(dg.Config):
    """The config that every step has."""

    force: bool = Field(False, description="Run the step even if its inputs have not changed.")


class Rewrite(Redo):
    """Whether to replace stored items."""

    rewrite: bool = Field(
        False,
        description="Write new items in place of the stored ones, even if paid answers then go "
        "unused. On `videos`, this covers every kind of item. Reviewed items stay.",
    )


class Subset(Redo):
    """The items to ask, which are the same for every model. Other items keep their answers."""

    sample: int | None = Field(None, description="Ask only this many of the task's items.")
    domains: list[str] = Field([], description="The domains that the sample is drawn from.")
    tags: list[str] = Field([], description="Ask only the items with these tags.")


class Devices(Redo):
    """How many GPUs to train on."""

    processes: int = Field(1, description="The number of processes: one for each GPU.")
