"""Times a draft to the frame. A long video's spans are timed only to half a sample."""

from dataclasses import replace

from reeltext.questions.context import Context
from reeltext.questions.draft import Draft
from reeltext.text.boxes import width
from reeltext.text.timeline import refine


def exactly_timed(context: Context, draft: Draft) -> Draft:
    """The draft, with those ends of its window refined that are its answer's own."""
    text, block = context.text, draft.answer.block
    if not context.reader:
        return draft
    # The longest line has the most strokes to be timed by.
    line = max(block.lines, key=lambda line: width(line.box))
    exact = refine(line, text.file, text.video.duration, 1 / context.settings.timeline.fps)
    first, last = draft.shown
    start = exact.start if first == line.start else first
    end = exact.end if last == line.end else last
    has_a_sample = any(start <= sample.time < end for sample in text.samples)
    return replace(draft, shown=(start, end)) if has_a_sample else draft
