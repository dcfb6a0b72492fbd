"""Asks for the value in a line such as `Speaker: Ada Novak`."""

import re
from collections.abc import Iterator

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import MAX_LINES, as_block, stands_alone
from reeltext.questions.video_text import VideoText, is_legible
from reeltext.questions.wording import is_clean, without_bullet
from reeltext.text import layout

_LABELLED = re.compile(r"([^\W\d][\w '’-]{2,30}?) ?(?::\s+|:(?=[^\W\d]{2})|：)([^:=]+)")
_MAX_LABEL_WORDS, _MAX_VALUE_WORDS = 3, 4
_MAX_HEADING_GAP = 3
"""From a heading to the text under it, in heights of the heading."""
_UNLABELLED_ROLES = {"subtitle", "ticker", "clock"}
"""In these, a colon follows a speaker or a topic, and not a label."""


def label_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each line that is a short label, a colon, and a name or a number."""
    for line in text.spans:
        match = _LABELLED.fullmatch(without_bullet(line.text))
        if not (match and is_legible(line)) or line.moving:
            continue
        label, value = match[1], match[2].strip().rstrip(".")
        block, lines = as_block(line, text), text.at(line.time)
        if block.role in _UNLABELLED_ROLES or not (_is_label(label) and _is_value(value)):
            continue
        # As "Part 2: Results" does.
        is_above_all = line == lines[0] and layout.under(line, lines, _MAX_HEADING_GAP)
        heads_a_page = is_above_all or (block.role == "title" and len(lines) > 1)
        if len(lines) <= MAX_LINES and not heads_a_page and stands_alone(line, lines):
            yield Draft(
                generator="template:label",
                kind="quoted",
                question=f'What is written next to the label "{label}"?',
                answer=Excerpt(value, block),
                shown=(line.start, line.end),
                quotes=(Excerpt(label, block),),
                twin_subject=f'"{value}", next to the label "{label}",',
            )


def _is_label(words: str) -> bool:
    return is_clean(words) and len(words.split()) <= _MAX_LABEL_WORDS


def _is_value(words: str) -> bool:
    """Whether it is a name or a quantity, rather than the start of a sentence."""
    tokens = words.split()
    is_name = not any(token[0].islower() for token in tokens)
    is_quantity = bool(re.match(r"\W?\d", words))
    return is_clean(words) and len(tokens) <= _MAX_VALUE_WORDS and (is_name or is_quantity)
