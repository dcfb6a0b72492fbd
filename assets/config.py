"""What a run may set for a step."""

import dagster as dg
from pydantic import Field


class Redo(dg.Config):
    """What every step takes."""

    force: bool = Field(False, description="Run it though nothing that it reads has changed.")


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
    domains: list[str] = Field([], description="Those that the sample is drawn from.")
    tags: list[str] = Field([], description="Ask only the items with these tags.")


class Devices(Redo):
    """Where to train."""

    processes: int = Field(1, description="One for each GPU to train on.")
