"""Quoted questions on whole blocks: what stands directly under, above or beside a text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations

from reeltext.questions.answers import as_answer, flaw, is_variant
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft
from reeltext.questions.frame_blocks import are_alone_together, blocks_at, may_run_on, stands_under
from reeltext.questions.generators.roles import draft_on
from reeltext.questions.pointers import passes_by
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText, is_readable
from reeltext.text import layout
from reeltext.text.blocks import Block, join_lines
from reeltext.text.likeness import letters
from reeltext.text.roles import word_count

_ROW_REACH = 5
"""In heights of the first text's lines."""
_MOST_QUOTED_WORDS = 8
_MOST_BLOCKS = 30
_UNASKED_ROLES = {None, "ticker", "clock", "subtitle", "watermark"}


def neighbour_drafts(context: Context) -> Iterator[Draft]:
    """A few from each key frame, on its largest texts. Only a desktop has rows of buttons."""
    screen, asked = context.screen, set[frozenset[str]]()
    times = (t for t in spread(context.key_times) if sum(map(is_readable, screen.at(t))) > 1)
    for time in islice(times, 2 * context.settings.questions.per_video):
        blocks = [part for block in blocks_at(context, time) for part in _cells(block)]
        largest = sorted(blocks, key=lambda block: -block.line_height)[:_MOST_BLOCKS]
        whole = [block for block in largest if _is_whole(context, block, blocks)]
        pairs = (pair for pair in permutations(whole, 2) if are_alone_together(*pair, blocks))
        new = (p for p in pairs if frozenset(letters(block.text) for block in p) not in asked)
        for upper, lower in islice(new, 2):
            asked.add(frozenset((letters(upper.text), letters(lower.text))))
            if _is_quotable(upper):
                yield _draft(screen, upper, lower, "under")
            elif _is_quotable(lower) and not lower.text.endswith(":"):
                yield _draft(screen, lower, upper, "above")
        for left, right in permutations(whole if screen.is_desktop else [], 2):
            pair = frozenset((letters(left.text), letters(right.text)))
            is_next = layout.right_of(left, blocks, _ROW_REACH)[:1] == [right]
            if is_next and pair not in asked and _is_quotable(left) and _stands_after(right, left):
                asked.add(pair)
                yield _draft(screen, left, right, "to the right of")


def _cells(block: Block) -> list[Block]:
    """A scoreboard's rows are texts of their own."""
    if block.role != "scoreboard":
        return [block]
    own = {name: getattr(block, name) for name in ("start", "end", "moving", "role")}
    return [replace(join_lines([line])[0], **own) for line in block.lines]


def _is_whole(context: Context, block: Block, blocks: Sequence[Block]) -> bool:
    others = [other for other in blocks if other is not block]
    is_sound = block.role not in _UNASKED_ROLES and not flaw(
        as_answer(block.text), block, context.screen
    )
    # Of text that passes by, OCR misses many lines, and one may stand between the two.
    return is_sound and not passes_by(block) and not may_run_on(context, block, others)


def _is_quotable(block: Block) -> bool:
    return word_count(block.text) <= _MOST_QUOTED_WORDS and any(map(str.isalpha, block.text))


def _stands_after(right: Block, left: Block) -> bool:
    one_line_each = len(left.lines) == len(right.lines) == 1
    return one_line_each and bool(layout.right_of(left, [right], _ROW_REACH))


_SIDES: dict[str, Callable[[Block, Block], bool]] = {
    "under": stands_under,
    "above": lambda block, anchor: stands_under(anchor, block),
    "to the right of": _stands_after,
}


def _draft(screen: VideoText, anchor: Block, block: Block, side: str) -> Draft:
    quote, answer = as_answer(anchor.text), as_answer(block.text)
    showings = screen.showing(anchor.lines[0].text)

    def could_mean(other: Block) -> bool:
        """Whether it stands just so beside the quoted words, whenever they show."""
        if any(letters(line.text) == letters(answer) for line in other.lines):
            return False
        return not is_variant(other, anchor) and any(
            _SIDES[side](other, shown)
            for line in showings
            if line.start < other.end and other.start < line.end
            if other.time == line.time or not (line.moving or other.moving)
            if (shown := screen.block_of(line)) is not other
        )

    question = f'What is written directly {side} "{quote}"?'
    draft = draft_on(block, screen, "quoted", question, noun="text", could_mean=could_mean)
    twin = draft.twin.replace(f'"{answer}"', f'"{answer}", {side} "{quote}",')
    start, end = max(anchor.start, block.start), min(anchor.end, block.end)
    return replace(
        draft, answer=answer, twin=twin, anchor=quote, anchor_line=anchor, shown=(start, end)
    )
