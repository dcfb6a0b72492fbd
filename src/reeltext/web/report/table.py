"""A table as the report shows it and exports it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from reeltext.errors import printable
from reeltext.evaluation.results.citations import citation_text
from reeltext.study.terms import Term
from reeltext.web.report.charts import Bars, Plot, Track

GROUP_TITLES = {
    "protocol": "Evenly sampled frames",
    "guided": "Text-guided frames, ranked apart",
    "agent": "Models that look for themselves, ranked apart",
    "human": "People, not ranked",
    "reference": "Baselines and controls, not ranked",
}
_MARKS = {"score better": "▴", "score worse": "▾"}


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


@dataclass(frozen=True)
class Cell:
    """A figure in a table."""

    text: str = "–"
    detail: str = ""
    """Smaller words under the text, such as an interval."""
    link: str | None = None
    value: object = None
    """The figure behind the text, unrounded, for CSV."""
    more: Mapping[str, object] = field(default_factory=dict)
    """Further columns for CSV, by the suffix of their names."""
    style: str = ""
    note: str = ""
    """Words under the detail, which say what the figure means."""
    shade: float = 0.0
    """How strongly to tint it, from 0 to 1."""

    @property
    def marked_text(self) -> str:
        """Where no words say how it stands to chance, a mark does."""
        return f"{self.text} {_MARKS.get(self.style, '') * (not self.note)}".strip()


@dataclass(frozen=True)
class Slice:
    """One part of a stacked bar."""

    name: str
    share: float
    link: str
    tip: str


@dataclass(frozen=True)
class Row:
    """A model's cells, and what is drawn beside them."""

    label: str
    cells: Sequence[Cell]
    group: str = ""
    rank: int | None = None
    remarks: str = ""
    track: Track | None = None
    stack: Sequence[Slice] = ()

    @property
    def ranked_label(self) -> str:
        return f"{self.rank}. {self.label}" if self.rank else self.label


@dataclass(frozen=True)
class Table:
    """Rows of cells, with what a reader needs to understand them."""

    slug: str
    """Unique in the report, and the name of its files."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    caption: str = ""
    published: bool = False
    about: str = ""
    """The task, for a caption that stands alone."""
    heading: str = ""
    """Shown above it, where its panel holds other tables too."""
    ranked_by: str | None = None
    legend: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The name and the meaning of each kind of slice."""
    benchmark: str | None = None
    departures: Sequence[str] = ()
    """How the study differs from its benchmark. The table's files name both."""
    terms: Sequence[Term] = ()
    """Its metrics and its columns, explained."""
    csv_columns: Sequence[str] = ()
    """The columns' names for programs, where readers are shown others."""

    @property
    def full_caption(self) -> str:
        """All that a reader needs who sees this table alone, but for its `notes`."""
        legend = (f"{name.capitalize()}: {meaning}." for name, meaning in self.legend.values())
        task = self.about and f"The task: {self.about[0].lower()}{self.about[1:]}"
        citation = citation_text(self.benchmark, self.departures)
        return " ".join(filter(None, [task, self.caption, self.key, *legend, citation]))

    @property
    def notes(self) -> str:
        """The text under the table: its terms, and the remarks on its rows."""
        remarks = ((row.label, row.remarks) for row in self.rows if row.remarks)
        return " ".join(f"{label}: {words}." for label, words in (*self.terms, *remarks))

    def headed_rows(self) -> Iterator[tuple[str | None, Row]]:
        """Each row, with the heading of the group that it opens, if it opens one."""
        group = None
        for row in self.rows:
            yield GROUP_TITLES.get(row.group) if self.grouped and row.group != group else None, row
            group = row.group

    @property
    def key(self) -> str:
        """What the marks in its cells mean."""
        cells = (cell for row in self.rows for cell in row.cells)
        if not any(cell.style.startswith("score ") and not cell.note for cell in cells):
            return ""
        return "▴ is better than chance and ▾ worse. Any other interval takes in chance."

    @property
    def grouped(self) -> bool:
        """Whether any row needs setting apart from those on evenly sampled frames."""
        return any(row.group in {"guided", "agent", "human", "reference"} for row in self.rows)


@dataclass(frozen=True)
class Tab:
    """What a panel shows for one metric."""

    label: str
    tables: Sequence[Table]
    plots: Sequence[Plot] = ()
    bars: Sequence[Bars] = ()


@dataclass(frozen=True)
class Panel:
    """A titled box of the report."""

    title: str
    about: str
    tabs: Sequence[Tab]
    after: str = ""
    """The paper's table or figure that it answers to."""
    opens_on: str = ""
    """The label of the tab that is shown first, if that is not the first."""


@dataclass(frozen=True)
class Chapter:
    """The section on one board."""

    slug: str
    title: str
    about: str
    panels: Sequence[Panel]
