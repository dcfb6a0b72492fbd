"""A question as a generator proposes it, and the reasons for which it may not be kept."""

from collections.abc import Callable
from dataclasses import dataclass, field

from reeltext.study.records import QuestionKind
from reeltext.text.blocks import Block
from reeltext.text.span import Span, TextRole, Window

TWIN = "At what time does {subject} first appear?"
FIND_SCENE = "Find this scene: {scene}. {question}"


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A question as a generator proposes it, before the verifiers."""

    generator: str
    question: str
    answer: str
    twin: str
    time: float
    line: Span | None
    """The line or block that holds the answer. None where OCR found none that does."""
    target: str = ""
    """The text of that line whose first appearance the twin asks for."""
    anchor: str = ""
    """The on-screen words that pick out the place, if any do."""
    anchor_line: Span | None = None
    doubt: str | None = None
    kind: QuestionKind | None = None
    role: TextRole | None = None
    """That of the answer, where no line has it."""
    scene: str | None = None
    """The description of the picture that the question gives."""
    within: Window | None = None
    """The moment that the question also names, such as the clip's end or a time on its clock."""
    shown: Window | None = None
    """When the answer is on screen. None leaves it to the gates, which follow the anchor."""
    could_mean: Callable[[Block], bool] | None = field(default=None, compare=False)
    """Whether the question, its scene aside, could be taken to ask about another block."""

    @property
    def quotes(self) -> bool:
        return '"' in self.question


@dataclass(frozen=True)
class Rejection:
    """Why an attempt gave no question, as the funnel words it."""

    reason: str


@dataclass(frozen=True)
class Doubt(Rejection):
    """A verdict that keeps the question, and sends it to the front of the review queue."""
