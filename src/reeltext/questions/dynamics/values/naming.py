"""What a viewer would call a changing value."""

import re
from collections.abc import Iterator, Sequence

from reeltext.questions.dynamics.counters import own_label, values_of
from reeltext.questions.dynamics.values.places import Place
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.pointers import at_the
from reeltext.questions.video_text import VideoText
from reeltext.questions.wording import is_clean
from reeltext.text import forms, layout
from reeltext.text.boxes import height, padded, same_place, same_row
from reeltext.text.span import Span

_TIMER = re.compile(r"\b(?:timer?|clock)\b", re.IGNORECASE)
_LINES_TRIED = 6
_SURE = 0.9


def name_of(place: Place, screen: VideoText, reader: FrameReader | None) -> str | None:
    """None for a timer, and for a bare number that nothing tells from another."""
    where = at_the(layout.region(place.box, screen.video.width, screen.video.height))
    values = values_of(place.text)
    if label := own_label(place.text, place.slot, range(len(values))):
        named = f'the "{label}" value'
    elif len(values) > 1:
        return None
    elif place.text.startswith(("×", "x")):
        named = "the count after the × sign"
    elif not (named := next(_by_label(place, screen, reader), "") or _by_rank(place, screen)):
        return None
    return None if _TIMER.search(named) else f"{named} {where} of the screen"


def _by_label(place: Place, screen: VideoText, reader: FrameReader | None) -> Iterator[str]:
    for line in place.lines[:_LINES_TRIED]:
        yield from _beside(line, screen.at(line.time))
    if reader:  # The timeline may have missed a small label.
        line = place.lines[0]
        size = height(line.box)
        found = reader.enlarged(line.time, padded(line.box, 2 * size, 0), size)
        others = (each for each in found if not same_place(each.box, line.box))
        yield from _beside(line, [Span(**vars(each), start=0, end=1, time=0) for each in others])


def _beside(line: Span, lines: Sequence[Span]) -> Iterator[str]:
    sides = {
        "next to": layout.left_of(line, lines, 4),
        "under": layout.over(line, lines, 1)[::-1],
    }
    for side, near in sides.items():
        for other in near[:1]:
            label = other.text.rstrip(": ")
            if other.confidence >= _SURE and is_clean(label) and not re.search(r"\d", label):
                yield f'the number {side} "{label}"'


def _by_rank(place: Place, screen: VideoText) -> str:
    """A number of a scoreboard that is alone in its part of the screen, or stands out there."""
    line, video = place.lines[0], screen.video
    if screen.block_of(line).role != "scoreboard":
        return ""
    part = layout.region(line.box, video.width, video.height)
    others = [
        other
        for other in screen.at(line.time)
        if other is not line
        and values_of(other.text)
        and screen.block_of(other).role == "scoreboard"
        and layout.region(other.box, video.width, video.height) == part
    ]
    if screen.is_timed:
        others = [other for other in others if not forms.PERIOD.fullmatch(other.text)]
    if not others:
        return "the number"
    rivals = [other for other in others if 1.25 * height(other.box) > height(line.box)]
    if not rivals:
        return "the largest number"
    if len(rivals) > 1:
        return ""
    if same_row(line.box, rivals[0].box):
        return f"the {'left' if line.box[0] < rivals[0].box[0] else 'right'}-hand score"
    return f"the {'upper' if line.box[1] < rivals[0].box[1] else 'lower'} score"
