"""What a task's chapter of the report shows."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class ScorePanel:
    """A table of every model's scores, and perhaps a chart of it."""

    title: str
    about: str = ""
    by: str | None = None
    """The column of the scores that splits them. With none, the metrics are the columns."""
    noun: str = ""
    """What a caption calls that column, where its name will not do."""
    unit: str = ""
    chart: Literal["curves", "bars"] | None = None
    metrics: tuple[str, ...] = ()
    """By default, all that no panel of the task names."""
    source: str = ""
    """The paper's table or figure that it corresponds to."""
    published: str | None = None
    """The key of the published figures that stand beside it."""


def by_domain(source: str = "", published: str | None = None) -> ScorePanel:
    return ScorePanel(
        title="By domain",
        about="The domain mean counts each domain alike, "
        "while the leaderboard counts each item alike.",
        by="domain",
        source=source,
        published=published,
    )
