"""A request: a video, a list of frame times and a prompt."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

from reeltext.asking.collage import Collage, Layout
from reeltext.asking.crops import Cropped
from reeltext.files import content_key
from reeltext.models.protocol import Answer, FrameSource
from reeltext.models.spec import TimePrompt
from reeltext.text.span import Box


@dataclass(frozen=True, kw_only=True)
class View:
    """What a model is shown. Requests with equal views are answered as one group."""

    video: FrameSource | None = None
    times: tuple[float, ...] = ()
    crops: tuple[Box, ...] = ()
    """For each time, the part of its frame that is shown; or none, for whole frames."""
    max_side: int = 512
    slices: int = 1
    time_prompt: TimePrompt = "none"
    duration: float = 0.0
    """The length that the time prompt states."""
    clip_seconds: float | None = None
    """If set, the frames are given as one video of this length, not as pictures."""
    layout: Layout | None = None
    """If set, the pictures are these pages, and `times` are the pages' numbers."""

    @property
    def pixels(self) -> FrameSource | None:
        """The video, seen through the crops or laid out as pages."""
        if self.video and self.layout:
            return Collage(self.video, self.layout)
        if self.video is None or not self.crops:
            return self.video
        return Cropped(self.video, tuple(zip(self.times, self.crops, strict=True)), self.max_side)

    @cached_property
    def key(self) -> str:
        content = self.pixels.key if self.pixels else None
        times = [float(time) for time in self.times]
        shown = [content, times, self.max_side, self.slices, self.time_prompt, float(self.duration)]
        return content_key(*shown, *([self.clip_seconds] if self.clip_seconds else []))

    def thinned(self, count: int) -> "View":
        """This view with at most `count` frames: the middle one of each equal stretch."""
        total = len(self.times)
        if total <= count:
            return self
        return self.only(
            self.times[(2 * place + 1) * total // (2 * count)] for place in range(count)
        )

    def without_frames(self) -> "View":
        return replace(self.only(()), video=None)

    def only(self, times: Iterable[float]) -> "View":
        """This view with only the frames at `times`, each cropped as before."""
        kept, boxes = tuple(times), dict(zip(self.times, self.crops, strict=False))
        return replace(self, times=kept, crops=tuple(boxes[time] for time in kept if boxes))


@dataclass(frozen=True, kw_only=True)
class Request:
    """A prompt about a view. Its key names its stored answer."""

    view: View = View()
    prompt: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    may_be_empty: bool = False
    """Whether an empty reply is the right one, and so no sign of a fault."""
    replicate: int = 0
    """Which run of a model with `repeats` asks it, from 0. Each run has its own answer."""
    cited_time: float | None = None
    """Where a search chose the frames, the moment that it ranked first. It is not in the key."""

    @cached_property
    def key(self) -> str:
        run = [self.replicate] if self.replicate else []
        return content_key(self.view.key, self.prompt, self.max_tokens, self.schema, *run)


@dataclass(frozen=True)
class Outcome:
    """A request's answer, and what the model was shown to give it."""

    answer: Answer
    times: tuple[float, ...]
    """The frames really given."""
    fit: str = "whole"
    """What became of the request's frames: `whole`, `thin`, `extrapolate` or `overflow`."""


class Ask(Protocol):
    """A function that puts requests to a named model."""

    def __call__(self, model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
        """One outcome for each request, in order, from the store where it can be.

        What failed, or lay past the spending cap, has the status `error`, and what waits for an
        offline model has `pending`. The next call asks both again.
        A reply holds no reasoning: that is in its answer's `reasoning`.
        """
