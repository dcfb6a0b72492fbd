"""Role questions: a text is named by what it is, such as the watermark or the date."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from reeltext.questions.answers import as_answer, flaw, part_shown
from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.pointers import at_the
from reeltext.questions.video_text import VideoText
from reeltext.study.records import QuestionKind
from reeltext.text import forms
from reeltext.text.blocks import Block
from reeltext.text.layout import region
from reeltext.text.likeness import letters

_TRIES = 3
"""Of each sort of question, the first so many blocks that it fits."""


def role_drafts(context: Context) -> Iterator[Draft]:
    screen = context.screen
    yield from islice(_watermarks(screen), _TRIES)
    for name, form in forms.BY_NAME.items():
        yield from islice(by_form(screen, screen.blocks, name, form), _TRIES)
    yield from _clocks(screen)


def draft_on(
    block: Block,
    screen: VideoText,
    kind: QuestionKind,
    question: str,
    *,
    noun: str,
    answer: str | None = None,
    could_mean: Callable[[Block], bool] | None = None,
) -> Draft:
    """A draft whose twin quotes the answer. That is the block's whole text, unless it is given."""
    answer = answer or as_answer(block.text)
    return Draft(
        generator=kind,
        kind=kind,
        question=question,
        answer=answer,
        twin=TWIN.format(subject=f'the {noun} "{answer}"'),
        time=block.time,
        line=block,
        shown=part_shown(answer, block, screen),
        could_mean=could_mean,
    )


def by_form(
    screen: VideoText, blocks: Iterable[Block], name: str, form: re.Pattern[str], where: str = ""
) -> Iterator[Draft]:
    """For a text that its spelling gives away, asked with its place if the video has several."""
    found = [(block, match[0]) for block in blocks for match in form.finditer(block.text)]
    among = {id(block) for block, _answer in found}
    for block, answer in found:
        if flaw(answer, block, screen):
            continue
        place = _place(block, screen)
        elsewhere = any(_place(other, screen) != place for other, _answer in found)
        placed = elsewhere and not block.moving and not where

        def could_mean(
            other: Block, answer: str = answer, place: str | None = place if placed else None
        ) -> bool:
            differs = any(letters(m[0]) not in letters(answer) for m in form.finditer(other.text))
            there = place is None or other.moving or _place(other, screen) == place
            return id(other) in among and differs and there

        ending = at_the(place) if placed else where or "on screen"
        question = f"What {name} is shown {ending}?"
        yield draft_on(
            block, screen, "role", question, noun=name, answer=answer, could_mean=could_mean
        )


def _watermarks(screen: VideoText) -> Iterator[Draft]:
    marks = [block for block in screen.blocks if block.role == "watermark"]
    for block in marks:
        is_other_form = forms.HASHTAG.search(block.text) or forms.HANDLE.search(block.text)
        if is_other_form or flaw(block.text, block, screen):
            continue
        place = _place(block, screen)
        if forms.WEB_ADDRESS.fullmatch(block.text):
            question = f"What web address is in the watermark {at_the(place)}?"
        else:
            question = f"What does the logo or watermark {at_the(place)} say?"

        def could_mean(other: Block, own: Block = block, place: str = place) -> bool:
            # A logo in several sizes of letters is several blocks, and none is all of it.
            lasting = other.role == "watermark" or other.end - other.start >= own.end - own.start
            is_overlay = other.role not in {"scoreboard", "clock"} and not other.moving
            return is_overlay and lasting and _place(other, screen) == place

        yield draft_on(block, screen, "role", question, noun="watermark", could_mean=could_mean)


def _clocks(screen: VideoText) -> Iterator[Draft]:
    """A clock that stands, or else the one that is running as the video starts."""
    clocks = [block for block in screen.blocks if block.role in {"clock", "scoreboard"}]
    readings = [(block, time) for block in clocks for time in forms.TIME.findall(block.text)]
    seconds = sum(block.end - block.start for block, _time in readings)
    if len({time for _block, time in readings}) == 1 and seconds > screen.video.duration / 2:
        yield from islice(by_form(screen, clocks, "time", forms.TIME, "on the clock"), 1)
    elif len(first := [pair for pair in readings if pair[0].start == 0]) == 1:
        block, time = first[0]
        question = "What time does the clock show when it is first seen?"
        if block.time == 0:
            yield draft_on(block, screen, "order", question, noun="time", answer=time)


def _place(block: Block, screen: VideoText) -> str:
    return region(block.box, screen.video.width, screen.video.height)
