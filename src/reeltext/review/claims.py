"""Which items each reviewer has open, so that two at once are given different ones."""

import time
from collections.abc import Sequence

from reeltext.files import read_cached, write_cached
from reeltext.review.decisions import log_of
from reeltext.study.folder import StudyFolder

HELD = 2
"""The item on show and the next, to which the page moves without waiting for the server."""
LAPSE_SECONDS = 30


class Claims:
    """One reviewer's hold on a few items, which lapses unless it is renewed."""

    def __init__(self, study: StudyFolder, reviewer: str) -> None:
        self._reviewer = reviewer
        self._file = study.reviews / ".claims" / log_of(study, reviewer).stem

    def renew(self, wanted: Sequence[str]) -> dict[str, str]:
        """Hold the first handles that are free. Returns who holds the others, by handle.

        The session must be open, so that no two reviewers take the same one.
        """
        now = time.time()
        files = (file for file in self._file.parent.glob("[!.]*") if file != self._file)
        taken = {
            handle: claim["reviewer"]
            for claim in map(read_cached, files)
            if claim and claim["until"] > now
            for handle in claim["handles"]
        }
        held = [handle for handle in wanted if handle not in taken][:HELD]
        own = {"reviewer": self._reviewer, "handles": held, "until": now + LAPSE_SECONDS}
        write_cached(self._file, own)
        return taken
