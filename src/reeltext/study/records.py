"""The rows of a study's tables. Their fields are the tables' columns."""

from dataclasses import dataclass
from typing import Literal

from reeltext.text.span import Box, Sample, Span, TextRole
from reeltext.video.facts import STILL_SECONDS

Split = Literal["train", "val", "test"]
VideoStatus = Literal[
    "ok", "partial", "duplicate", "missing", "unreadable", "gone", "blocked", "retry"
]
ReviewState = Literal["unreviewed", "accepted", "edited", "added"]
QuestionKind = Literal["scene", "role", "order", "quoted", "two_moments"]
"""What picks out the answer: a described picture, the text's role, its turn, quoted words, or
something that is seen at another moment."""
RENAMED = "~~"
"""Between an item's published id and its benchmark's label, where two benchmarks share an id."""
_NOT_FROM_A_MODEL = {"exact", "import", "reviewer"}


@dataclass(frozen=True, kw_only=True)
class Video:
    """One row of the manifest, as ingest found it."""

    video_id: str
    source: str
    subdomain: str | None = None
    split: Split = "test"
    start: float | None = None
    end: float | None = None
    build: bool = True
    """Whether its text is read and questions are written from it; not so for an imported set's."""
    status: VideoStatus
    cause: str = ""
    path: str = ""
    """The file to decode: absolute, or relative to the study for downloads and cuts."""
    source_hash: str = ""
    """The SHA-256 of the whole source file, which all its cuts share."""
    key: str = ""
    """The content key of this video: its source's bytes and its cut."""
    duration: float = 0.0
    width: int = 0
    height: int = 0
    codec: str = ""

    @property
    def usable(self) -> bool:
        return self.status in {"ok", "partial"}

    @property
    def is_still(self) -> bool:
        return self.duration <= STILL_SECONDS


@dataclass(frozen=True, kw_only=True)
class VideoSample(Sample):
    """A sampled moment of one video's timeline."""

    video_id: str


@dataclass(frozen=True, kw_only=True)
class VideoSpan(Span):
    """A line of text in one video, and the time for which it shows."""

    video_id: str


@dataclass(frozen=True, kw_only=True)
class Shot:
    """A stretch of a video between two cuts."""

    video_id: str
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class KeyFrame:
    """A frame that questions may be written from."""

    video_id: str
    time: float


@dataclass(frozen=True, kw_only=True)
class FunnelCount:
    """How many of a video's frames or questions met one fate at one step."""

    video_id: str
    unit: Literal["frames", "questions"]
    step: str
    reason: str | None
    """Why they were dropped; null for those that the step kept."""
    count: int


@dataclass(frozen=True, kw_only=True)
class Item:
    """Anything that models are scored on, and that a person can review."""

    id: str
    """Unique in the study, and the same after a rebuild."""
    video_id: str
    generator: str
    """Such as `template:label`, `designer`, `draft`, `exact`, `import` or `reviewer`."""
    made_by: tuple[str, ...] = ()
    """The models that read, filtered, designed or drafted for it."""
    doubt: str | None = None
    """Why a person should look at it first."""
    review: ReviewState = "unreviewed"
    reviewer: str | None = None
    tags: tuple[str, ...] = ()
    """Those that people gave it. `tags.tags_of` adds the builder's."""
    reply_tokens: int = 0
    """The least room that a reply gets, where the answer is too long for the task's own limit."""

    @property
    def published_id(self) -> str:
        """The item's id as its author had it, which seeds its draws in every study."""
        return self.id.partition(RENAMED)[0]

    @property
    def model_labelled(self) -> bool:
        """Generated, and not yet seen by a person."""
        return self.review == "unreviewed" and self.generator not in _NOT_FROM_A_MODEL


@dataclass(frozen=True, kw_only=True)
class Question(Item):
    """A needle question, with its grounding twin."""

    question: str
    answers: tuple[str, ...]
    time: float | None = None
    """When the answer is on screen. Without it, the question is asked over the whole clip."""
    start: float | None = None
    """When the text first appears: the grounding target."""
    end: float | None = None
    box: Box | None = None
    grounding_question: str | None = None
    dataset: str | None = None
    """The public set that it comes from, whose official rules score it."""
    kind: QuestionKind | None = None
    role: TextRole | None = None
    """That of the text that it asks about."""
    scene: str | None = None
    """A description of the picture at `time`, which tells its clip from others."""
    scoring: str | None = None
    """Which of its public set's rules scores it, where the set has several."""
    second_time: float | None = None
    """For the kind `two_moments`, when the other half of the evidence is on screen."""
    rivals: tuple[float, ...] = ()
    """The times of the other moments that the checker saw, and found not to give another answer."""


@dataclass(frozen=True, kw_only=True)
class DynamicsReference(Item):
    """A value that changes in place, over one clip."""

    question: str
    reference: str
    values: tuple[str, ...]
    times: tuple[float, ...]
    """When each value first shows, on the video's clock."""
    start: float
    end: float
    box: Box | None = None


@dataclass(frozen=True, kw_only=True)
class FrameReference(Item):
    """All the text of one frame."""

    time: float
    reference: str
    category: str | None = None


@dataclass(frozen=True, kw_only=True)
class ClipCaption(Item):
    """A training clip's text in words, and a dialogue about it."""

    start: float
    end: float
    caption: str
    questions: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Moment(Item):
    """A described stretch of a training video."""

    description: str
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class JoinedClip:
    """A clip of a joined video. The rows of one joined video are in their order of play."""

    video_id: str
    joined_key: str
    """The content key of the joined video."""


@dataclass(frozen=True, kw_only=True)
class JoinedQuestion:
    """How one of a clip's questions is worded in a joined video."""

    id: str
    video_id: str
    joined_key: str
    original: str
    """A hash of the question's own wording. Once that is edited, this row no longer applies."""
    question: str | None
    """Null where it is not asked, since another clip would answer it too."""
    grounding_question: str | None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.id, self.joined_key, self.original
