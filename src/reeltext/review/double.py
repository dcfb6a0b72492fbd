"""Double review: a seeded share of the items goes to two reviewers, each blind to the other."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.files import content_key, read_toml, write_text
from reeltext.review.forms import FORMS
from reeltext.review.items import ReviewItem
from reeltext.study.folder import StudyFolder


def double_share(study: StudyFolder) -> float:
    """The share of the items that two reviewers see. It is 0 until someone sets it."""
    file = _share_file(study)
    share = read_toml(file).get("share") if file.exists() else 0
    if not (isinstance(share, int | float) and 0 <= share <= 1):
        raise ReeltextError(f"{file} needs a share from 0 to 1. Set it again with --double.")
    return share


def set_double_share(study: StudyFolder, share: float) -> None:
    """Store the share beside the logs, so that it holds for every reviewer."""
    if not 0 <= share <= 1:
        raise ReeltextError(f"{share:g} is not a share. Give one from 0 to 1, such as 0.2.")
    write_text(_share_file(study), f"share = {share}\n")


def draw_double(entries: Iterable[ReviewItem], share: float, seed: int) -> set[str]:
    """The handles of that share of each table's items. A larger share keeps a smaller one's."""
    eligible = [e for e in entries if e.original and e.original.review == "unreviewed"]
    eligible.sort(key=lambda entry: content_key("double", seed, entry.handle))
    tables = ([entry.handle for entry in eligible if entry.form is form] for form in FORMS.values())
    return {
        handle
        for handles in tables
        for handle in handles[: math.ceil(round(share * len(handles), 6))]
    }


def blinded(entry: ReviewItem, reviewer: str) -> ReviewItem:
    """An item of the double share as a reviewer may see it: without one other person's verdict."""
    reviewers = {decision.reviewer for decision in entry.history}
    is_second = len(reviewers) == 1 and reviewer not in reviewers
    return replace(entry, history=()) if is_second else entry


def _share_file(study: StudyFolder) -> Path:
    return study.reviews / "double-review.toml"
