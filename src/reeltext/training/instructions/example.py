"""A training example: one view of a video, and the turns that follow it (Table 8)."""

from dataclasses import dataclass
from typing import Literal

from reeltext.models.spec import TimePrompt
from reeltext.study.tables import Table
from reeltext.text.span import Box

SetName = Literal["video_text_cap", "video_text_qa", "video_time", "elite_set"]
STAGES: dict[SetName, int] = {
    "video_text_cap": 1,
    "video_text_qa": 1,
    "video_time": 1,
    "elite_set": 2,
}


@dataclass(frozen=True, kw_only=True)
class Example:
    """A row of an instruction set: a view, and the turns that are taught on it."""

    id: str
    """Made from its content. The mix has an example of weight 2 twice, under one id."""
    set_name: SetName
    stage: int
    kind: str
    """`needle`, `grounding` or `caption`."""

    video_ids: tuple[str, ...]
    """One video, or those that are joined, in order. The next three columns go with this one."""
    video_keys: tuple[str, ...]
    source_hashes: tuple[str, ...]
    source_ids: tuple[str, ...]
    clip_starts: tuple[float, ...] = ()
    """The stretch of each video that is joined. Empty for one video, on its own clock."""
    clip_ends: tuple[float, ...] = ()

    times: tuple[float, ...]
    crops: tuple[Box, ...] = ()
    max_side: int
    slices: int
    time_prompt: TimePrompt
    duration: float

    prompts: tuple[str, ...]
    """The user's turns. The view's frames and time prompt come before the first."""
    replies: tuple[str, ...]
    """The assistant's turns, which alone carry loss."""
    dialogue: bool
    """Whether each turn sees the earlier ones. If not, each follows the view alone."""
    item_ids: tuple[str, ...]
    """The question, moment or caption that each turn was made from."""
    model_labelled: bool
    """Whether any turn was generated and has not been reviewed."""


SETS: dict[SetName, Table[Example]] = {name: Table(name, Example, ()) for name in STAGES}
INSTRUCTION_SET = Table("instruction_set", Example, ())
