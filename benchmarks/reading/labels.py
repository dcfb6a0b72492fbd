"""How many labelled lines of real videos a timeline holds, at their times."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.questions.video_text import holds
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import BadCell
from reeltext.text.boxes import text_of
from reeltext.text.likeness import letters
from reeltext.text.span import Span

_SLACK = 0.3
"""Seconds by which a label's times may be off."""
_BRIEF = 1.5


@dataclass(frozen=True)
class Label:
    """A line that a video shows."""

    video: str
    text: str
    start: float
    end: float
    role: str = "any"
    language: str | None = None

    @property
    def script(self) -> str:
        """Unicode's name for that of its letters. Any other script outranks Latin."""
        names = {unicodedata.name(c, "").partition(" ")[0] for c in self.text if c.isalpha()}
        return min(names - {"LATIN"}, default="latin").lower()


def read_labels(path: Path) -> list[Label]:
    rows = read_rows(path, ["video", ("text", "answer"), "start", "end"], ["role", "language"])
    return [_label(row, path) for row in rows]


def _label(row: SheetRow, path: Path) -> Label:
    try:
        start, end = row.time("start"), row.time("end")
    except BadCell as error:
        raise ReeltextError(f"{path}, line {row.line}: {error}. Correct the file.") from error
    if start is None or end is None or not letters(row.text("text")):
        raise ReeltextError(f"{path}, line {row.line}: give a text, its start and its end.")
    role, language = row.text("role").lower() or "any", row.text("language") or None
    return Label(row.text("video"), row.text("text"), start, end, role, language)


def is_found(label: Label, spans: Sequence[Span], *, exact: bool = False) -> bool:
    """Whether the screen holds it at one moment of its time, but for one letter in ten."""
    first, last = label.start - _SLACK, label.end + _SLACK
    during = [span for span in spans if span.start <= last and first < span.end]
    moments = {max(span.start, first) for span in during}
    screens = (text_of(s for s in during if s.start <= time < s.end) for time in moments)
    wanted = letters(label.text)
    if label.text.isdecimal() and len(wanted) < 3:  # It would be found inside any longer number.
        return any(re.search(rf"(?<![\d:.]){wanted}(?![\d:.])", text) for text in screens)
    return any(wanted in text if exact else holds(text, wanted) for text in map(letters, screens))


def lines_found(labels: Sequence[Label], spans: Mapping[str, Sequence[Span]]) -> dict[str, str]:
    """Counts such as "7 of 9": in all, by script and by role. `spans` is by the video's name."""
    tallies: dict[str, Counter[bool]] = defaultdict(Counter)
    for label in (label for label in labels if label.video in spans):
        found = is_found(label, spans[label.video])
        tallies["all, to the letter"][is_found(label, spans[label.video], exact=True)] += 1
        brief = ["brief"] * (round(label.end - label.start, 3) <= _BRIEF)
        for group in ("all", *brief, f"script {label.script}", f"role {label.role}"):
            tallies[group][found] += 1
    return {group: f"{each[True]} of {each.total()}" for group, each in sorted(tallies.items())}
