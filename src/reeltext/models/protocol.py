"""What every model is given, and what it gives back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from PIL.Image import Image

Status = Literal["ok", "refused", "truncated", "overflow", "error", "pending"]
UNANSWERED: tuple[Status, ...] = ("error", "pending")
"""The statuses that are neither stored nor scored. The next run asks such a request again."""


class FrameSource(Protocol):
    """The pixels of one video."""

    @property
    def key(self) -> str:
        """A hash of the video's content."""

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of an upright frame."""

    def frames_at(self, times: Sequence[float], max_side: int | None = None) -> Iterator[Image]:
        """The RGB frame on show at each of the ascending `times`, shrunk to `max_side`."""


@runtime_checkable
class Edit(Protocol):
    """A source of frames that is cut from other videos, and shares frames with other such cuts."""

    def frame_key(self, time: float) -> str:
        """A name for the frame at a time, which it has in every cut."""


@dataclass(frozen=True)
class Frame:
    """A stand-in for one frame among a prefix's parts. It is decoded only when needed."""

    time: float


@dataclass(frozen=True)
class Prefix:
    """The start of the user's turn, which a group's prompts share: frames and text, in order."""

    video: FrameSource | None
    parts: tuple[Frame | str, ...]
    max_side: int
    """The longest side of a frame, in pixels."""
    slices: int = 1
    """The most tiles that a model may cut a frame into. 1 is the whole frame as one view."""
    clip_seconds: float | None = None
    """If set, the frames come first and are given as one video of this length, not as pictures."""

    @property
    def times(self) -> list[float]:
        return [part.time for part in self.parts if isinstance(part, Frame)]

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


@dataclass(frozen=True)
class Prompt:
    """The end of the user's turn, after the prefix. Its text is never read as markup."""

    key: str
    """The name under which its answer is returned."""
    text: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply, for models that can be held to one."""
    temperature: float = 0.0
    """Above 0, a local model samples its reply, with `key` as the seed."""


@dataclass(frozen=True)
class Group:
    """Prompts that share one prefix."""

    prefix: Prefix
    prompts: tuple[Prompt, ...]


@dataclass(frozen=True)
class Usage:
    """The tokens and dollars of one request."""

    input_tokens: int = 0
    """The whole input, whether or not a provider's cache served it."""
    output_tokens: int = 0
    usd: float = 0.0
    reasoning_tokens: int = 0
    """The part of the output that was thinking, where the model says."""


@dataclass(frozen=True)
class Answer:
    """A model's reply to one prompt, with its status."""

    status: Status
    reply: str = ""
    """The model's own words, never the text of an error."""
    detail: str = ""
    """Why the status is not `ok`."""
    usage: Usage = Usage()
    seconds: float = 0.0
    """This answer's share of the time spent."""
    view_size: tuple[int, int] | None = None
    """The width and height at which the model was given each frame."""
    engine: str = ""
    """How the model ran, such as `packed, cpu, bfloat16`."""
    reasoning: str = ""
    """What the model thought before its reply."""
    served_by: str = ""
    """The name of the model that replied, as its server gave it."""
    frames_that_fit: int | None = None
    """With the status `overflow`, how many frames to try next, if the model can tell."""


class Model(Protocol):
    """The interface of every model, whether local, hosted, offline or written in Python.

    Creating one must be cheap, so weights and clients load on first use.
    """

    def fits(self, group: Group) -> bool:
        """Whether each prompt, with its reply, is within the model's limits. Decodes nothing."""

    def estimate(self, group: Group) -> list[Usage]:
        """Each prompt's tokens and dollars, for a reply of full length.

        Decodes and asks nothing.
        """

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        """Answer every prompt once, yielding answers by key as soon as they end.

        Groups are taken only as there is room for them. A passing failure is an `error` answer. A
        lasting one, such as a bad key, raises `ReeltextError`.
        """
