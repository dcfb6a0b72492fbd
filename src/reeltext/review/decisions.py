"""People's decisions on items: an append-only log for each reviewer, laid over every rebuild."""

import dataclasses
import json
import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import append_line, content_key
from reeltext.progress import say
from reeltext.review.copies import closest_copy
from reeltext.review.forms import FORMS
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Video
from reeltext.study.tables import Table

Reviewable = TypeVar("Reviewable", bound=Item)
Action = Literal["accept", "edit", "reject", "add", "undo"]
Subject = tuple[str, str]
"""What a decision is about: a video's content key and an item's id."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One reviewer's verdict on one item, as the log stores it."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: float = field(default_factory=time.time)
    reviewer: str
    table: str
    video_key: str
    item_id: str
    action: Action
    before: dict[str, Any] | None = None
    """The item as the reviewer found it. Null for one that they add."""
    after: dict[str, Any] | None = None
    """The item as they left it. Null for one that they reject."""
    saw: tuple[str, ...] | None = None
    """The ids of the decisions on the item that the reviewer could see. Null in older logs."""
    undoes: str | None = None

    @property
    def subject(self) -> Subject:
        return self.video_key, self.item_id

    @property
    def handle(self) -> str:
        return handle_of(self.table, self.video_key, self.item_id)

    @property
    def wording(self) -> str | None:
        """A hash of what it leaves in the form's fields. Equal for decisions that agree."""
        fields = FORMS[self.table].fields
        return content_key([self.after.get(f.name) for f in fields]) if self.after else None

    def replaces(self, other: "Decision") -> bool:
        """Whether this was decided in the knowledge of `other`, a decision on the same item."""
        if self.saw is not None and other.reviewer != self.reviewer:
            return other.id in self.saw
        # In an older log, an item that was found with no reviewer's name on it was found undecided,
        # unless it had been rejected, which left no name.
        found_decided = bool((self.before or {}).get("reviewer")) or other.after is None
        return other.at < self.at and (other.reviewer == self.reviewer or found_decided)


def handle_of(table: str, video_key: str, item_id: str) -> str:
    """A name for an item that neither a URL nor a spreadsheet alters."""
    return "k" + content_key(table, video_key, item_id)[:16]


def log_of(study: StudyFolder, reviewer: str) -> Path:
    """A reviewer's own file. The hash keeps apart names that a file system would not."""
    readable = re.sub(r"[^a-z0-9]+", "-", reviewer.lower()).strip("-")[:40] or "reviewer"
    return study.reviews / f"{readable}-{content_key(reviewer)[:6]}.jsonl"


def record(study: StudyFolder, decisions: Sequence[Decision]) -> None:
    """Append one reviewer's decisions as one line."""
    if decisions:
        line = [dataclasses.asdict(decision) for decision in decisions]
        append_line(log_of(study, decisions[0].reviewer), json.dumps(line).encode())


class LogReader:
    """A reader that follows everyone's logs as they grow. A log that was copied counts once."""

    def __init__(self, study: StudyFolder) -> None:
        self._folder = study.reviews
        self._lines = TypeAdapter(list[Decision])
        self._offsets: dict[Path, int] = {}
        self._seen: set[str] = set()
        self.damage: dict[Path, str] = {}
        """For each log that has lost something, a message that names it."""

    def read_new(self) -> list[Decision]:
        """The decisions that no earlier call gave, oldest first."""
        logs = sorted(self._folder.glob("[!.]*.jsonl"))
        found = {d.id: d for log in logs for d in self._tail(log) if d.id not in self._seen}
        self._seen.update(found)
        return sorted(found.values(), key=lambda decision: decision.at)

    def _tail(self, log: Path) -> Iterator[Decision]:
        with log.open("rb") as file:
            file.seek(self._offsets.get(log, 0))
            for line in filter(bytes.strip, file):
                try:
                    parsed, whole = json.loads(line), True
                except ValueError:
                    parsed, whole = _whole_decisions(line), False
                    # A cut that other lines follow was reported before they were appended.
                    if not line.endswith(b"\n") or line.rstrip().endswith(b"}]"):
                        self._report(log, len(parsed))
                try:
                    yield from self._lines.validate_python(parsed)
                except ValidationError as error:
                    raise ReeltextError(
                        f"{log} is not a log of decisions ({describe_invalid(error)}). "
                        "Move it out of that folder."
                    ) from error
                if whole:  # The rest of a cut line may yet be written.
                    self._offsets[log] = file.tell()

    def _report(self, log: Path, kept: int) -> None:
        self.damage[log] = (
            f"{log} has a line that is cut short or damaged. Whole decisions are kept ({kept} from "
            "that line), but others may be lost. Restore the file, import the sheet again, or "
            "review those items again."
        )
        _say_once(self.damage[log])


