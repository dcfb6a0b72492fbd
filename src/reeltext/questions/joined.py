"""A clip's question, asked of a long video in which the clip stands among others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reeltext.questions.video_text import VideoText, is_readable
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.study.records import Question
from reeltext.text.span import TextRole

_IN_THE_CLIP = "In the clip that shows {scene}: {question}"
_DESCRIBED = ("scene", "two_moments")
"""The kinds of question that describe their own moment, and so need not name their clip."""
_TOLD_BY_LOOKS: set[TextRole | None] = {"scene", "title", "body", "interface"}
"""Roles that a viewer, and so a question, does not tell apart."""
_MATCH_MARGIN = 0.025
"""A picture fits a description if its cosine is within this of the described moment's own."""
_QUOTED = re.compile(r'["“]([^"”]{2,})["”]')


@dataclass(frozen=True)
class Clip:
    """One source clip of a joined video."""

    text: VideoText
    pictures: PictureIndex | None


def unique_wording(question: Question, own: Clip, others: Sequence[Clip]) -> Question | None:
    """The question and its twin, naming their clip if need be. None if another clip fits too."""
    if question.kind in _DESCRIBED:
        return None if any(_fits(question, own, other) for other in others) else question
    twin = question.grounding_question
    if _quotes_one_clip(question.question, others) and (not twin or _quotes_one_clip(twin, others)):
        return question
    if not question.role or any(_fits(question, own, other) for other in others):
        return None
    if not question.scene:
        return question
    return replace(
        question,
        question=_IN_THE_CLIP.format(scene=question.scene, question=question.question),
        grounding_question=twin and _IN_THE_CLIP.format(scene=question.scene, question=twin),
    )


def _quotes_one_clip(wording: str, others: Sequence[Clip]) -> bool:
    quotes = _QUOTED.findall(wording)
    return any(not any(other.text.showing(quote) for other in others) for quote in quotes)


def _fits(question: Question, own: Clip, other: Clip) -> bool:
    """Whether the other clip has such a scene, and text of a like role to ask about."""
    windows = [(0.0, other.text.video.duration)]
    if question.scene and own.pictures and other.pictures:
        match = own.pictures.match(question.scene)[own.pictures.place(question.time or 0.0)]
        found = other.pictures.windows(
            other.pictures.match(question.scene) >= match - _MATCH_MARGIN
        )
        # Any other question describes its whole clip, so that one like moment is enough.
        windows = found if question.kind in _DESCRIBED or not found else windows
    roles = _TOLD_BY_LOOKS if question.role in _TOLD_BY_LOOKS else {question.role}
    blocks = other.text.blocks_during(windows)
    return any(
        is_readable(block) and (block.role in roles or not question.role) for block in blocks
    )
