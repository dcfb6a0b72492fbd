"""Scene questions: a described moment, and a text in it that is named without being quoted."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice

from reeltext.questions.answers import as_answer, flaw, is_variant, part_shown
from reeltext.questions.context import Context
from reeltext.questions.descriptions import is_stock, moments_like
from reeltext.questions.draft import FIND_SCENE, TWIN, Draft, Rejection
from reeltext.questions.frame_blocks import blocks_at, may_run_on
from reeltext.questions.looks import PLATE
from reeltext.questions.namings import Naming, namings_of, passing_form
from reeltext.questions.pointers import passes_by
from reeltext.questions.spread import spread
from reeltext.questions.verifiers.one_answer import OTHER_TEXT, has_rival
from reeltext.questions.video_text import VideoText, appearances
from reeltext.text import forms
from reeltext.text.blocks import Block
from reeltext.text.boxes import same_place
from reeltext.text.likeness import letters
from reeltext.text.span import Window

_ASKED_ROLES = {"scene", "body", "interface", "subtitle", "title"}
_CLOCK_ROLES = {"clock", "scoreboard"}
_FRAMES_PER_QUESTION = 2
_TRIES_PER_FRAME = 7
_TRIES_PER_TEXT = 3
"""Filmed text looks different from frame to frame. Any other gets one try."""
_NEAR_SECONDS = 10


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
        return any(_is_wanted(block, screen, tried) for block in blocks)

    for time in islice(filter(is_promising, islice(spread(context.key_times), 5 * budget)), budget):
        waiting.append(_attempts_at(context, time, tried))
        yield from islice(waiting[-1], 1)
    while waiting:
        if attempt := next(waiting[0], None):
            yield attempt
            waiting.rotate(-1)
        else:
            waiting.popleft()


def _is_wanted(block: Block, screen: VideoText, tried: Counter[str]) -> bool:
    if tried[letters(block.text)] >= (_TRIES_PER_TEXT if block.role == "scene" else 1):
        return False
    if form := passing_form(block, screen):
        return not flaw(form[1], block, screen)
    is_asked = block.role in _ASKED_ROLES and not _is_a_stray_cue(block, screen)
    return is_asked and not flaw(as_answer(block.text), block, screen)


def _is_a_stray_cue(block: Block, screen: VideoText) -> bool:
    """Whether it stands where subtitles do, and so is one that was given another role."""
    near = screen.blocks_during([(block.start - _NEAR_SECONDS, block.start + _NEAR_SECONDS)])
    cues = (other for other in near if other.role == "subtitle")
    return block.role == "scene" and any(same_place(cue.box, block.box) for cue in cues)


def _attempts_at(context: Context, time: float, tried: Counter[str]) -> Iterator[Draft | Rejection]:
    """On the frame's largest texts first, which are those that a viewer would ask about."""
    blocks = blocks_at(context, time)
    largest_first = sorted(blocks, key=lambda block: -block.line_height)
    wanted = (block for block in largest_first if _is_wanted(block, context.screen, tried))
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
    if not (namings := namings_of(context, block, others)):
        return Rejection("nothing sets it apart")

    def alone_in(windows: Sequence[Window]) -> Naming | None:
        return next((n for n in namings if not has_rival(screen, block, n.fits, windows)), None)

    def alone_in_scene(description: str | None) -> Naming | None:
        return alone_in(pictures.windows(moments_like(pictures, block.time, description)))

    # What look-alike moments rule out is not worth a description. Nor is one of a shot's cues.
    moment, within = _moment_of(screen, block.time) or ("", None)
    shot = [(start, end) for start, end in pictures.shots() if start <= block.time < end]
    is_hopeful = alone_in_scene(None) and (block.role != "subtitle" or alone_in(shot))
    if not (is_hopeful or (within and alone_in([within]))):
        return Rejection(OTHER_TEXT)
    scene = context.describer.describe(block.time)
    if isinstance(scene, Rejection):
        return scene
    # "Shop signs along a street" does not lead to one second, in which one sign is the largest.
    is_vague = is_stock(scene) and passes_by(block)
    if (naming := alone_in_scene(scene)) and (not is_vague or PLATE in naming.subject):
        moment, within = "", None
    elif not (within and (naming := alone_in([within]))):
        return Rejection(OTHER_TEXT)
    return Draft(
        generator="scene",
        kind="scene",
        question=FIND_SCENE.format(scene=scene + moment, question=naming.question),
        answer=naming.answer,
        twin=FIND_SCENE.format(scene=scene + moment, question=TWIN.format(subject=naming.subject)),
        time=block.time,
        line=block,
        scene=scene,
        within=within,
        shown=part_shown(naming.answer, block, screen),
        could_mean=naming.fits,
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
