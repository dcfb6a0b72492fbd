"""The ways in which a scene question can name its text: by its form, role, looks or neighbour."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reeltext.questions.answers import as_answer, flaw, is_cut, is_variant, part_shown
from reeltext.questions.context import Context
from reeltext.questions.frame_blocks import are_alone_together
from reeltext.questions.looks import Looks
from reeltext.questions.pointers import Pointer, pointers_to
from reeltext.questions.video_text import VideoText
from reeltext.text import forms
from reeltext.text.blocks import Block
from reeltext.text.likeness import letters

_BY_ROLE = {"subtitle": "What does the subtitle say?", "title": "What is the title?"}
_MOST_FRAMES_COMPARED = 60
"""A scene with text in more frames is too common to be worth ruling each of them out."""
_THROUGHOUT = 0.8
"""Of a video. Text that shows for longer needs no scene to be found by."""


class Naming(NamedTuple):
    """How a question names its text."""

    question: str
    subject: str
    """What the twin calls it."""
    answer: str
    fits: Callable[[Block], bool]
    """Whether those words could lead to another block of the timeline."""


def namings_of(context: Context, block: Block, others: Sequence[Block]) -> list[Naming]:
    """Those that fit none of the `others` in its frame, the plainest first."""
    rivals = [other for other in others if not is_cut(other, context.screen)]
    return [_judged_once(naming, block, others) for naming in _namings(context, block, rivals)]


def passing_form(block: Block, screen: VideoText) -> tuple[str, str] | None:
    """The name and the text of a date, an address or the like, which only some scenes show."""
    for name, form in forms.BY_NAME.items():
        if len(found := [match[0] for match in form.finditer(block.text)]) == 1:
            start, end = part_shown(found[0], block, screen)
            is_brief = end - start < _THROUGHOUT * screen.video.duration
            return (name, found[0]) if is_brief and block.role != "watermark" else None
    return None


def _namings(context: Context, block: Block, others: Sequence[Block]) -> Iterator[Naming]:
    answer = as_answer(block.text)
    if form := passing_form(block, context.screen):
        by_form = _by_form(*form)
        yield from [] if any(map(by_form.fits, others)) else [by_form]
    elif block.role == "subtitle" or (block.role == "title" and not context.reader):
        if not any(other.role == block.role for other in others):
            subject = f"its {block.role}"
            yield Naming(_BY_ROLE[block.role], subject, answer, lambda x: x.role == block.role)
    else:
        for pointer in _pointers(context, block, others):
            yield Naming(pointer.question, pointer.subject, answer, pointer.could_mean)
        yield from _by_neighbour(context, block, others)


def _by_form(name: str, answer: str) -> Naming:
    def fits(other: Block) -> bool:
        found = forms.BY_NAME[name].finditer(other.text)
        return any(letters(match[0]) not in letters(answer) for match in found)

    return Naming(f"What {name} is shown?", f"its {name}", answer, fits)


def _by_neighbour(context: Context, block: Block, others: Sequence[Block]) -> Iterator[Naming]:
    """As what stands under a larger text, which its looks do set apart."""
    everything = [block, *others]
    larger = (other for other in others if other.line_height > block.line_height)
    for upper in (other for other in larger if are_alone_together(other, block, everything)):
        if flaw(as_answer(upper.text), upper, context.screen):
            continue
        rest = [other for other in everything if other is not upper]
        for pointer in _pointers(context, upper, rest):
            if pointer.is_largest:
                place = f"directly under {pointer.subject}"

                def fits(other: Block, upper: Block = upper, way: Pointer = pointer) -> bool:
                    return not is_variant(other, upper) and way.could_mean(other)

                answer = as_answer(block.text)
                yield Naming(f"What is written {place}?", f"the text {place}", answer, fits)


def _pointers(context: Context, block: Block, others: Sequence[Block]) -> Iterator[Pointer]:
    if context.reader and context.pictures:
        yield from pointers_to(Looks(block, context.reader, context.pictures), others)


def _judged_once(naming: Naming, block: Block, beside: Sequence[Block]) -> Naming:
    """A text that is in the block's frame too was judged there, where its box is sure."""
    compared: set[float] = set()

    def fits(other: Block) -> bool:
        is_here = other.role == "scene" or other.start <= block.time < other.end
        if is_here and any(_shares_a_line(other, each) for each in beside):
            return False
        compared.add(other.time)
        return len(compared) > _MOST_FRAMES_COMPARED or naming.fits(other)

    return naming._replace(fits=fits)


def _shares_a_line(one: Block, other: Block) -> bool:
    return any(is_variant(a, b) for a in one.lines for b in other.lines)
