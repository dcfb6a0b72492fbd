"""The rows that every task's predictions and scores share."""

from dataclasses import dataclass
from typing import Literal

from reeltext.models.protocol import Status
from reeltext.study.records import ReviewState
from reeltext.text.span import Box

Role = Literal["protocol", "guided", "agent", "baseline", "floor", "ceiling", "human", "mixed"]
"""What kind of row a score belongs to. Only `protocol` rows are ranked with the papers'.

- `protocol`: a model on the frames that the protocol samples.
- `guided`: a model on frames chosen by their text.
- `agent`: a model that searched the video and chose its own frames.
- `mixed`: on the leaderboard, a model that replied under several names, and so is not ranked.
- `baseline`: no vision model at all: random, the best constant time, a look-up in the timeline.
- `floor`: a model given no frames.
- `ceiling`: a model given the evidence frame alone, or the best that the sampled frames allow.
- `human`: people, who were given the video.
"""

CITING: tuple[Role, ...] = ("guided", "agent")
"""The roles that search for their evidence, and so are scored on it too."""

Cause = Literal["not_sampled", "unreadable", "lost", "unparsed", "past_end", "refused", "too_long"]
"""Why an answer was missed.

- `not_sampled`: the evidence was in no frame that the model was given.
- `unreadable`: it was given, but the model fails on that frame alone too.
- `lost`: the model reads that frame alone, and lost it among the others.
- `unparsed`, `refused`: the reply held no time, or there was none.
- `past_end`: the reply named a time after the end of the video.
- `too_long`: the request was past the model's limits, or the reply past its own.
"""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What a model answered to one request, and what that cost."""

    id: str
    """The item's id."""
    video_id: str
    window_minutes: int | None = None
    status: Status | None = None
    """Null where the model has not been asked."""
    reply: str = ""
    fit: str = "whole"
    n_frames: int = 0
    frame_width: int | None = None
    frame_height: int | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0
    elapsed: float | None = None
    engine: str = ""
    settings: str = ""
    """The settings that made the request, as JSON."""
    reasoning: str = ""
    """What the model thought. In a prediction, any that it wrote into its reply is still there."""
    reasoning_tokens: int = 0
    served_by: str = ""
    """The name of the model that replied, as its server gave it."""
    replicate: int = 0
    """Which run of a model with `repeats` this is, from 0."""
    cited_time: float | None = None
    """The one moment that a row with its own search gives as the evidence for its answer."""

    @property
    def has_words(self) -> bool:
        """Whether there is a reply to score. A refusal or an overflow is simply wrong."""
        return self.status in {"ok", "truncated"}


@dataclass(frozen=True, kw_only=True)
class Prediction(Reply):
    """A reply, with the request that it answers."""

    request_key: str
    prompt: str
    times: tuple[float, ...] = ()
    """The frames that the model was given."""
    crops: tuple[Box, ...] = ()
    """For each time, the part of its frame that was shown; or none, for whole frames."""
    max_side: int | None = None
    """What the frames were shrunk to."""
    detail: str = ""
    steps: str = ""
    """For an agent, its notes, searches and frames in each turn, as JSON."""
    answerer: str | None = None
    """Tells the model as it then was from the same file once edited."""

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.id, self.window_minutes, self.request_key


@dataclass(frozen=True, kw_only=True)
class Scored(Reply):
    """The columns that every task's scores have."""

    source_hash: str
    """Cuts of one source video count as one video in intervals."""
    subdomain: str | None = None
    review: ReviewState = "unreviewed"
    tags: tuple[str, ...] = ()
    model_labelled: bool = False
    helped_build: bool = False
    judge: str | None = None
    judged_itself: bool = False
    role: Role = "protocol"
    """The same on all rows of one `model`."""
    reference_to: str | None = None
    """The model whose floor or ceiling this is."""
    missed: bool | None = None
    """Whether the answer counts as wrong. Null where it is unscored."""
    cause: Cause | None = None
    """Null for a hit, on baselines and controls, and where the cause cannot be told yet."""
    needle_place: float | None = None
    """Where a needle's evidence lies in its window, from 0 (the start) to 1 (the end)."""
    evidence_shown: bool | None = None
    """Whether some frame that the model was given shows the evidence. Null where unknown."""
    full_size: bool | None = None
    """Whether the frames were given as large as the video has them."""
    grounded_accuracy: float | None = None
    """Whether it is right and `cited_time` shows the evidence. Only for `CITING` rows."""
    chance_grounded_accuracy: float | None = None
    """That of a guessed answer together with a random moment of the window."""


ELSEWHERE = "elsewhere"
"""The engine of predictions that were imported."""
