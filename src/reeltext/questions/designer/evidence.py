"""Where and when the timeline shows a designer's answer. OCR is a signal here, never a veto."""

from dataclasses import dataclass

from reeltext.questions.video_text import VideoText, appearances, holds
from reeltext.text.boxes import around
from reeltext.text.likeness import letters
from reeltext.text.span import Box, Span, TextRole

_MIN_SEARCHED_LETTERS = 4
"""A shorter answer, such as "9", is in many other texts, so its whole line is followed."""
_MIN_SHARE_READ = 0.8


@dataclass(frozen=True)
class Evidence:
    """One unbroken showing of an answer."""

    start: float
    end: float
    box: Box | None
    role: TextRole | None
    is_first: bool
    """Whether the timeline has that text at no earlier time."""
    first_line: Span
    """The line with which this showing begins."""


def find_evidence(text: VideoText, answer: str, time: float) -> Evidence | None:
    """Where the timeline shows an answer at a time; None if OCR read it nowhere, or twice."""
    if not (lines := lines_showing(text, answer, time)):
        return None
    line = max(lines, key=lambda each: len(each.text))
    is_searchable = len(lines) == 1 and len(letters(answer)) >= _MIN_SEARCHED_LETTERS
    showings = text.showing(answer if is_searchable else line.text)
    if len(letters(line.text)) < _MIN_SEARCHED_LETTERS:
        showings = [each for each in showings if letters(each.text) == letters(line.text)]
    showings = sorted([line, *showings], key=lambda each: each.start)
    windows = appearances(showings)
    start, end = next(window for window in windows if window[0] <= time < window[1])
    is_in_place = all(each.time == time or not each.moving for each in lines)
    box = around(each.box for each in lines) if is_in_place else None
    first_line = next(each for each in showings if each.start == start)
    return Evidence(start, end, box, line.role, start == windows[0][0], first_line)


def lines_showing(text: VideoText, answer: str, time: float) -> list[Span]:
    """The one line that holds the answer, or the several over which it runs."""
    wanted, shown = letters(answer), text.at(time)
    whole = [line for line in shown if letters(line.text) == wanted]
    holding = whole or [line for line in shown if holds(letters(line.text), wanted)]
    if holding or not wanted:
        return holding if wanted and len(holding) == 1 else []
    long_enough = (line for line in shown if len(letters(line.text)) > 2)
    parts = [line for line in long_enough if holds(wanted, letters(line.text))]
    is_read = sum(len(letters(line.text)) for line in parts) >= _MIN_SHARE_READ * len(wanted)
    return parts if is_read else []
