"""What the review page is told: the whole study at first, and after that what has changed."""

import uuid
from dataclasses import asdict
from typing import Any

from reeltext.review.decisions import Decision, restore
from reeltext.review.forms import FORMS, Form, fields_of
from reeltext.review.items import ReviewItem
from reeltext.review.sample import doubt_of, draw_sample, place_in_queue
from reeltext.review.session import ReviewSession
from reeltext.study.terms import TAG_TERMS


class Feed:
    """The changes to a session's items since a cursor, as JSON."""

    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._drawn_for: object = None
        self._epoch = ""
        self._sample: set[str] = set()

    def since(self, cursor: str) -> dict[str, Any]:
        """Everything, if the cursor predates a rebuild or a restart. The session must be open."""
        entries = self._session.entries
        if self._drawn_for != self._session.epoch:
            self._drawn_for, self._epoch = self._session.epoch, uuid.uuid4().hex
            self._sample = draw_sample(
                entries.by_handle.values(), self._session.study.settings.seed
            )
        epoch, _, seen = cursor.partition(".")
        whole = epoch != self._epoch or not seen.isdecimal()
        handles = list(entries.by_handle if whole else dict.fromkeys(entries.changed[int(seen) :]))
        return {
            "cursor": f"{self._epoch}.{len(entries.changed)}",
            "study": self._study() if whole else None,
            "items": [self._item(self._session.find(h)) for h in handles if h in entries.by_handle],
            "removed": [handle for handle in handles if handle not in entries.by_handle],
        }

    def _study(self) -> dict[str, Any]:
        entries = self._session.entries
        return {
            "name": self._session.study.root.name,
            "reviewer": self._session.reviewer,
            "warnings": list(entries.logs.damage.values()),
            "tagTerms": TAG_TERMS,
            "forms": {
                name: {
                    "title": form.title,
                    "truth": form.truth,
                    "fields": [asdict(field) for field in fields_of(form)],
                }
                for name, form in FORMS.items()
            },
            "videos": {
                key: {
                    "id": video.video_id,
                    "domain": entries.domains[key],
                    "duration": video.duration,
                    "width": video.width,
                    "height": video.height,
                }
                for key, video in entries.videos.items()
            },
        }

    def _item(self, entry: ReviewItem) -> dict[str, Any]:
        item = entry.item
        return {
            "handle": entry.handle,
            "version": entry.version,
            "table": entry.form.name,
            "video": entry.video.key,
            "state": entry.state,
            "reviewer": entry.reviewer,
            "doubt": doubt_of(entry),
            "sampled": entry.handle in self._sample,
            "double": entry.handle in self._session.double,
            "conflict": [_verdict(entry, decision) for decision in entry.conflict],
            "place": place_in_queue(entry, self._sample, self._session.reviewer),
            "generator": item.generator,
            **{name: getattr(item, name, None) for name in ("kind", "role", "box", "end")},
            "fields": _fields(entry.form, item),
        }


def _verdict(entry: ReviewItem, decision: Decision) -> dict[str, Any]:
    left = restore(entry.form, decision.after, entry.video) if decision.after else None
    return {
        "id": decision.id,
        "reviewer": decision.reviewer,
        "state": left.review if left else "rejected",
        "fields": left and _fields(entry.form, left),
    }


def _fields(form: Form, item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields_of(form)}
