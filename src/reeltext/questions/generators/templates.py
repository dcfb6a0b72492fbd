"""Quoted questions: beside a label, under a heading and, for the first builder, after a phrase."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from random import Random

from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText, is_legible
from reeltext.questions.wording import bare, is_clean, is_telling, squash, without_bullet
from reeltext.text import layout
from reeltext.text.span import Span

_SURE = 0.93
"""An answer key must be right to the letter, which takes more confidence than finding text."""
_LEAST_HEIGHT = 12
"""Pixels. OCR misreads smaller text, and with confidence."""
_LABELLED = re.compile(r"([^:=]{2,40}?)\s*(?::\s+|:(?=[^\W\d]{2})|：|\s=\s)\s*([^:=]+)")
_MOST_LABEL_WORDS = 4
_MOST_LINE_WORDS = 8
_ANCHOR_WORDS = 4
_HEADING_REACH = 2.5
_LARGER = 1.1
_TRIES = 20
"""Drafts tried for each question wanted. Each try searches the whole video, hence the bound."""
_SHARES = {"template:label": 2, "template:heading": 1, "template:phrase": 1}
"""Where a video offers the choice. A label's value is what people most often ask about."""


class Templates:
    """The generator: one draft from each key frame, spread over time; then a second; and so on."""

    def __init__(self) -> None:
        self._untried: list[deque[Draft]] = []
        self._drafts: Iterator[Draft] | None = None

    @property
    def untried(self) -> int:
        """How many drafts were written and never proposed."""
        return sum(map(len, self._untried))

    def propose(self, context: Context, count: int) -> Sequence[Draft]:
        most = _TRIES * context.settings.questions.per_video
        self._drafts = self._drafts or islice(self._in_turn(context), most)
        return list(islice(self._drafts, count))

    def _in_turn(self, context: Context) -> Iterator[Draft]:
        since = {later: earlier for earlier, later in pairwise([-1.0, *context.key_times])}
        turns = Counter[str]()

        def take(drafts: deque[Draft]) -> Draft:
            draft = min(drafts, key=lambda d: (turns[d.generator] + 0.5) / _SHARES[d.generator])
            drafts.remove(draft)
            turns[draft.generator] += 1
            return draft

        for time in spread(context.key_times):
            drafts = list(template_drafts(context.screen, time, since[time]))
            if context.settings.builder > 1:
                drafts = [replace(d, kind="quoted") for d in drafts if _is_natural(d, context)]
            if drafts:
                Random(f"{context.settings.seed} {time}").shuffle(drafts)
                self._untried.append(deque(drafts))
                yield take(self._untried[-1])
        while any(self._untried):
            yield from (take(drafts) for drafts in self._untried if drafts)


def _is_natural(draft: Draft, context: Context) -> bool:
    """Nobody asks for a phrase's next word, for half a sentence, or for a passing ticker."""
    assert draft.line
    block, anchor = map(context.screen.block_of, (draft.line, draft.anchor_line or draft.line))
    if draft.generator == "template:heading":
        return len(block.lines) == 1 and block is not anchor and anchor.role != "ticker"
    in_prose = len(block.lines) > 1 and block.role in {"title", "subtitle"}
    return draft.generator == "template:label" and not (
        in_prose or block.role in {"ticker", "scoreboard", "clock"}
    )


def template_drafts(screen: VideoText, time: float, since: float) -> Iterator[Draft]:
    """Drafts whose answers are in the lines at `time` that appeared after `since`."""
    for line in screen.at(time):
        if line.start > since and is_quotable(line):
            lines = screen.at(line.time)
            # A moving line's box holds only at its own time.
            placed = [
                other
                for other in lines
                if (not other.moving or other.time == line.time) and is_quotable(other)
            ]
            yield from _labelled(line) or _after_phrase(line, screen)
            for draft in (*_beside_label(line, lines), *_under_heading(line, lines)):
                if draft.anchor_line in placed:
                    yield draft


def is_quotable(span: Span) -> bool:
    return is_legible(span) and span.confidence >= _SURE and layout.height(span) >= _LEAST_HEIGHT


def _labelled(span: Span) -> list[Draft]:
    match = _LABELLED.fullmatch(without_bullet(span.text))
    if not match or not _is_label(match[1]) or not _is_value(match[2]):
        return []
    label, value = match[1], match[2].rstrip(".,;")
    return [_beside(label, value, span, span)]


