"""The order of review, and the random sample behind the correction rate."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from reeltext.files import content_key
from reeltext.review.forms import FORMS
from reeltext.review.items import ReviewItem, ReviewItems
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS, Table

SAMPLE_SIZE = 100
_NOT_GENERATED = {"import", "exact", "reviewer"}


@dataclass(frozen=True)
class Corrections:
    """How much of a random sample has been reviewed, and how much of it was wrong."""

    sampled: int
    reviewed: int
    corrected: int
    """Edited or rejected."""

    @property
    def rate(self) -> float | None:
        """The share of the sample that was corrected.

        None until the whole sample is reviewed: doubtful items go first, so a part misleads.
        """
        return self.corrected / self.sampled if 0 < self.sampled == self.reviewed else None


def draw_sample(entries: Iterable[ReviewItem], seed: int) -> set[str]:
    """The handles of a simple random sample of each table's generated items.

    No decision changes it: rejected items stay in, and added ones stay out.
    """
    generated = [entry for entry in entries if entry.item.generator not in _NOT_GENERATED]
    generated.sort(key=lambda entry: content_key(seed, entry.handle))
    return {
        entry.handle
        for form in FORMS.values()
        for entry in [entry for entry in generated if entry.form is form][:SAMPLE_SIZE]
    }


def corrections(study: StudyFolder, table: Table[Any] = QUESTIONS) -> Corrections:
    """How much of a table's random sample has been reviewed, and how much needed correcting."""
    entries = ReviewItems(study)
    entries.refresh()
    own = (entry for entry in entries.by_handle.values() if entry.form is table)
    states = [entries.by_handle[handle].state for handle in draw_sample(own, study.settings.seed)]
    return Corrections(
        sampled=len(states),
        reviewed=len(states) - states.count("unreviewed") - states.count("conflict"),
        corrected=states.count("edited") + states.count("rejected"),
    )


def doubt_of(entry: ReviewItem) -> str | None:
    return entry.original.doubt if entry.original else None


def place_in_queue(
    entry: ReviewItem, sample: set[str], reviewer: str
) -> tuple[int, str, float, str]:
    """Doubtful items, then the sample, then the rest.

    Each reviewer meets the videos in an order of their own, so that two seldom share an item.
    """
    tier = 0 if doubt_of(entry) else 1 if entry.handle in sample else 2
    item = entry.original or entry.item
    moment = getattr(item, "time", None) or getattr(item, "start", None) or 0.0
    return tier, content_key(reviewer, entry.video.key)[:8], moment, entry.handle