_say_once = cache(say)


def _whole_decisions(line: bytes) -> list[Any]:
    """The objects that are whole in a damaged line."""
    text, decoder, found = line.decode(errors="replace"), json.JSONDecoder(), []
    for start in re.finditer(r'(?:^\[|, )(?=\{"id": )', text):
        with suppress(ValueError):
            found.append(decoder.raw_decode(text, start.end())[0])
    return found


def standing(decisions: Iterable[Decision]) -> dict[Subject, list[Decision]]:
    """Each item's decisions that nobody has undone, oldest first."""
    listed = list(decisions)
    undone = {decision.undoes for decision in listed}
    history: dict[Subject, list[Decision]] = defaultdict(list)
    for decision in listed:
        if decision.action != "undo" and decision.id not in undone:
            history[decision.subject].append(decision)
    return dict(history)


def verdicts_in(history: Sequence[Decision]) -> list[Decision]:
    """The decisions that no other replaces: several, if reviewers decided independently."""
    return [one for one in history if not any(other.replaces(one) for other in history)]


def is_conflict(verdicts: Sequence[Decision]) -> bool:
    return len(verdicts) > 1 and len({verdict.wording for verdict in verdicts}) > 1


def outcome_of(history: Sequence[Decision]) -> dict[str, Any] | None:
    """The item as its decisions leave it. None if it is rejected, or waits on a conflict.

    In older logs the latest decision held even in a conflict, and it still does.
    """
    verdicts = verdicts_in(history)
    last = verdicts[-1]
    if last.after is None or (last.saw is not None and is_conflict(verdicts)):
        return None
    if last.saw is None or len(verdicts) == 1:
        return last.after
    tags = (tag for verdict in verdicts for tag in (verdict.after or {}).get("tags", ()))
    return last.after | {"tags": list(dict.fromkeys(tags))}


def restore(table: Table[Reviewable], snapshot: Mapping[str, Any], video: Video) -> Reviewable:
    """A snapshot as a row, under the name that its video has now."""
    return table.adapter.validate_python({**snapshot, "video_id": video.video_id})


def apply_decisions(
    study: StudyFolder,
    table: Table[Reviewable],
    items: Iterable[Reviewable],
    videos: Mapping[str, Video],
) -> list[Reviewable]:
    """The built and imported `items` as the reviewers left them, in the same order.

    A reviewed item stays when a rebuild drops or changes it, and takes the place of a rebuilt
    near-copy. Decisions follow a video's content, so those on a replaced file do not apply.
    """
    by_key = {video.key: video for video in videos.values()}
    decided = {
        subject: history
        for subject, history in standing(
            decision for decision in LogReader(study).read_new() if decision.table == table.name
        ).items()
        if subject[0] in by_key
    }
    rows: list[Reviewable | None] = []
    places: dict[Subject, int] = {}
    undecided: dict[str, dict[int, Reviewable]] = defaultdict(dict)
    for place, item in enumerate(items):
        rows.append(item)
        if video := videos.get(item.video_id):
            places[video.key, item.id] = place
            if (video.key, item.id) not in decided:
                undecided[video.key][place] = item

    for subject, history in decided.items():
        video, first, last = by_key[subject[0]], history[0], history[-1]
        outcome = outcome_of(history)
        kept = restore(table, outcome, video) if outcome else None
        taken = places.get(subject)
        if taken is None:
            versions = [restore(table, s, video) for s in (first.before, last.after) if s]
            # A better question with the same answer is no copy of a rejected or an added one.
            same_words = kept is None or first.action == "add"
            taken = closest_copy(versions, undecided[video.key], same_words=same_words)
        if taken is None:
            rows.append(kept)
        else:
            undecided[video.key].pop(taken, None)
            rows[taken] = kept
    if conflicts := sum(is_conflict(verdicts_in(history)) for history in decided.values()):
        say(f"Reviewers disagree on {conflicts} of the {table.name}. Run `reeltext review`.")
    return [row for row in rows if row is not None]


def write_reviewed(
    study: StudyFolder, domain: str, table: Table[Reviewable], built: Iterable[Reviewable]
) -> pl.DataFrame:
    """Write built and imported items as reviewers left them. An import wins on an equal id."""
    videos = study.usable_videos(domain=domain)
    items = {item.id: item for item in (*built, *study.imported(table)) if item.video_id in videos}
    return study.write(table, apply_decisions(study, table, items.values(), videos), domain=domain)
