"""Whether a question's words are fair: its answer is whole and hidden, and its scene is true."""

import re

from reeltext.questions.answers import flaw, is_phrase
from reeltext.questions.context import Context
from reeltext.questions.descriptions import UNDESCRIBED, is_found
from reeltext.questions.draft import Draft, Rejection
from reeltext.questions.verifiers.gates import answer_in_question
from reeltext.text.blocks import Block

_QUOTED = re.compile(r'["“«「]([^"”»」]{2,})["”»」]')
_TELLING_LETTERS = 6


def whole_answer(context: Context, draft: Draft) -> Rejection | None:
    if draft.line is None:
        return None if is_phrase(draft.answer) else Rejection("not a whole phrase, name or number")
    line = draft.line
    block = line if isinstance(line, Block) else context.screen.block_of(line)
    reason = flaw(draft.answer, block, context.screen)
    return Rejection(reason) if reason else None


def no_leak(_context: Context, draft: Draft) -> Rejection | None:
    if answer_in_question(draft.question, [draft.answer]):
        return Rejection("the answer is in the question")
    if draft.scene:
        words = draft.answer.split()
        given = [word for word in words if answer_in_question(draft.scene, [word])]
        longest = max(words, key=len)
        much = len(given) > len(words) / 2 or (
            longest in given and len(longest) >= _TELLING_LETTERS
        )
        if much or answer_in_question(draft.twin, [draft.answer]):
            return Rejection("the scene gives the answer away")
    return None


def true_scene(context: Context, draft: Draft) -> Rejection | None:
    """What the description quotes is on screen, and a search for it finds its moment."""
    if not draft.scene:
        return None
    for quote in _QUOTED.findall(draft.scene):
        if not any(line.start <= draft.time < line.end for line in context.screen.showing(quote)):
            return Rejection("the scene quotes text that is not there")
    if context.pictures and not is_found(context.pictures, draft.scene, draft.time):
        return Rejection(UNDESCRIBED)
    return None
