"""The gates for a question that quotes the screen: its anchor picks out one place and time."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from Levenshtein import ratio

from reeltext.metrics.anls import normalise
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Rejection
from reeltext.questions.key_frames import NEW_PICTURE
from reeltext.questions.video_text import FLICKER_SECONDS, LEAST_SECONDS, VideoText, appearances
from reeltext.questions.wording import digits, squash
from reeltext.study.records import Question
from reeltext.text.layout import overlaps
from reeltext.text.span import Span

MANY_PLACES = "more than one place fits"
_ALWAYS = 0.9
_MISREADING = 0.8


class Dropped(Exception):
    """A draft failed a gate. The message is the reason that the funnel gives."""


def answer_in_question(question: str, answers: Iterable[str]) -> bool:
    """Whether any answer is there as whole words, whatever their case and punctuation."""
    asked = " ".join(_words(question))
    return any(words and f" {' '.join(words)} " in f" {asked} " for words in map(_words, answers))


def _words(text: str) -> list[str]:
    # Chinese and Japanese put no spaces between words, so each character counts as one.
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", normalise(text))


def evidence_inside(question: Question, duration: float) -> bool:
    """Whether the times that a question has are in order and within its video."""
    moments = (0.0, question.start, question.time, question.end, duration + 1e-3)
    return all(a <= b for a, b in pairwise(moment for moment in moments if moment is not None))


def anchored_once(context: Context, draft: Draft) -> Rejection | None:
    try:
        when_shown(context, draft)
    except Dropped as reason:
        return Rejection(str(reason))
    return None


def when_shown(context: Context, draft: Draft) -> tuple[float, float]:
    """When the draft's text first appears, and when it goes. Raises `Dropped`."""
    if draft.shown:
        return draft.shown
    screen = context.screen
    if answer_in_question(draft.question, [draft.answer]):
        raise Dropped("the answer is in the question")
    anchored = screen.showing(draft.anchor)
    if not is_one_place(anchored):
        raise Dropped(MANY_PLACES)
    if draft.line is None:
        start, end = same_picture(screen, draft.time)
        quoted = draft.anchor_line
        return (max(start, quoted.start), min(end, quoted.end)) if quoted else (start, end)

    line, anchor_line = draft.line, draft.anchor_line or draft.line
    _check_rivals(anchor_line, anchored)
    if _is_misread(line, screen) or _is_misread(anchor_line, screen):
        raise Dropped("readings disagree")
    start, end = _appearance(screen, draft.target, draft.time)
    if anchor_line is not line:
        ((anchor_start, anchor_end),) = appearances(anchored)
        during = (s for s in screen.spans if s.start < anchor_end and s.end > anchor_start)
        _check_rivals(line, [span for span in during if overlaps(span.box, line.box)])
        start, end = max(start, anchor_start), min(end, anchor_end)
    if context.settings.builder > 1 and start <= draft.time < end:
        return start, end  # The tasks decide what is too brief or too lasting for them.
    if min(line.end, end) - max(line.start, start) < LEAST_SECONDS:
        raise Dropped("on screen too briefly")
    if start <= FLICKER_SECONDS and end - start >= _ALWAYS * screen.video.duration:
        raise Dropped("always on screen")
    return start, end


def is_one_place(spans: Sequence[Span]) -> bool:
    """Whether lines, in order of start, follow one another with no break and none side by side."""
    return all(0 <= later.start - one.end <= FLICKER_SECONDS for one, later in pairwise(spans))


def _check_rivals(line: Span, rivals: Iterable[Span]) -> None:
    """Whatever else stands in a line's stead must be a part of it, or a passing misreading."""
    ours = squash(line.text)
    for rival in rivals:
        theirs = squash(rival.text)
        if theirs == ours:
            continue
        same_digits = digits(theirs) == digits(ours)
        briefer = rival.end - rival.start < line.end - line.start
        if theirs in ours and (same_digits or rival.end - rival.start < LEAST_SECONDS):
            continue
        if ours in theirs and rival.start >= line.start:
            raise Dropped("the line is unfinished")
        if not same_digits or ratio(ours, theirs) < _MISREADING:
            raise Dropped("the answer changes")
        if not briefer:
            raise Dropped("readings disagree")


def _is_misread(line: Span, screen: VideoText) -> bool:
    """Whether it comes during or just after a longer-lived line that is nearly the same."""
    ours = squash(line.text)
    return any(
        other.end - other.start > line.end - line.start
        and digits(theirs := squash(other.text)) == digits(ours)
        and not (ours in theirs or theirs in ours)
        and ratio(ours, theirs) >= _MISREADING
        for time in (line.start - FLICKER_SECONDS, line.end)
        for other in screen.at(time)
    )


def _appearance(screen: VideoText, text: str, time: float) -> tuple[float, float]:
    stretches = appearances(screen.showing(text))
    if found := [(start, end) for start, end in stretches if start <= time < end]:
        return found[0]
    raise Dropped("the answer is not on screen")


def same_picture(screen: VideoText, time: float) -> tuple[float, float]:
    """The stretch around a time in which the picture holds: the best guess without a reading."""
    cuts = [sample.time for sample in screen.samples if sample.change >= NEW_PICTURE]
    start = max((cut for cut in cuts if cut <= time), default=0.0)
    return start, min((cut for cut in cuts if cut > time), default=screen.video.duration)