def _beside_label(line: Span, lines: Sequence[Span]) -> Iterator[Draft]:
    if not _is_value(line.text) or layout.right_of(line, lines, reach=1):
        return
    # With no colon, only a lone number is surely a value and not the next item of a menu.
    lone_number = line.text[0].isdigit() and not layout.right_of(line, lines, reach=5)
    for span in layout.left_of(line, lines, reach=5)[:1]:
        label = without_bullet(span.text).removesuffix(":").strip()
        if _is_label(label) and (span.text.endswith(":") or (lone_number and label[0].isalpha())):
            yield _beside(label, line.text, span, line)


def _beside(label: str, value: str, label_line: Span, line: Span) -> Draft:
    return Draft(
        generator="template:label",
        question=f'What is written next to the label "{label}"?',
        answer=value,
        twin=TWIN.format(subject=f'"{value}", next to the label "{label}",'),
        time=line.time,
        line=line,
        target=line.text,
        anchor=label,
        anchor_line=label_line,
    )


def _is_label(text: str) -> bool:
    words = text.split()
    return (
        is_clean(text) and len(words) <= _MOST_LABEL_WORDS and bool(re.search(r"[^\W\d]{2}", text))
    )


def _is_value(text: str) -> bool:
    return is_clean(text) and len(text.split()) <= _MOST_LABEL_WORDS and not text.endswith(":")


def _under_heading(line: Span, lines: Sequence[Span]) -> Iterator[Draft]:
    answer = without_bullet(line.text).rstrip(".,;:")
    if not _is_whole_line(answer, line, lines):
        return
    for span in layout.over(line, lines, _HEADING_REACH):
        heading = without_bullet(span.text).removesuffix(":")
        if (
            ":" not in heading
            and layout.letter_width(span) >= _LARGER * layout.letter_width(line)
            and layout.under(span, lines, _HEADING_REACH) == [line]
            and not layout.over(span, lines, _HEADING_REACH)
            and _is_whole_line(heading, span, lines)
        ):
            yield Draft(
                generator="template:heading",
                question=f'What does the line directly under "{heading}" say?',
                answer=answer,
                twin=TWIN.format(subject=f'the line "{answer}", under "{heading}",'),
                time=line.time,
                line=line,
                target=line.text,
                anchor=heading,
                anchor_line=span,
            )


def _is_whole_line(text: str, span: Span, lines: Sequence[Span]) -> bool:
    """Short, clean, and not one half of a line that OCR cut in two."""
    return (
        is_clean(text)
        and len(squash(text)) >= 4
        and len(text.split()) <= _MOST_LINE_WORDS
        and len(text) <= 60
        and not (layout.right_of(span, lines, reach=1.5) or layout.left_of(span, lines, reach=1.5))
    )


def _after_phrase(span: Span, screen: VideoText) -> list[Draft]:
    text = without_bullet(span.text)
    tokens = text.split()
    # The frame's edge may have cut the first word or the last.
    margin = layout.height(span)
    first = int(span.box[0] < margin / 2 and not text[:1].isupper())
    stop = len(tokens) - (span.box[2] > screen.video.width - 2 * margin)
    choices = list(_continuations(tokens[first:stop], least_lead=min(2, len(tokens) - 1)))
    if not choices:
        return []
    anchor, word = max(choices, key=_merit)
    noun = "word" if word[0].isalpha() else "number"
    # A span starts when its whole line shows; a phrase of it may have been typed earlier.
    whole = stop - first == len(tokens) and is_clean(text)
    target = text if whole else f"{anchor} {word}"
    draft = Draft(
        generator="template:phrase",
        question=f'Which {noun} comes right after "{anchor}"?',
        answer=word,
        twin=TWIN.format(subject=f'the text "{target}"'),
        time=span.time,
        line=span,
        target=target,
        anchor=anchor,
        anchor_line=span,
    )
    return [draft]


def _merit(choice: tuple[str, str]) -> tuple[int, ...]:
    """Numbers, names and long words are the hardest to guess; long anchors the likeliest unique."""
    anchor, word = choice
    return not word[0].isalpha(), word[0].isupper(), len(word), len(anchor)


def _continuations(tokens: Sequence[str], least_lead: int) -> Iterator[tuple[str, str]]:
    """Each telling word of a line, with the words of its sentence that lead up to it."""
    lead: list[str] = []
    for token in tokens:
        anchor, word = " ".join(lead), bare(token)
        if (
            word
            and token.startswith(word)
            and is_telling(word)
            and any(map(is_telling, lead))
            and len(lead) >= least_lead
            and len(squash(anchor)) >= 5
            and anchor[-1].isalnum()
            and is_clean(f"{anchor} {word}")
        ):
            yield anchor, word
        lead = [] if token[-1] in ".:;!?" or not word else [*lead, token][-_ANCHOR_WORDS:]
