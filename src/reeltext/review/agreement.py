"""How often two reviewers, each blind to the other, give an item the same verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reeltext.metrics.intervals import MIN_CLUSTERS, clustered_interval
from reeltext.review.decisions import Decision
from reeltext.review.forms import FORMS
from reeltext.review.items import ReviewItem, ReviewItems
from reeltext.study.folder import StudyFolder


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """The agreement on one table's items. A verdict is to accept, to edit or to reject."""

    table: str
    items: int
    """How many have two independent verdicts."""
    agreed: int
    share: float | None = None
    ci_low: float | None = None
    """The share's 95% interval, clustered by video. None with too few videos."""
    ci_high: float | None = None
    kappa: float | None = None
    """Fleiss' kappa, since the pair of reviewers may vary. None if all verdicts are the same."""
    conflicts: int
    """How many items wait for someone to resolve their conflict."""

    @property
    def sentence(self) -> str:
        waiting = f"Conflicts still to resolve: {self.conflicts}." * bool(self.conflicts)
        if self.share is None:
            return waiting
        details = [
            f"95% interval {self.ci_low:.0%} to {self.ci_high:.0%}"
            if self.ci_low is not None
            else f"an interval needs {MIN_CLUSTERS} videos",
            *[f"kappa {self.kappa or 0:.2f}"] * (self.kappa is not None),
        ]
        agreed = f"Two reviewers gave the same verdict on {self.agreed} of {self.items}"
        return f"{agreed} ({self.share:.0%}; {'; '.join(details)}). {waiting}".strip()


def agreements(study: StudyFolder) -> list[Agreement]:
    """One for each table that has an item with two independent verdicts, or a conflict."""
    if not any(study.reviews.glob("*.jsonl")):
        return []
    entries = ReviewItems(study)
    entries.refresh()
    found = (
        _agreement(name, [entry for entry in entries.by_handle.values() if entry.form is form])
        for name, form in FORMS.items()
    )
    return [agreement for agreement in found if agreement.items or agreement.conflicts]


def _agreement(table: str, entries: Sequence[ReviewItem]) -> Agreement:
    pairs = [(entry, verdicts) for entry in entries if len(verdicts := _blind(entry.history)) == 2]
    same = [float(one == other) for _entry, (one, other) in pairs]
    share = sum(same) / len(same) if same else None
    videos = [entry.video.source_hash or entry.video.key for entry, _verdicts in pairs]
    low, high = (same and clustered_interval(same, videos, top=1.0)) or (None, None)
    counts = Counter(verdict for _entry, verdicts in pairs for verdict in verdicts)
    chance = sum((count / counts.total()) ** 2 for count in counts.values())
    return Agreement(
        table=table,
        items=len(pairs),
        agreed=int(sum(same)),
        share=share,
        ci_low=low,
        ci_high=high,
        kappa=(share - chance) / (1 - chance) if share is not None and chance < 1 else None,
        conflicts=sum(entry.state == "conflict" for entry in entries),
    )


def _blind(history: Sequence[Decision]) -> list[str]:
    """The verdicts of the first two reviewers who decided without seeing anyone else's."""
    verdicts: dict[str, str] = {}
    for decision in history:
        others = (other for other in history if other.reviewer != decision.reviewer)
        if not any(map(decision.replaces, others)):
            # Accepting one's own edit leaves the item edited.
            verdicts[decision.reviewer] = decision.after["review"] if decision.after else "rejected"
    return [verdict for verdict in verdicts.values() if verdict != "added"][:2]
