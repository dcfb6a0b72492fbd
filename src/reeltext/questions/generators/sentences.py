"""Quoted questions for slides and screens: how a sentence ends."""

import re
from collections.abc import Iterator

from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.generators.templates import is_quotable
from reeltext.questions.spread import spread
from reeltext.questions.wording import is_clean, without_bullet

_WORD = r"[^\s.:;!?]+"
_SENTENCE = re.compile(
    rf"(?:^|(?<=[.:!?] ))((?:{_WORD} ){{3}}[^\s.,:;!?]+) ((?:{_WORD} ){{1,10}}{_WORD})[.!?](?!\S)"
)
"""A sentence within one line: its first four words, and the rest."""


def sentence_drafts(context: Context) -> Iterator[Draft]:
    tried: set[str] = set()
    for time in spread(context.key_times):
        for line in filter(is_quotable, context.screen.at(time)):
            parts = _SENTENCE.search(without_bullet(line.text))
            if parts and (text := parts[0]) not in tried and text[0].isupper() and is_clean(text):
                tried.add(text)
                yield Draft(
                    generator="template:sentence",
                    kind="quoted",
                    question=f'How does the sentence that begins "{parts[1]}" end?',
                    answer=parts[2],
                    twin=TWIN.format(subject=f'the whole sentence "{text}"'),
                    time=line.time,
                    line=line,
                    target=text,
                    anchor=parts[1],
                    anchor_line=line,
                )
