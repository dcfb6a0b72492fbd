"""Asks about the captions that are laid over the lower third of the picture."""

import re
from collections.abc import Iterator

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import as_block
from reeltext.questions.video_text import VideoText, is_legible
from reeltext.text import layout
from reeltext.text.blocks import Block, word_count
from reeltext.text.boxes import centre, width
from reeltext.text.likeness import letters
from reeltext.text.span import Span

_NAME = re.compile(r"(?:(?:Dr|Mrs?|Ms|Prof)\.? )?[A-Z][^\W\d]+(?: [A-Z]\.)?(?: [A-Z][\w'’-]+){1,2}")
_NOT_A_NAME = re.compile(r"(?i)\b(?:news|live|breaking|update|story|report|the|of|and|in|on)\b")
_JOB = re.compile(
    r"(?i)\b(?:analyst|anchor|artist|author|ceo|cfo|chair(?:man|woman)?|chef|coach|commissioner"
    r"|consultant|coordinator|correspondent|cto|curator|designer|developer|director|doctor"
    r"|economist|editor|engineer|founder|governor|head of|historian|host|journalist|lawyer"
    r"|lecturer|manager|mayor|minister|nurse|officer|owner|president|principal|producer|professor"
    r"|reporter|researcher|resident|scientist|secretary|senator|specialist|spokes\w+|student"
    r"|teacher|volunteer)\b"
)
"""A line with such a word, under a line like a name, tells who a person is."""
_MAX_JOB_WORDS = 8
_MIN_HEADLINE_WORDS = 4
_MIN_RIVAL_WIDTH = 0.2
"""A text low in the picture that spans this share of the frame could be taken for the caption."""
_SLACK_SECONDS = 1.5


def name_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each caption of two lines that gives a person's name and their job."""
    for name in filter(is_legible, text.spans):
        is_name = _NAME.fullmatch(name.text) and not _NOT_A_NAME.search(name.text)
        if not (is_name and _is_in_lower_third(name, text)) or _JOB.search(name.text):
            continue
        lines = text.at((name.start + name.end) / 2)
        below = layout.under(name, lines, reach=1)
        if len(below) != 1 or layout.under(job := below[0], lines, reach=1):
            continue
        is_together = max(abs(job.start - name.start), abs(job.end - name.end)) <= _SLACK_SECONDS
        if is_together and _JOB.search(job.text) and word_count(job.text) <= _MAX_JOB_WORDS:
            yield Draft(
                generator="template:name",
                kind="role",
                question=f'Whose name does the caption give with "{job.text}"?',
                answer=Excerpt(name.text, as_block(name, text)),
                shown=(max(name.start, job.start), min(name.end, job.end)),
                quotes=(Excerpt(job.text, as_block(job, text)),),
                twin_subject=f'the name "{name.text}"',
            )


def headline_drafts(text: VideoText) -> Iterator[Draft]:
    """One draft, if a single headline stands in the lower third of the whole video."""
    wide = [
        block
        for block in text.blocks
        if _is_in_lower_third(block, text)
        and width(block.box) >= _MIN_RIVAL_WIDTH * text.video.width
    ]
    headline = max(filter(_is_headline, wide), key=lambda b: b.end - b.start, default=None)
    if headline and all(letters(block.text) in letters(headline.text) for block in wide):
        yield Draft(
            generator="template:headline",
            kind="role",
            question="What does the caption at the bottom of the screen say?",
            answer=Excerpt(headline.text, headline),
            shown=(headline.start, headline.end),
            twin_subject=f'the caption "{headline.text}"',
        )


def _is_headline(block: Block) -> bool:
    return block.role == "title" and word_count(block.text) >= _MIN_HEADLINE_WORDS


def _is_in_lower_third(line: Span, text: VideoText) -> bool:
    return not line.moving and centre(line.box)[1] > text.video.height * 2 / 3
