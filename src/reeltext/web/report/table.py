"""A table as the report shows it and exports it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reeltext.web.report.charts import Bars, Plot, Track

GROUP_TITLES = {
    "protocol": "The paper's protocol",
    "guided": "Text-guided frames, ranked apart",
    "reference": "Reference rows, not ranked",
}


@dataclass(frozen=True)
class Cell:
    text: str = "–"
    detail: str = ""
    """Smaller words under the text, such as an interval."""
    link: str | None = None
    value: object = None
    """The figure behind the text, unrounded, for CSV."""
    more: Mapping[str, object] = field(default_factory=dict)
    """Further columns for CSV, by the suffix of their names."""
    style: str = ""
    shade: float = 0.0
    """How strongly to tint it, from 0 to 1."""


@dataclass(frozen=True)
class Slice:
    """One part of a stacked bar."""

    name: str
    share: float
    link: str
    tip: str


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[Cell]
    group: str = ""
    rank: int | None = None
    remarks: str = ""
    track: Track | None = None
    stack: Sequence[Slice] = ()


@dataclass(frozen=True)
class Table:
    slug: str
    """Unique in the report, and the name of its files."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    published: bool = False

    @property
    def grouped(self) -> bool:
        """Whether any row needs setting apart from those under the paper's protocol."""
        return any(row.group in {"guided", "reference"} for row in self.rows)


@dataclass(frozen=True)
class Tab:
    label: str
    tables: Sequence[Table]
    plots: Sequence[Plot] = ()
    panels: Sequence[Bars] = ()


@dataclass(frozen=True)
class Panel:
    title: str
    about: str
    tabs: Sequence[Tab]
    after: str = ""
    """The paper's table or figure that it answers to."""


@dataclass(frozen=True)
class Chapter:
    slug: str
    title: str
    about: str
    cards: Sequence[Panel]
