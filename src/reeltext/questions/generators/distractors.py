"""Wrong options for a question: texts of its answer's role and form, from the same video."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from rapidfuzz.fuzz import partial_ratio

from reeltext.questions.video_text import VideoText, is_legible
from reeltext.questions.wording import digits, is_clean
from reeltext.study.records import Question
from reeltext.text.blocks import Block, is_unspaced
from reeltext.text.likeness import letters

_MAX_LENGTH_RATIO = 2.5
_MAX_SHORT_CHARACTERS = 8
_MIN_ALIKE_PERCENT = 75
_EDGES = " .,:;!?"


def distractors(
    question: Question, text: VideoText, questions: Sequence[Question], most: int, draw: Random
) -> list[str]:
    """Up to `most` wrong options, from other moments. Those most like the answer come first."""
    answer, time = question.answers[0], question.time
    if time is None or not letters(answer) or question.dataset:
        return []
    beside = list(dict.fromkeys(map(text.block_of, text.at(time))))
    own = max(beside, key=lambda block: _likeness(answer, block.text), default=None)
    role = question.role or (own and own.role)
    is_part = own is not None and len(letters(answer)) < 0.8 * len(letters(own.text))
    # Other questions' answers have been read twice, and are cut as this one is.
    verified = [other.answers[0] for other in questions if other.role == role and not other.doubt]
    read = [
        piece
        for block in text.blocks
        if block.role == role and is_legible(block)
        for piece in _pieces(block, len(answer.split()) if is_part else None)
        if is_unspaced(piece) or is_clean(piece)
    ]
    candidates = [each for each in dict.fromkeys(verified + read) if _has_form_of(each, answer)]
    draw.shuffle(candidates)
    candidates.sort(key=lambda each: (_form(each) != _form(answer), each not in verified))
    # A question on a scoreboard names its cell, so the other cells are wrong for certain.
    could_be_meant = [] if role == "scoreboard" and question.kind else beside
    taken = [*question.answers, question.question, *(block.text for block in could_be_meant)]
    chosen: list[str] = []
    for candidate in candidates:
        if len(chosen) < most and not any(_repeats(candidate, one) for one in taken + chosen):
            chosen.append(candidate)
    return chosen


def _pieces(block: Block, words: int | None) -> Iterator[str]:
    """A block's text, and each run of `words` words in it if the answer is part of a block."""
    yield block.text.strip(_EDGES)
    for line in block.lines if words else ():
        tokens = line.text.split()
        for first in range(len(tokens) - (words or 0) + 1):
            yield " ".join(tokens[first:][:words]).strip(_EDGES)


def _has_form_of(candidate: str, answer: str) -> bool:
    """Whether an option looks like the answer. A number among words would give it away."""
    short, long = sorted((len(candidate), len(answer)))
    fits = long <= _MAX_LENGTH_RATIO * short and _kind(candidate) == _kind(answer)
    return fits and (
        len(answer) > _MAX_SHORT_CHARACTERS or bool(digits(candidate)) == bool(digits(answer))
    )


def _kind(text: str) -> tuple[object, ...]:
    """A key that tells words from figures, and a score such as 1-0 from a time such as 11:40."""
    return is_unspaced(text), any(map(str.isalpha, text)) or re.sub(r"\d+", "0", text)


def _form(text: str) -> tuple[object, ...]:
    return text.isupper(), text[:1].isupper(), bool(digits(text))


def _repeats(candidate: str, other: str) -> bool:
    """Whether it could be a reading of the other text, or of a part of it."""
    if not any(map(str.isalpha, candidate)):
        return digits(candidate) in map(digits, [other, *other.split()])
    return len(letters(other)) > 2 and _likeness(candidate, other) >= _MIN_ALIKE_PERCENT


def _likeness(one: str, other: str) -> float:
    return partial_ratio(letters(one), letters(other))
