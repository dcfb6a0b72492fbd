"""What importers share: rows read from a file, before there is any study or video."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from reeltext.errors import ReeltextError
from reeltext.metrics.unicode import normalised
from reeltext.study import tables
from reeltext.study.records import Item, Split
from reeltext.study.sheets import SheetRow, column_name, read_json_text
from reeltext.study.user_tables.cells import (
    BadCell,
    load_json,
    parse_answers,
    without_control_codes,
)
from reeltext.study.user_tables.tally import Tally

VIDEO_COLUMN = ("video", "video_id", "source", "image", "image_path", "file", "file_name")


@dataclass(frozen=True)
class Problem:
    """Why a row was not taken."""

    place: str
    """Such as `questions.csv, line 7`."""
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}."


class LeftOut(Exception):
    """Raised for a sound row of a kind that reeltext cannot score. It is counted, by its kind."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(f"The rows of the kind {kind[:60]!r} are left out: {reason}.")
        self.tally = f"{column_name(kind[:60])}_left_out"


@dataclass(frozen=True, kw_only=True)
class ImportSummary:
    """What an import did. The counts are of the rows stored or, in a dry run, read."""

    questions: int
    dynamics: int = 0
    frames: int
    moments: int = 0
    videos: int
    domains: tuple[str, ...]
    """Those whose questions or references must be built again; none after a dry run."""
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    tallies: Mapping[str, int] = field(default_factory=dict)
    others: Mapping[str, int] = field(default_factory=dict)
    """The items of the tasks that have their own, by table."""

    @classmethod
    def of(cls, counts: Mapping[str, int], **rest: Any) -> Self:
        """A summary from the counts of items by table."""
        left = {table: count for table, count in counts.items() if count}
        return cls(
            questions=left.pop(tables.QUESTIONS.name, 0),
            dynamics=left.pop(tables.DYNAMICS_REFERENCES.name, 0),
            frames=left.pop(tables.FRAME_REFERENCES.name, 0),
            moments=left.pop(tables.MOMENTS.name, 0),
            others=left,
            **rest,
        )

    @property
    def counts(self) -> dict[str, int]:
        """The counts as the command prints them. A set of training moments has no other items."""
        counts = {name: value for name, value in vars(self).items() if isinstance(value, int)}
        moments, videos = counts.pop("moments"), counts.pop("videos")
        items = {"moments": moments} if moments else counts
        return {**items, **self.others, "videos": videos, **self.tallies}


@dataclass(frozen=True, kw_only=True)
class Imported:
    """An item whose `video_id` is the file's own name for its video, and whose `id` is the
    file's own too: unique only within that video."""

    item: Item
    other_video_names: tuple[str, ...] = ()
    domain: str | None = None
    split: Split | None = None
    only_for_a_still: bool = False
    """Whether it lacks the time that it would need on a video."""


@dataclass(kw_only=True)
class Reading:
    """All that an importer found in a file."""

    dataset: str | None = None
    """The public set's name; None for the user's own table."""
    rows: dict[str, Imported] = field(default_factory=dict)
    """By their place in the file."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    """What else the format counts, such as the rows that it mended or left out by rule."""
    address_of: Callable[[str], str] | None = None
    """Asks the set's own service for a video's URL."""

    def take(
        self, rows: Iterable[tuple[str, SheetRow]], convert: Callable[[SheetRow], Imported]
    ) -> None:
        """Convert (place, row) pairs. A bad or repeated row becomes a problem; the rest go on."""
        seen = {(row.item.video_id, row.item.id): place for place, row in self.rows.items()}
        for place, row in rows:
            try:
                imported = convert(row)
                first = seen.setdefault((imported.item.video_id, imported.item.id), place)
                if first != place:
                    raise BadCell(f"it repeats {first}. Remove one, or give each its own id")
            except LeftOut as kind:
                self.notes += [str(kind)] * (kind.tally not in self.tallies)
                self.tallies[kind.tally] = self.tallies.get(kind.tally, 0) + 1
            except BadCell as error:
                self.problems.append(Problem(place, str(error)))
            else:
                self.rows[place] = imported

    def note_unused(self, rows: Sequence[SheetRow], used: Iterable[str]) -> None:
        """Note the columns that were not used, so that a misspelt one is not lost in silence."""
        if unused := sorted({name for row in rows for name in row.cells}.difference(used)):
            self.notes.append(f"These columns were not used: {', '.join(unused)}.")


def tidy(text: str) -> str:
    return normalised("NFC", without_control_codes(text).strip()).replace("\N{NO-BREAK SPACE}", " ")


def required(row: SheetRow, column: str) -> str:
    if not (text := tidy(row.text(column))):
        raise BadCell(f"{column}: it is empty. Fill it in")
    return text


def answers_in(row: SheetRow, column: str) -> tuple[str, ...]:
    if not (answers := row.parse(column, parse_answers)):
        raise BadCell(f"{column}: there is no answer. Fill it in")
    return tuple(map(tidy, answers))


def by_line(path: Path, rows: Iterable[SheetRow]) -> Iterator[tuple[str, SheetRow]]:
    unit = "row" if path.suffix.lower() in {".parquet", ".pq", ".json", ".xlsx"} else "line"
    return ((f"{path.name}, {unit} {row.line}", row) for row in rows)


def json_rows(path: Path) -> list[SheetRow]:
    """The records of a list, of an object's `data`, or of a list of such objects.

    A record inherits its object's other fields, such as the split.
    """
    try:
        whole = load_json(read_json_text(path))
    except ValueError as error:
        raise ReeltextError(f"{path} is not JSON: {error}. Download it again.") from error
    records: list[Any] = []
    tally = Tally(path)
    for part in whole if isinstance(whole, list) else [whole]:
        if isinstance(part, dict) and isinstance(part.get("data"), list):
            shared = _named({name: value for name, value in part.items() if name != "data"})
            tally.add(rows=len(part["data"]), values=len(shared) * len(part["data"]))
            records += [shared | _named(one) for one in part["data"]]
        else:
            tally.add(rows=1)
            records.append(_named(part))
    return [SheetRow(number, record) for number, record in enumerate(records, 1)]


def _named(record: object) -> dict[str, Any]:
    fields = record.items() if isinstance(record, dict) else ()
    return {column_name(name): value for name, value in fields}
