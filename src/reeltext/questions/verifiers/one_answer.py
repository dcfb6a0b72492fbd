"""Whether just one answer fits a question, in the whole video."""

from collections.abc import Callable, Iterable

from reeltext.questions.answers import is_fragment, is_variant
from reeltext.questions.context import Context
from reeltext.questions.descriptions import moments_like
from reeltext.questions.draft import Draft, Rejection
from reeltext.questions.video_text import VideoText, is_readable
from reeltext.text.blocks import Block
from reeltext.text.likeness import letters
from reeltext.text.span import Span, Window

OTHER_TEXT = "another text fits the question"


def one_answer(context: Context, draft: Draft) -> Rejection | None:
    """A scene question is held to the moments that fit its description, and any other to all."""
    if not (draft.could_mean and draft.line and draft.shown):
        return None
    screen, pictures = context.screen, context.pictures
    windows = [(0.0, screen.video.duration)]
    if draft.within:
        windows = [draft.within]
    elif draft.scene and pictures:
        windows = pictures.windows(moments_like(pictures, draft.time, draft.scene))
    if has_rival(screen, draft.line, draft.could_mean, windows):
        return Rejection(OTHER_TEXT)
    before = [(0.0 if draft.within else start, min(end, draft.shown[0])) for start, end in windows]
    answer = letters(draft.line.text)
    earlier = (block for block in screen.blocks_during(before) if letters(block.text) == answer)
    if any(map(draft.could_mean, earlier)):
        return Rejection("it first appears earlier")
    return None


def has_rival(
    screen: VideoText, line: Span, could_mean: Callable[[Block], bool], windows: Iterable[Window]
) -> bool:
    """Whether, within the windows, the question could mean a block that says something else."""
    own = line.lines if isinstance(line, Block) else ()
    return any(
        is_readable(block)
        and not any(is_variant(block, part) for part in (line, *own))
        and not is_fragment(block, screen)
        and could_mean(block)
        for block in screen.blocks_during(windows)
    )
