"""A question as a generator proposes it."""

from dataclasses import dataclass

from reeltext.study.records import QuestionKind
from reeltext.text.blocks import Block
from reeltext.text.span import Window

TWIN = "At what time does {subject} first appear?"
"""The wording of a question's grounding twin."""


@dataclass(frozen=True)
class Excerpt:
    """Words on screen, with the block of text that holds them."""

    words: str
    block: Block


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A question that the verifiers have yet to check."""

    generator: str
    kind: QuestionKind
    question: str
    answer: Excerpt
    shown: Window
    """When the question can be answered from the screen."""
    quotes: tuple[Excerpt, ...] = ()
    """The on-screen words by which the question picks out its moment."""
    blank: Window | None = None
    """A stretch in which the answer's place must hold no text, as between two subtitles."""
    twin_subject: str | None = None
    """What the grounding twin would ask for, such as `the subtitle "Come in."`."""
