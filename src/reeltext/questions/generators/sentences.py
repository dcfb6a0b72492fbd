"""Quoted questions for slides and screens: how a sentence ends."""

import re
from collections.abc import Iterator

from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.generators.templates import is_quotable
from reeltext.questions.spread import spread
from reeltext.questions.wording import is_clean, without_bullet

_SENTENCE = re.compile(
    r"((?:[^\s.:;!?]+ ){3}[^\s.,:;!?]+) ((?:[^\s.:;!?]+ ){2,10}[^\s.:;!?]+)[.!?]"
)
"""One sentence alone on its line: its first four words, and the rest."""


def sentence_drafts(context: Context) -> Iterator[Draft]:
    """One from each key frame that has a new one."""
    tried: set[str] = set()
    for time in spread(context.key_times):
        for line in filter(is_quotable, context.screen.at(time)):
            text = without_bullet(line.text)
            parts = _SENTENCE.fullmatch(text)
            if parts and text[0].isupper() and is_clean(text) and text not in tried:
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
                break
