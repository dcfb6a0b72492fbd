"""Whether other frames, read at another scale, bear an answer out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from Levenshtein import ratio

from reeltext.questions.answers import SURE, as_answer
from reeltext.questions.context import Context
from reeltext.questions.draft import Doubt, Draft, Rejection
from reeltext.text.blocks import Block, join_lines
from reeltext.text.boxes import height, same_place, text_of, width
from reeltext.text.engine import Reading
from reeltext.text.likeness import letters
from reeltext.text.span import Span

UNCONFIRMED = "no second reading confirms the answer"
FURTHER_SCRIPT = "its script is read less surely"
_STEPS = (0.05, -0.05, 0.2, -0.2)
"""Seconds from the evidence: other frames, on which moving text has not gone far."""
_ENOUGH = 2
_CERTAIN = 0.99
_SAME_TEXT = 0.6
_CELLS = {"scoreboard", "clock"}
"""OCR joins and splits their cells anew in each frame."""


def second_reading(context: Context, draft: Draft) -> Rejection | None:
    """What a question quotes of the screen is held to the same as its answer."""
    if _is_among_unread(context, draft):
        return Rejection("most text around it cannot be read")
    verdict = _verdict(context, draft)
    if not verdict and draft.anchor and isinstance(draft.anchor_line, Block):
        verdict = _verdict(context, replace(draft, answer=draft.anchor, line=draft.anchor_line))
    # Tesseract makes the same slip on every frame, and is sure of it.
    line = draft.line.lines[0] if isinstance(draft.line, Block) else draft.line
    return verdict or (Doubt(FURTHER_SCRIPT) if line and line.language else None)


def _is_among_unread(context: Context, draft: Draft) -> bool:
    """On a page in a script that it lacks, OCR makes up a sure word now and then."""
    if not (context.reader and draft.line and draft.line.role in {"title", "body", "interface"}):
        return False
    lines = [line for line, _outline in context.reader.whole(draft.time)]
    unsure = sum(width(line.box) for line in lines if line.confidence < SURE or not line.text)
    return len(lines) >= 4 and unsure >= 0.7 * sum(width(line.box) for line in lines)


def _verdict(context: Context, draft: Draft) -> Rejection | None:
    """Two readings must agree with the answer. If none disagrees, fewer leave a doubt."""
    if not (context.reader and (line := draft.line)):
        return None
    size = line.line_height if isinstance(line, Block) else height(line.box)
    times = [round(draft.time + step, 2) for step in _STEPS]
    if draft.time == 0:  # A clock may tick within a tenth of a second.
        times = [0.0, 0.04, *times]
    votes = Counter[str]()
    for time in (time for time in times if 0 <= time < context.screen.video.duration):
        vote = _vote(draft, line, context.reader.enlarged(time, line.box, size))
        # The detector misses some enlarged lines. The timeline's own crop would only repeat its
        # mistake, so it counts where the timeline was certain.
        if vote == "absent" and (line.confidence >= _CERTAIN or line.role != "scene"):
            boxes = [each.box for each in (line.lines if isinstance(line, Block) else [line])]
            vote = _vote(draft, line, context.reader.watch([time], boxes)[0])
        votes[vote] += 1
        if max(votes["for"], votes["against"]) >= _ENOUGH:
            break
    if votes["for"] >= _ENOUGH:
        return None
    return Rejection("a second reading differs") if votes["against"] else Doubt(UNCONFIRMED)


def _vote(
    draft: Draft, line: Span, readings: Sequence[Reading]
) -> Literal["for", "against", "absent"]:
    spans = [Span(**vars(reading), start=0, end=1, time=0) for reading in readings]
    texts = [as_answer(block.text) for block in join_lines(spans)]
    if _spelling(draft.answer) != _spelling(as_answer(line.text)) or line.role in _CELLS:
        agrees = _is_among(draft.answer, text_of(readings))
    else:
        in_place = text_of(each for each in readings if same_place(each.box, line.box))
        texts.append(as_answer(in_place))
        agrees = _spelling(draft.answer) in map(_spelling, texts)
    if agrees:
        return "for"
    ours = letters(line.text)
    # That the detector found only a part of it is no evidence against the whole.
    others = [t for t in map(letters, texts) if t not in ours or len(t) > 0.85 * len(ours)]
    alike = (ours in theirs or ratio(ours, theirs) >= _SAME_TEXT for theirs in others)
    return "against" if any(alike) else "absent"


def _is_among(answer: str, text: str) -> bool:
    """Whether the text has the answer, with no more of its word or its number on either side."""
    first, last = (r"\d" if end.isdigit() else r"[^\W\d]" for end in (answer[0], answer[-1]))
    spelled = r"\s*".join(map(re.escape, _spelling(answer)))
    return bool(re.search(rf"(?<!{first}){spelled}(?!{last})", _plain(text)))


def _spelling(text: str) -> str:
    """No metric counts case, and OCR is unsure of spaces and of a last stop."""
    return "".join(_plain(text).split()).rstrip(".,;:")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
