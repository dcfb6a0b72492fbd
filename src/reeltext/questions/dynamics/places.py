"""Finds the places in a video's timeline where a number stands."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from reeltext.questions.dynamics.values import (
    ShownValue,
    form_of,
    label_of,
    values_of,
    without_repeats,
)
from reeltext.questions.video_text import VideoText, is_quotable
from reeltext.questions.wording import is_clean
from reeltext.text import forms, layout
from reeltext.text.boxes import centre, covered, height, padded, same_place
from reeltext.text.personal import holds_personal_data
from reeltext.text.span import Box, Span

_ICON = re.compile(r"^\S? ?(?=[×x] ?\d)")
"""What stands before the sign in "×3" is a picture, which OCR reads as anything or nothing."""
_PLAIN = re.compile(r"[\w\s.,:=%$€£¥#×|/–-]*")
_NOT_A_COUNT = re.compile(
    r"(?<![\w-])-\d|(?<![\w:]):\d|\d:\d\d:\d"
    r"|\b(?:line|ln|col|page|slide|timer?|clock)\b",
    re.IGNORECASE,
)
"""A line that holds no count: a negative number, a clock such as ":24", or a page number."""
_MAX_WORDS = 5
_MIN_OCR_CONFIDENCE = 0.85
_MAX_GAP_SECONDS = 40.0
"""A scoreboard that is hidden for longer is taken for another."""


@dataclass(frozen=True)
class Place:
    """One number's place on screen: lines that replace each other and differ only in numbers."""

    lines: Sequence[Span]
    slot: int
    """The index of this number among its line's numbers, from the left."""
    label: str = ""
    """The words in its line or beside it that name it, such as "Gold"; empty if none do."""

    @property
    def box(self) -> Box:
        """The median box of its longest value, since an odd wide box may take in an icon."""
        longest = max(len(without_icon(line.text)) for line in self.lines)
        full = (line.box for line in self.lines if len(without_icon(line.text)) == longest)
        lefts, tops, rights, bottoms = zip(*full, strict=True)
        return median(lefts), median(tops), median(rights), median(bottoms)

    @property
    def shown(self) -> tuple[ShownValue, ...]:
        """The values that the timeline saw here, in order."""
        values = ((self.value_in(line.text), line) for line in self.lines)
        return without_repeats([ShownValue(v, line.start, line.end) for v, line in values if v])

    def value_in(self, text: str) -> str | None:
        """The value in a reading of this place; None if its words or count of numbers differ."""
        text = without_icon(text)
        fits = form_of(text) == form_of(without_icon(self.lines[0].text))
        return values_of(text)[self.slot] if fits else None


def without_icon(line: str) -> str:
    return _ICON.sub("", line)


def find_places(text: VideoText) -> Iterator[Place]:
    """The places on a scoreboard, and any other whose number the timeline saw change."""
    for lines in _runs(text):
        on_scoreboard = any(text.block_of(line).role == "scoreboard" for line in lines)
        clearest = without_icon(max(lines, key=lambda line: line.confidence).text)
        count = len(values_of(clearest))
        beside = _label_beside(lines, text) if on_scoreboard and count == 1 else ""
        for slot in range(count):
            place = Place(lines, slot, label_of(clearest, slot) or beside)
            if (on_scoreboard or len(place.shown) > 1) and not _is_in_a_column(place, text):
                yield place


def _label_beside(lines: Sequence[Span], text: VideoText) -> str:
    """The words just left of or above a number, if they stay and no other number is as near."""
    line, shown = lines[0], text.at(lines[0].time)
    numbers = [other for other in shown if values_of(other.text)]
    for label in (*layout.left_of(line, shown, reach=2)[:1], *layout.over(line, shown, reach=0.5)):
        nearest = min(
            numbers, key=lambda n: math.dist(centre(n.box), centre(label.box)), default=None
        )
        is_words = is_quotable(label) and is_clean(label.text) and not values_of(label.text)
        if is_words and nearest == line and not _NOT_A_COUNT.search(label.text):
            return label.text.rstrip(":") if label.end > lines[-1].start else ""
    return ""


def _runs(text: VideoText) -> list[list[Span]]:
    """Group the lines that hold numbers into runs, which follow each other in one place."""
    runs: list[list[Span]] = []
    alive: dict[tuple[str, ...], list[list[Span]]] = defaultdict(list)
    for line in sorted(filter(_may_hold_a_value, text.spans), key=lambda line: line.start):
        if text.block_of(line).role in {"ticker", "watermark", "subtitle"}:
            continue
        form = form_of(without_icon(line.text))
        alive[form] = [run for run in alive[form] if line.start - run[-1].end <= _MAX_GAP_SECONDS]
        run = next((run for run in alive[form] if same_place(run[-1].box, line.box)), None)
        if run is None:
            runs.append([line])
            alive[form].append(runs[-1])
        elif run[-1].end <= line.start:
            run.append(line)
    return runs


def _may_hold_a_value(line: Span) -> bool:
    return (
        not line.moving
        and line.confidence >= _MIN_OCR_CONFIDENCE
        and bool(values_of(line.text) and _PLAIN.fullmatch(line.text))
        and not (_NOT_A_COUNT.search(line.text) or forms.DATE.search(line.text))
        and not holds_personal_data(line.text)
        and len(re.findall(r"[^\W\d]+", line.text)) <= _MAX_WORDS
    )


def _is_in_a_column(place: Place, text: VideoText) -> bool:
    """Whether the numbers before and after it stand above and below, as line numbers do."""
    line = place.lines[0]
    if not line.text.isdecimal():
        return False
    column = padded(line.box, 0, 3 * height(line.box))
    near = {other.text for other in text.at(line.time) if covered(other.box, column) > 0.5}
    return sum(str(int(line.text) + step) in near for step in (-2, -1, 1, 2)) >= 2
