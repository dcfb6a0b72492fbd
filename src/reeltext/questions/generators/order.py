"""Order questions: a subtitle, title or list item is named by its turn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median

from reeltext.questions.answers import MOST_WORDS, flaw, is_variant
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft
from reeltext.questions.generators.roles import draft_on
from reeltext.questions.spread import spread
from reeltext.questions.video_text import LEAST_SECONDS, VideoText, holds, is_readable
from reeltext.questions.wording import without_bullet
from reeltext.text.blocks import Block
from reeltext.text.boxes import around, centre, covered
from reeltext.text.likeness import letters
from reeltext.text.roles import word_count

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_LEAST_ITEMS = 3
_TRIES = 4
"""Moments looked at for each question wanted."""
_BETWEEN = (0.75, 0.5, 0.25)


def title_drafts(context: Context) -> Iterator[Draft]:
    screen = context.screen
    # On a desktop, the largest text is no title.
    titles = [] if screen.is_desktop else _in_turn(screen, "title")
    for turn, block in _turns(titles, screen):
        is_headline = centre(block.box)[1] > screen.video.height * 2 / 3
        noun = "headline" if is_headline else "title"
        if sum(each.role == "title" and not is_variant(each, block) for each in screen.blocks) == 0:
            yield draft_on(block, screen, "role", f"What is the {noun}?", noun=noun)
        else:
            yield draft_on(block, screen, "order", f"What is the {turn} {noun} shown?", noun=noun)


def subtitle_drafts(context: Context) -> Iterator[Draft]:
    screen = context.screen
    cues = _in_turn(screen, "subtitle")
    # Where they change faster, some fall between two samples, and counting would go wrong.
    if cues and median(cue.end - cue.start for cue in cues) >= LEAST_SECONDS:
        for turn, cue in _turns(cues, screen):
            yield _on_cue(cue, screen, f"the {turn} subtitle")
    following = {cue.start: (before, cue) for before, cue in pairwise(cues)}
    for start in islice(spread(list(following)), _TRIES * context.settings.questions.per_video):
        before, cue = following[start]
        quote = before.lines[-1].text if word_count(before.text) > MOST_WORDS else before.text
        once = len(screen.showing(before.lines[-1].text)) == 1
        is_sound = once and cue.start == before.end and not flaw(quote, before, screen)
        if is_sound and not _hides_another(context, before, cue):
            draft = _on_cue(cue, screen, f'the subtitle after "{quote}"')
            yield replace(draft, anchor=quote)


def ticker_drafts(context: Context) -> Iterator[Draft]:
    """Only for one that turns over. A crawl has no first item that a viewer could be sure of."""
    screen = context.screen
    items = _in_turn(screen, "ticker")
    if not any(item.moving for item in items):
        for turn, item in _turns(items, screen):
            question = f"What does the {turn} item in the ticker say?"
            yield draft_on(item, screen, "order", question, noun="item")


def list_drafts(context: Context) -> Iterator[Draft]:
    """The first two items and the last of a bulleted list under a heading."""
    screen = context.screen
    for time in islice(spread(context.key_times), _TRIES * context.settings.questions.per_video):
        blocks = sorted(screen.blocks_during([(time, time + 1)]), key=lambda block: block.box[1])
        items = [block for block in blocks if without_bullet(block.text) != block.text]
        if len(items) < _LEAST_ITEMS or not _is_one_list(items):
            continue
        above = [block for block in blocks if block.box[1] < items[0].box[1]]
        over = (b for b in above if b.box[0] < items[0].box[2] and items[0].box[0] < b.box[2])
        heading = max(over, key=lambda block: block.box[1], default=None)
        if not (heading and any(map(str.isalpha, heading.text))):
            continue
        if flaw(quote := heading.text.rstrip(":"), heading, screen):
            continue
        if len(screen.showing(quote)) != 1 or any(item.end != heading.end for item in items):
            continue
        for turn, item in (("last", items[-1]), ("first", items[0]), ("second", items[1])):
            question = f'What is the {turn} item listed under "{quote}"?'
            answer = without_bullet(item.text)
            draft = draft_on(item, screen, "quoted", question, noun="item", answer=answer)
            yield replace(draft, anchor=quote)


def _is_one_list(items: Sequence[Block]) -> bool:
    return all(abs(item.box[0] - items[0].box[0]) < items[0].line_height for item in items)


def _in_turn(screen: VideoText, role: str) -> list[Block]:
    """One block for each text that takes the role, the longest-lived of its readings."""
    runs: list[list[Block]] = []
    for block in (block for block in screen.blocks if block.role == role and is_readable(block)):
        if runs and is_variant(block, runs[-1][-1]):
            runs[-1].append(block)
        else:
            runs.append([block])
    blocks = [max(run, key=lambda block: block.end - block.start) for run in runs]
    # Of two that come together, neither has a turn. They still stop the count, as other text does.
    starts = Counter(block.start for block in blocks)
    return [block for block in blocks if starts[block.start] == 1]


def _turns(blocks: Sequence[Block], screen: VideoText) -> Iterator[tuple[str, Block]]:
    """The first few and the last, each only if no other text could be counted before it."""
    since = 0.0
    for turn, block in zip(_ORDINALS, blocks, strict=False):
        if _could_be_counted(screen, block, since, block.start):
            break
        since = block.end
        yield turn, block
    if len(blocks) > 1:
        last = blocks[-1]
        if not _could_be_counted(screen, last, last.end, screen.video.duration):
            yield "last", last


def _could_be_counted(screen: VideoText, block: Block, start: float, end: float) -> bool:
    """Whether a text of about its size comes up in that time, which a viewer may take as one."""
    if any(sample.unread for sample in screen.samples if start <= sample.time < end):
        return True
    glimpses = (line for line in screen.off_grid.glimpses if start <= line.start < end)
    return any(line.role == block.role for line in glimpses) or any(
        other.start >= start
        and not other.moving
        and other.role not in {"watermark", "clock", "scoreboard"}
        and is_readable(other)
        and other.line_height > 0.7 * block.line_height
        and (block.role == "title" or abs(other.box[3] - block.box[3]) < 2 * block.line_height)
        and not is_variant(other, block)
        for other in screen.blocks_during([(start, end)])
    )


def _hides_another(context: Context, before: Block, cue: Block) -> bool:
    """Whether a third text shows between the two, in the second that no sample covers."""
    glimpses = context.screen.off_grid.glimpses
    if any(before.start < x.start <= cue.start and covered(x.box, cue.box) for x in glimpses):
        return True
    if not context.reader:
        return False
    box, known = around([before.box, cue.box]), letters(before.text + cue.text)
    looks = (context.reader.enlarged(cue.start - ago, box, cue.line_height) for ago in _BETWEEN)
    lines = (line for lines in looks for line in lines if covered(line.box, box) > 0.5)
    return any(not holds(known, letters(line.text)) for line in lines)


def _on_cue(cue: Block, screen: VideoText, subject: str) -> Draft:
    """A cue that is too long for an answer, as one in two languages is, gives its bottom line."""
    if word_count(cue.text) <= MOST_WORDS:
        return draft_on(cue, screen, "order", f"What does {subject} say?", noun="subtitle")
    question = f"What is the bottom line of {subject}?"
    return draft_on(cue, screen, "order", question, noun="subtitle", answer=cue.lines[-1].text)
