"""Quoted questions for slides and screens: how a sentence ends."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.generators.roles import draft_on
from reeltext.questions.spread import spread
from reeltext.questions.video_text import is_legible
from reeltext.questions.wording import is_clean, squash, without_bullet
from reeltext.text.blocks import Block

_WORD = r"[^\s.:;!?]+"
_SENTENCE = re.compile(
    rf"(?:^|(?<=[.:!?] ))((?:{_WORD} ){{3}}[^\s.,:;!?]+) ((?:{_WORD} ){{1,12}}{_WORD})[.!?](?!\S)"
)
"""A sentence's first four words, and the rest."""
_FRAMES_PER_QUESTION = 10


def sentence_drafts(context: Context) -> Iterator[Draft]:
    screen, tried = context.screen, set[str]()
    most = _FRAMES_PER_QUESTION * context.settings.questions.per_video
    for time in islice(spread(context.key_times), most):
        for block in filter(is_legible, screen.blocks_during([(time, time + 1)])):
            for parts in _SENTENCE.finditer(without_bullet(block.text)):
                if (text := parts[0]) not in tried and text[0].isupper() and is_clean(text):
                    tried.add(text)
                    yield _draft(context, block, parts)


def _draft(context: Context, block: Block, parts: re.Match[str]) -> Draft:
    sentence, beginning, end = parts[0], parts[1], parts[2]

    def could_mean(other: Block) -> bool:
        """Whether it has a finished sentence that begins alike and ends otherwise."""
        others = _SENTENCE.finditer(without_bullet(other.text))
        return any(o[1] == beginning and squash(o[2]) != squash(end) for o in others)

    question = f'How does the sentence that begins "{beginning}" end?'
    draft = draft_on(
        block, context.screen, "quoted", question, noun="end", answer=end, could_mean=could_mean
    )
    twin = TWIN.format(subject=f'the whole sentence "{sentence}"')
    # The twin's target is the sentence's first showing, however the page has scrolled since.
    first = next(each for each in context.screen.blocks if sentence in each.text)
    return replace(draft, twin=twin, shown=(first.start, block.end))
