"""Each item as reviewers see it: the built tables, and the decisions made since."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from reeltext.files import content_key
from reeltext.review.decisions import (
    Decision,
    LogReader,
    handle_of,
    is_conflict,
    outcome_of,
    restore,
    standing,
    verdicts_in,
)
from reeltext.review.forms import FORMS, Form
from reeltext.study.folder import StudyFolder
from reeltext.study.records import ReviewState, Video
from reeltext.study.tables import TEXT_SPANS, VIDEOS


@dataclass(frozen=True)
class ReviewItem:
    """An item with the decisions on it."""

    form: Form
    video: Video
    original: Any
    """The item before anyone decided on it. None for one that a reviewer added."""
    history: tuple[Decision, ...] = ()
    """The decisions that nobody has undone, oldest first."""

    @cached_property
    def conflict(self) -> list[Decision]:
        """The independent verdicts on the item if they disagree, and otherwise none."""
        verdicts = verdicts_in(self.history)
        return verdicts if is_conflict(verdicts) else []

    @cached_property
    def item(self) -> Any:
        """The item as it is now, or as it was before its rejection or its conflict."""
        if not self.history:
            return self.original
        if self.conflict:
            snapshot = self.conflict[0].before or self.conflict[0].after
        else:
            snapshot = outcome_of(self.history) or self.history[-1].before
        return restore(self.form, snapshot or {}, self.video)

    @property
    def state(self) -> ReviewState | Literal["rejected", "conflict"]:
        if self.conflict:
            return "conflict"
        return "rejected" if self.history and not self.history[-1].after else self.item.review

    @property
    def reviewer(self) -> str | None:
        if self.conflict:
            return " and ".join(verdict.reviewer for verdict in self.conflict)
        return self.history[-1].reviewer if self.history else self.item.reviewer

    @cached_property
    def handle(self) -> str:
        """The name by which pages, sheets and logs refer to the item."""
        return handle_of(self.form.name, self.video.key, self.item.id)

    @cached_property
    def version(self) -> str:
        """A short hash that changes when a decision or a rebuild changes what a reviewer sees."""
        shown = {field.name: getattr(self.item, field.name) for field in self.form.fields}
        if shown.get("second_time") is None:  # Sheets from before that field keep their keys.
            shown.pop("second_time", None)
        disputed = [verdict.id for verdict in self.conflict]
        return content_key([*shown.values(), *self.item.tags, *disputed], self.state)[:8]


class ReviewItems:
    """All of a study's items, kept in step with the disk. Not safe to share between threads."""

    def __init__(self, study: StudyFolder) -> None:
        self._study = study
        self.logs = LogReader(study)
        self._log: dict[str, list[Decision]] = defaultdict(list)
        self._stamps: object = None
        self._built: dict[str, ReviewItem] = {}
        self._built_at: dict[tuple[str, str], float] = {}
        self.videos: dict[str, Video] = {}
        """By content key."""
        self.domains: dict[str, str] = {}
        self.by_handle: dict[str, ReviewItem] = {}
        self.builds = 0
        self.changed: list[str] = []
        """The handles that decisions have touched since the tables were last read."""

    def refresh(self) -> None:
        """Take in new decisions, and read the tables again if a build has changed them."""
        touched = []
        for decision in self.logs.read_new():
            touched.append(decision.handle)
            self._log[decision.handle].append(decision)
        watched = [VIDEOS.name, TEXT_SPANS.name, *FORMS]
        files = (f for name in watched for f in (self._study.tables / name).glob("*/*.parquet"))
        stamps = {file: file.stat().st_mtime_ns for file in files}
        if stamps != self._stamps:
            self._read_tables()
            self._stamps, self.changed, touched = stamps, [], list(self._log)
            self.builds += 1
        for handle in dict.fromkeys(touched):
            if entry := self._decided(handle):
                self.by_handle[handle] = entry
            else:
                self.by_handle.pop(handle, None)
            self.changed.append(handle)

    def _read_tables(self) -> None:
        self.videos, self.domains, self._built = {}, {}, {}
        for domain in self._study.frame(VIDEOS)["domain"].unique(maintain_order=True):
            videos = self._study.usable_videos(domain=domain)
            self.videos |= {video.key: video for video in videos.values()}
            self.domains |= {video.key: domain for video in videos.values()}
            for name, form in FORMS.items():
                file = self._study.table_file(form, domain=domain)
                self._built_at[name, domain] = file.stat().st_mtime if file.exists() else 0.0
                for item in self._study.read(form, domain=domain):
                    if video := videos.get(item.video_id):
                        entry = ReviewItem(form, video, item)
                        self._built[entry.handle] = entry
        self.by_handle = dict(self._built)

    def _decided(self, handle: str) -> ReviewItem | None:
        """An item as its logged decisions leave it.

        None if it, or its video, is no longer there.
        """
        log = sorted(self._log[handle], key=lambda decision: decision.at)
        form, video = FORMS.get(log[0].table), self.videos.get(log[0].video_key)
        if form is None or video is None:
            return None
        history = standing(log).get(log[0].subject, [])
        # The table is the truth about an undecided item only if it was built after the undo.
        if not history and self._built_at[log[0].table, self.domains[video.key]] > log[-1].at:
            return self._built.get(handle)
        undone = (decision for decision in log if decision.id == log[-1].undoes)
        first = history[0] if history else next(undone, log[0])
        # That one may have been made on top of another's decision, which is now undone.
        earlier = reversed(log[: log.index(first) + 1])
        first = next((one for one in earlier if not (one.before or {}).get("reviewer")), log[0])
        original = restore(form, first.before, video) if first.before else None
        return ReviewItem(form, video, original, tuple(history)) if original or history else None
