"""Scene questions: a described moment, and a text in it that is pointed at by its looks."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from reeltext.questions.answers import flaw, is_variant, shown
from reeltext.questions.context import Context
from reeltext.questions.descriptions import moments_like
from reeltext.questions.draft import FIND_SCENE, TWIN, Draft, Rejection
from reeltext.questions.frame_blocks import blocks_at, may_run_on
from reeltext.questions.pointers import Looks, pointer_to
from reeltext.questions.spread import spread
from reeltext.questions.verifiers.one_answer import OTHER_TEXT, has_rival
from reeltext.questions.video_text import VideoText, appearances
from reeltext.questions.wording import without_bullet
from reeltext.text import forms
from reeltext.text.blocks import Block
from reeltext.text.likeness import letters
from reeltext.text.span import Window

_NAMED_ROLES = {"subtitle": "What does the subtitle say?", "title": "What is the title?"}
_ASKED_ROLES = {"scene", "body", *_NAMED_ROLES}
_CLOCK_ROLES = {"clock", "scoreboard"}
_FRAMES_PER_QUESTION = 2
_TRIES_PER_FRAME = 5
_MOST_FRAMES_COMPARED = 60
"""A scene with text in more frames is too common to be worth ruling each of them out."""
_TRIES_PER_TEXT = 3
"""Filmed text looks different from frame to frame. Any other gets one try."""


def scene_drafts(context: Context) -> Iterator[Draft | Rejection]:
    """One attempt on each key frame, spread over time; then a second on each; and so on."""
    # One window is much like another to a small describer, and it invents what is in them.
    if not context.describer or context.screen.is_desktop:
        return
    screen, tried = context.screen, Counter[str]()
    budget = _FRAMES_PER_QUESTION * context.settings.questions.per_video
    waiting: deque[Iterator[Draft | Rejection]] = deque()

    def is_promising(time: float) -> bool:
        blocks = (screen.block_of(line) for line in screen.at(time))
        return any(_is_wanted(block, context, tried) for block in blocks)

    for time in islice(filter(is_promising, islice(spread(context.key_times), 5 * budget)), budget):
        waiting.append(_attempts_at(context, time, tried))
        yield from islice(waiting[-1], 1)
    while waiting:
        if attempt := next(waiting[0], None):
            yield attempt
            waiting.rotate(-1)
        else:
            waiting.popleft()


def _is_wanted(block: Block, context: Context, tried: Counter[str]) -> bool:
    answer = without_bullet(block.text)
    is_new = tried[letters(answer)] < (_TRIES_PER_TEXT if block.role == "scene" else 1)
    return is_new and block.role in _ASKED_ROLES and not flaw(answer, block, context.screen)


def _attempts_at(context: Context, time: float, tried: Counter[str]) -> Iterator[Draft | Rejection]:
    """On the frame's largest texts first, which are those that a viewer would ask about."""
    blocks = blocks_at(context, time)
    largest_first = sorted(blocks, key=lambda block: -block.line_height)
    wanted = (block for block in largest_first if _is_wanted(block, context, tried))
    for block in islice(wanted, _TRIES_PER_FRAME):
        tried[letters(block.text)] += 1
        yield _attempt(context, block, [other for other in blocks if other is not block])


def _attempt(context: Context, block: Block, others: Sequence[Block]) -> Draft | Rejection:
    screen, pictures = context.screen, context.pictures
    assert pictures
    assert context.describer
    others = [other for other in others if not is_variant(other, block)]
    if may_run_on(context, block, others):
        return Rejection("only a part of a longer text")
    if not (naming := _naming(context, block, others)):
        return Rejection("nothing sets it apart")
    question, subject, fits = naming
    compared: set[float] = set()

    def could_mean(other: Block) -> bool:
        """A text that is in the frame too was judged there, where its box is sure."""
        here = other.start <= block.time < other.end
        if here and any(_shares_a_line(other, each) for each in others):
            return False
        compared.add(other.time)
        return len(compared) > _MOST_FRAMES_COMPARED or fits(other)

    def is_alone(description: str | None) -> bool:
        windows = pictures.windows(moments_like(pictures, block.time, description))
        return not has_rival(screen, block, could_mean, windows)

    # What look-alike moments already rule out is not worth a description.
    moment, within = _moment_of(screen, block.time) or ("", None)
    if not (is_alone(None) or (within and not has_rival(screen, block, could_mean, [within]))):
        return Rejection(OTHER_TEXT)
    scene = context.describer.describe(block.time)
    if isinstance(scene, Rejection):
        return scene
    if is_alone(scene):
        moment, within = "", None
    compared.clear()
    return Draft(
        generator="scene",
        kind="scene",
        question=FIND_SCENE.format(scene=scene + moment, question=question),
        answer=without_bullet(block.text).removesuffix(":"),
        twin=FIND_SCENE.format(scene=scene + moment, question=TWIN.format(subject=subject)),
        time=block.time,
        line=block,
        scene=scene,
        within=within,
        shown=shown(block, screen),
        could_mean=could_mean,
    )


def _moment_of(screen: VideoText, time: float) -> tuple[str, Window] | None:
    """Words that pick one second out of a scene that lasts, and what they may be taken to cover."""
    if time == 0:
        return ", as the clip begins", (0.0, 1.0)
    if time >= screen.video.duration - 1:
        return ", as the clip ends", (time, screen.video.duration)
    clocks = (line for line in screen.at(time) if screen.block_of(line).role in _CLOCK_ROLES)
    readings = {found for line in clocks for found in forms.TIME.findall(line.text)}
    if len(readings) == 1:
        (reading,) = readings
        showings = (line for line in screen.showing(reading) if reading in line.text)
        if appearances(showings) == [(time, time + 1)]:
            return f", when the clock shows {reading}", (time, time + 1)
    return None


def _naming(
    context: Context, block: Block, others: Sequence[Block]
) -> tuple[str, str, Callable[[Block], bool]] | None:
    """The question, what the twin calls the block, and which other blocks those words fit."""
    if block.role == "subtitle" or (block.role == "title" and not context.reader):
        if any(other.role == block.role for other in others):
            return None
        question = _NAMED_ROLES[block.role]
        return question, f"its {block.role}", lambda other: other.role == block.role
    if not (context.reader and context.pictures):
        return None
    looks = Looks(block, context.reader, context.pictures)
    pointer = pointer_to(looks, others, holds_still=not block.moving)
    return (pointer.question, pointer.subject, pointer.could_mean) if pointer else None


def _shares_a_line(one: Block, other: Block) -> bool:
    return any(is_variant(a, b) for a in one.lines for b in other.lines)
