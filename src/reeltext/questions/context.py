"""What generators and verifiers are, and what they are given of a video."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Protocol

from reeltext.asking.request import Ask
from reeltext.questions.descriptions import Describer
from reeltext.questions.draft import Draft, Rejection
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.video_text import VideoText
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.study.settings import Settings


@dataclass(frozen=True)
class Context:
    """One video's text, key frames and pictures, with the study's settings and models."""

    screen: VideoText
    key_times: Sequence[float]
    settings: Settings
    ask: Ask
    reader: FrameReader | None = None
    """None where the spans are exact, and need no second reading."""
    pictures: PictureIndex | None = None
    """None where scenes are off."""

    @cached_property
    def describer(self) -> Describer | None:
        if self.pictures is None:
            return None
        return Describer(self.screen, self.pictures, self.settings, self.ask)


class Generator(Protocol):
    """A source of drafts. One serves one video, and each call goes on where the last ended."""

    def propose(self, context: Context, count: int) -> Sequence[Draft | Rejection]:
        """The outcomes of up to `count` attempts; none once it has nothing more to try."""


class Verifier(Protocol):
    """A check that drafts must pass, whichever generator wrote them."""

    def verify(self, context: Context, drafts: Sequence[Draft]) -> Sequence[Rejection | None]:
        """A verdict for each draft, which is None for a sound one."""


class Stream:
    """A generator made from a function that yields its attempts, the most wanted first."""

    def __init__(self, attempts: Callable[[Context], Iterator[Draft | Rejection]]) -> None:
        self._attempts = attempts
        self._begun: Iterator[Draft | Rejection] | None = None

    def propose(self, context: Context, count: int) -> Sequence[Draft | Rejection]:
        self._begun = self._begun or self._attempts(context)
        return list(islice(self._begun, count))


@dataclass(frozen=True)
class Each:
    """A verifier made from a function that judges one draft at a time."""

    judge: Callable[[Context, Draft], Rejection | None]

    def verify(self, context: Context, drafts: Sequence[Draft]) -> Sequence[Rejection | None]:
        return [self.judge(context, draft) for draft in drafts]
