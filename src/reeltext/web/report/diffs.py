"""How a reply differs from its reference, in the units that its metric compares."""

from collections.abc import Mapping, Sequence
from typing import Any

from Levenshtein import opcodes
from rapidfuzz.distance import Indel

from reeltext.metrics.anls import normalise, similarity
from reeltext.metrics.error_rates import tidy
from reeltext.metrics.events import compared_values, label_in
from reeltext.metrics.unicode import comparable

_MIN_SHARED_CHARACTERS = 3
Diff = list[str | tuple[str, str]]
"""Stretches that agree, and pairs of what the reference has and what the reply has in its place."""


def character_diff(reference: str, reply: str) -> Diff:
    """The fewest edits, as ANLS and CER count them; but texts that share only stray letters,
    whose matches would mislead the eye, are one replacement."""
    pieces: Diff = []
    for edit, start, end, reply_start, reply_end in opcodes(reference, reply):
        missing, extra = reference[start:end], reply[reply_start:reply_end]
        if edit == "equal":
            pieces.append(missing)
        elif pieces and isinstance(last := pieces[-1], tuple):
            pieces[-1] = (last[0] + missing, last[1] + extra)
        else:
            pieces.append((missing, extra))
    kept = sum(
        len(piece)
        for piece in pieces
        if isinstance(piece, str) and len(piece) >= _MIN_SHARED_CHARACTERS
    )
    related = 2 * kept >= min(len(reference), len(reply)) or similarity(reference, reply) >= 0.5
    return pieces if related else [(reference, reply)]


def values_diff(truth: Sequence[str], reported: Sequence[str]) -> Diff:
    """Whole values, matched in order as event F1 matches them."""
    pieces: Diff = []
    for edit in Indel.opcodes(truth, reported):
        lacking = ", ".join(truth[edit.src_start : edit.src_end])
        added = ", ".join(reported[edit.dest_start : edit.dest_end])
        pieces += [lacking if edit.tag == "equal" else (lacking, added), ", "]
    return pieces[:-1]


def diff_of(item: Mapping[str, Any], prediction: str) -> Diff:
    """Between the texts as the task's metric sees them, and against the nearest of the answers."""
    if values := item.get("values"):
        reported, truth = compared_values(prediction, values, label_in(item["question"]))
        return values_diff(truth, reported)
    if "values" in item:
        return []  # Only a judge scores a reference in prose, and it compares no letters.
    if "answers" not in item:
        return character_diff(tidy(comparable(item["expected"])), tidy(comparable(prediction)))
    guess = normalise(prediction)
    nearest = max(map(normalise, item["answers"]), key=lambda answer: similarity(guess, answer))
    return character_diff(nearest, guess)
