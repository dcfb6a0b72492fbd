"""One reviewer's way of making decisions, which the page and the spreadsheet share."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from filelock import FileLock

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.review.claims import Claims
from reeltext.review.decisions import Action, Decision, record
from reeltext.review.double import blinded, double_share, draw_double
from reeltext.review.evidence import evidence_after
from reeltext.review.forms import TAGS, Form, changes
from reeltext.review.items import ReviewItem, ReviewItems
from reeltext.review.places import Places
from reeltext.review.twins import following
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video


class Outdated(ReeltextError):
    """The item is no longer what the reviewer saw."""


class ReviewSession:
    """One reviewer's session: drafts decisions and appends them to the log, while it is `open`."""

    def __init__(self, study: StudyFolder, reviewer: str) -> None:
        if not reviewer.strip():
            raise ReeltextError("The reviewer has no name. Give one with --reviewer.")
        self.study = study
        self.reviewer = reviewer.strip()
        self.entries = ReviewItems(study)
        self.places = Places(study)
        self.claims = Claims(study, self.reviewer)
        self.double: set[str] = set()
        """The handles of the items that go to two reviewers."""
        self.epoch: tuple[int, float] | None = None
        """Changes with a rebuild or a new double share, either of which may change any item."""
        self._threads = threading.Lock()
        self._processes = FileLock(study.reviews / ".lock")

    @contextmanager
    def open(self) -> Iterator[None]:
        """Catch up with the study, and keep other reviewers from deciding meanwhile."""
        with self._threads, self._processes:
            self.entries.refresh()
            share = double_share(self.study)
            if self.epoch != (self.entries.builds, share):
                self.epoch, self.places = (self.entries.builds, share), Places(self.study)
                listed = self.entries.by_handle.values()
                self.double = draw_double(listed, share, self.study.settings.seed)
            yield

    def save(self, decisions: list[Decision]) -> None:
        record(self.study, decisions)
        self.entries.refresh()

    def find(self, handle: str, version: str | None = None) -> ReviewItem:
        """An item as this reviewer may see it. It must still be at `version`, if that is given."""
        if (entry := self.entries.by_handle.get(handle)) is None:
            raise Outdated("This item is no longer in the study.")
        if handle in self.double:
            entry = blinded(entry, self.reviewer)
        if version not in (None, entry.version):
            raise Outdated(f"{_who_changed(entry)} this item since you saw it.")
        return entry

    def adopt(self, entry: ReviewItem, verdict_id: str) -> Decision:
        """Resolve a conflict in favour of one of its verdicts."""
        verdict = next((one for one in entry.conflict if one.id == verdict_id), None)
        if verdict is None:
            raise Outdated("That verdict is no longer in a conflict.")
        after = verdict.after and verdict.after | {"reviewer": self.reviewer}
        return self._decision(entry, verdict.action, before=asdict(entry.item), after=after)

    def reject(self, entry: ReviewItem) -> Decision:
        return self._decision(entry, "reject", before=asdict(entry.item))

    def keep(self, entry: ReviewItem, written: Mapping[str, object]) -> Decision:
        """Accept an item, or edit it where `written` differs from it."""
        before = asdict(entry.item)
        changed = changes(entry.form, written, before, entry.video)
        edits = bool(changed.keys() - {TAGS.name})
        after = (
            self._changed(entry.form, before, changed, entry.video) if edits else before | changed
        )
        if edits and after["review"] != "added":
            after["review"] = "edited"
        elif after["review"] == "unreviewed":
            after["review"] = "accepted"
        after |= {"reviewer": self.reviewer, "doubt": None}
        return self._decision(entry, "edit" if edits else "accept", before=before, after=after)

    def add(self, form: Form, video: Video, written: Mapping[str, object]) -> Decision:
        """The decision that adds an item. The same item added twice has the same id."""
        fields = changes(form, written, {}, video)
        said = {name: value for name, value in fields.items() if name != TAGS.name}
        row = self._changed(form, {}, fields, video) | {
            "id": f"added-{content_key(video.key, said)[:12]}",
            "video_id": video.video_id,
            "generator": "reviewer",
            "review": "added",
            "reviewer": self.reviewer,
        }
        entry = ReviewItem(form, video, form.adapter.validate_python(row))
        return self._decision(entry, "add", after=asdict(entry.item))

    def exists(self, decision: Decision) -> bool:
        return decision.handle in self.entries.by_handle

    def undo(self) -> Decision:
        """Take back this reviewer's latest decision. Another's later one on that item holds."""
        latest = self.latest()
        return replace(self._decision(self.find(latest.handle), "undo"), undoes=latest.id)

    def latest(self) -> Decision:
        """This reviewer's last decision that has not been undone."""
        standing = (one for entry in self.entries.by_handle.values() for one in entry.history)
        own = [decision for decision in standing if decision.reviewer == self.reviewer]
        if not own:
            raise ReeltextError("You have nothing to undo.")
        return max(own, key=lambda decision: decision.at)

    def _changed(
        self, form: Form, row: dict[str, Any], changed: dict[str, Any], video: Video
    ) -> dict[str, Any]:
        """The row with an edit, and with all that must follow from it."""
        new = row | changed
        if issubclass(form.row, Question):
            new |= evidence_after(row, changed, self.places.in_video(video.video_id))
        if problem := form.problem(new):
            raise ReeltextError(problem)
        return new | following(row, changed)

    def _decision(
        self,
        entry: ReviewItem,
        action: Action,
        before: dict[str, Any] | None = None,
        after: dict[str, Any] | None = None,
    ) -> Decision:
        # A decision must sort after those that it saw, even if another machine's clock is ahead.
        at = max([time.time(), *(earlier.at + 0.001 for earlier in entry.history)])
        return Decision(
            at=at,
            reviewer=self.reviewer,
            table=entry.form.name,
            video_key=entry.video.key,
            item_id=entry.item.id,
            action=action,
            before=before,
            after=after,
            saw=tuple(earlier.id for earlier in entry.history),
        )


def _who_changed(entry: ReviewItem) -> str:
    if entry.conflict:
        return f"{entry.reviewer} have disagreed on"
    return f"{entry.reviewer} has {entry.state}" if entry.reviewer else "A rebuild has changed"
