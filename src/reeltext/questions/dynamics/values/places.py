"""The places in a video where a number stands, as its timeline has them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from reeltext.questions.dynamics.counters import Shown, form_of, values_of, without_repeats
from reeltext.questions.video_text import VideoText
from reeltext.text import forms
from reeltext.text.boxes import covered, height, padded, same_place
from reeltext.text.span import Box, Span

_ICON = re.compile(r"^\S? ?(?=[×x] ?\d)")
"""What stands before the sign in "×3" is a picture, which OCR reads as anything or nothing."""
_PLAIN = re.compile(r"[\w\s.,:=%$€£¥#×|/–-]*")
_NOT_A_COUNT = re.compile(
    r"(?<![\w-])-\d|(?<![\w:]):\d|\d:\d\d:\d|\b(?:line|ln|col|page|slide)\b", re.IGNORECASE
)
"""A sign would be lost from the reference, and ":24" and "1:02:03" are clocks."""
_MOST_WORDS = 5
_LEAST_CONFIDENCE = 0.85
_LONGEST_GAP = 40.0
"""A scoreboard that is hidden for longer is taken for another."""


@dataclass(frozen=True)
class Place:
    """Lines that take each other's place and differ only in their numbers; and which number."""

    lines: Sequence[Span]
    slot: int
    is_trimmed: bool = False
    """Whether its box passes over an odd wide one, which may take in an icon."""

    @property
    def box(self) -> Box:
        """Wide enough for its longest value."""
        lefts, tops, rights, bottoms = zip(*(line.box for line in self.lines), strict=True)
        if self.is_trimmed:
            longest = max(len(without_icon(line.text)) for line in self.lines)
            full = (line.box for line in self.lines if len(without_icon(line.text)) == longest)
            lefts, _tops, rights, _bottoms = zip(*full, strict=True)
            return median(lefts), median(tops), median(rights), median(bottoms)
        return min(lefts), median(tops), max(rights), median(bottoms)

    @property
    def text(self) -> str:
        return without_icon(max(self.lines, key=lambda line: line.confidence).text)

    @property
    def shown(self) -> tuple[Shown, ...]:
        values = ((self.value_in(line.text), line) for line in self.lines)
        return without_repeats([Shown(v, line.start, line.end) for v, line in values if v])

    def value_in(self, text: str) -> str | None:
        """None unless the text has this place's words and as many numbers."""
        text = without_icon(text)
        fits = form_of(text) == form_of(without_icon(self.lines[0].text))
        return values_of(text)[self.slot] if fits else None


def without_icon(text: str) -> str:
    return _ICON.sub("", text)


def find_places(screen: VideoText) -> Iterator[Place]:
    """Off a scoreboard, only those whose number the timeline saw change."""
    for lines in _runs(screen):
        on_scoreboard = any(screen.block_of(line).role == "scoreboard" for line in lines)
        for slot in range(len(values_of(without_icon(lines[0].text)))):
            place = Place(lines, slot, is_trimmed=screen.is_timed)
            if (on_scoreboard or len(place.shown) > 1) and not _is_in_a_column(place, screen):
                yield place


def is_clock(shown: Sequence[Shown]) -> bool:
    """Whether it looks like a time, counts down at one pace, or counts up once a second."""
    steps = list(pairwise(shown))
    if all(re.fullmatch(r"\d+(:[0-5]\d)+(\.\d+)?", each.value) for each in shown):
        # Only in a score, such as 21:19, does the first part change alone time and again.
        first_alone = sum(one.value[-3:] == later.value[-3:] for one, later in steps)
        return first_alone <= 0.2 * len(steps)
    if len(steps) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", each.value) for each in shown):
        return False
    rates = [(float(b.value) - float(a.value)) / (b.start - a.start) for a, b in steps]
    usual = median(rates)
    if usual < 0:
        return sum(abs(rate / usual - 1) < 0.25 for rate in rates) >= 0.65 * len(rates)
    # The first value was already there, so its time says nothing.
    return sum(abs(rate - 1) < 0.12 for rate in rates[1:]) >= 0.8 * len(rates[1:])


def _runs(screen: VideoText) -> list[list[Span]]:
    runs: list[list[Span]] = []
    alive: dict[tuple[str, ...], list[list[Span]]] = defaultdict(list)
    for line in sorted(filter(_may_hold_a_value, screen.spans), key=lambda line: line.start):
        if screen.block_of(line).role in {"ticker", "watermark", "subtitle"}:
            continue
        form = form_of(without_icon(line.text))
        alive[form] = [run for run in alive[form] if line.start - run[-1].end <= _LONGEST_GAP]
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
        and line.confidence >= _LEAST_CONFIDENCE
        and bool(values_of(line.text) and _PLAIN.fullmatch(line.text))
        and not (_NOT_A_COUNT.search(line.text) or forms.DATE.search(line.text))
        and len(re.findall(r"[^\W\d]+", line.text)) <= _MOST_WORDS
    )


def _is_in_a_column(place: Place, screen: VideoText) -> bool:
    """Whether the numbers before and after it stand above and below, as line numbers do."""
    line = place.lines[0]
    if not line.text.isdecimal():
        return False
    column = padded(line.box, 0, 3 * height(line.box))
    near = {other.text for other in screen.at(line.time) if covered(other.box, column) > 0.5}
    return sum(str(int(line.text) + step) in near for step in (-2, -1, 1, 2)) >= 2
