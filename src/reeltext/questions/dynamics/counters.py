"""Values that change in place, such as scores, found in a video's spans."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from reeltext.questions.video_text import LEAST_SECONDS, VideoText
from reeltext.questions.wording import is_clean, squash
from reeltext.text import layout
from reeltext.text.span import Box, Span

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_VALUE = re.compile(rf"({_NUMBER}(?:(?:[-–:/]| [-–:/] ){_NUMBER})*)")
_NEGATIVE = re.compile(r"(?<![\w-])-\d")
"""A value has no sign, so a line with one would give a wrong reference."""
_PLAIN = re.compile(r"[\w\s.:=%$€£¥#×|/-]*")
_MOST_WORDS = 5
_LONGEST_GAP = 10.0
"""A scoreboard that is hidden for longer starts a new clip."""
_RUNNING_SHARE = 0.6
_FIRST_ALONE_SHARE = 0.2


@dataclass(frozen=True)
class Shown:
    """One value, and when it is on screen."""

    value: str
    start: float
    end: float


@dataclass(frozen=True)
class Counter:
    """A line that holds its place while its number changes."""

    label: str
    """Empty for a bare number."""
    box: Box
    shown: tuple[Shown, ...]
    confidence: float
    """That of the least sure reading."""
    form: tuple[str, ...]
    """The line's squashed words before, between and after its values."""
    slot: int
    """Which of the line's values this is."""


def form_of(text: str) -> tuple[str, ...]:
    return tuple(map(squash, _VALUE.split(text)[::2]))


def values_of(text: str) -> list[str]:
    return _VALUE.findall(text)


def without_repeats(shown: Sequence[Shown]) -> tuple[Shown, ...]:
    runs = (list(run) for _, run in groupby(shown, key=lambda each: each.value.replace(" ", "")))
    return tuple(Shown(run[0].value, run[0].start, run[-1].end) for run in runs)


def find_counters(screen: VideoText) -> Iterator[Counter]:
    """Running clocks, and numbers that are being typed, are left out."""
    for chain in _chains(screen.spans):
        rows = zip(*(values_of(span.text) for span in chain), strict=True)
        slots = {
            slot: without_repeats(
                [Shown(v, s.start, s.end) for v, s in zip(row, chain, strict=True)]
            )
            for slot, row in enumerate(rows)
        }
        changing = [slot for slot, shown in slots.items() if len(shown) > 1]
        clearest = max(chain, key=lambda span: span.confidence)
        lefts, tops, rights, bottoms = zip(*(span.box for span in chain), strict=True)
        for slot in changing:
            shown = slots[slot]
            label = own_label(clearest.text, slot, changing) or _label_nearby(screen, chain)
            lasting = all(each.end - each.start >= LEAST_SECONDS for each in shown)
            if (len(shown) > 2 or (label and lasting)) and not (
                _is_clock(shown) or is_typed(shown)
            ):
                yield Counter(
                    label,
                    (min(lefts), min(tops), max(rights), max(bottoms)),
                    shown,
                    min(span.confidence for span in chain),
                    form_of(clearest.text),
                    slot,
                )


def _chains(spans: Sequence[Span]) -> list[list[Span]]:
    """Short lines that take each other's place, and differ in nothing but their numbers."""
    chains: list[list[Span]] = []
    alive: dict[tuple[str, ...], list[list[Span]]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        form = form_of(span.text)
        short = len(re.findall(r"[^\W\d]+", span.text)) <= _MOST_WORDS
        if (
            len(form) < 2
            or span.moving
            or _NEGATIVE.search(span.text)
            or not short
            or not _PLAIN.fullmatch(_VALUE.sub("", span.text))
        ):
            continue
        alive[form] = [chain for chain in alive[form] if span.start - chain[-1].end <= _LONGEST_GAP]
        for chain in alive[form]:
            if chain[-1].end <= span.start and layout.overlaps(chain[-1].box, span.box):
                chain.append(span)
                break
        else:
            chains.append([span])
            alive[form].append(chains[-1])
    return [chain for chain in chains if len(chain) > 1]


def own_label(text: str, slot: int, changing: Sequence[int]) -> str:
    """The words before a value, or else after it. A constant, as in "Player 1", is a word."""
    parts = _VALUE.split(text)
    first = max((2 * other + 2 for other in changing if other < slot), default=0)
    stop = min((2 * other + 1 for other in changing if other > slot), default=len(parts))
    sides = ["".join(parts[first : 2 * slot + 1]), "".join(parts[2 * slot + 2 : stop])]
    if parts[0] == "" and len(changing) > 1:
        sides.reverse()
    labels = (side.strip(" .:=|/-$€£¥#%") for side in sides)
    return next((label for label in labels if re.search(r"[^\W\d]{2}", label)), "")


def _label_nearby(screen: VideoText, chain: Sequence[Span]) -> str:
    """Words to the left, above or to the right, that stay while the value changes."""
    first = chain[0]
    lines = screen.at(first.time)
    above = layout.over(first, lines, 1.5)[::-1]
    for near in (layout.left_of(first, lines, 6), above, layout.right_of(first, lines, 2)):
        for line in near[:1]:
            label = line.text.rstrip(": ")
            if line.end > chain[1].start and is_clean(label) and label[0].isalpha():
                return label
    return ""


def _is_clock(shown: Sequence[Shown]) -> bool:
    """Whether it looks like a time, or mostly counts seconds."""
    steps = list(pairwise(shown))
    if all(re.fullmatch(r"\d+(:[0-5]\d)+(\.\d+)?", each.value) for each in shown):
        # Only in a score, such as 21:19, does the first part change alone time and again.
        first_alone = sum(one.value[-3:] == later.value[-3:] for one, later in steps)
        return first_alone < _FIRST_ALONE_SHARE * len(steps)
    ticks = sum(_is_tick(one, later) for one, later in steps)
    return ticks >= _RUNNING_SHARE * len(steps)


def _is_tick(one: Shown, later: Shown) -> bool:
    passed = later.start - one.start
    try:
        step = abs(float(later.value) - float(one.value))
    except ValueError:
        return False
    return passed < LEAST_SECONDS and abs(step - passed) < 0.5


def is_typed(shown: Sequence[Shown]) -> bool:
    return all(later.value.startswith(one.value) for one, later in pairwise(shown))
