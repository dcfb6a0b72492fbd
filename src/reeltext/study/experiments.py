"""The tables that fine-tunes and their ablations leave."""

from dataclasses import dataclass
from typing import Literal

from reeltext.study.tables import Table

Arm = Literal["full", "no_it_rope", "no_time_prompt", "no_nupi"]


@dataclass(frozen=True, kw_only=True)
class Ablation:
    """A cell of the paper's Table 6 (task `grounding`) or Table 7 (task `needle`)."""

    ablation: str
    """The name of the fine-tune that has the full method."""
    arm: Arm
    model: str
    task: str
    metric: str
    window_minutes: int | None = None
    """Null for the row over all lengths."""
    value: float
    n: int
    n_videos: int
    ci_low: float | None = None
    ci_high: float | None = None
    chance: float | None = None
    frames: int
    unparsed: float | None = None
    """For grounding, the share of replies that name no time within the video."""
    difference: float | None = None
    """This arm less the full method, paired by question. Null for the full method."""
    difference_low: float | None = None
    difference_high: float | None = None
    seeds: int = 1
    """How many fine-tunes, alike but for their seed, the row is the mean of."""


@dataclass(frozen=True, kw_only=True)
class TrainingLoss:
    """One optimizer step of a fine-tune."""

    step: int
    stage: int
    learning_rate: float
    loss: float
    """The mean over the step's labelled tokens, in nats, before its update."""
    val_loss: float | None = None
    """The mean loss of a labelled token on the `val` split after this step, where measured."""


@dataclass(frozen=True, kw_only=True)
class ValidationScore:
    """A fine-tune's score beside its base model's, on one task of the `val` split."""

    task: str
    metric: str
    n: int
    n_videos: int
    chance: float
    base: float
    tuned: float
    gap: float
    """The tuned model's score less the base's, paired by question."""
    gap_low: float | None
    gap_high: float | None
    """The 95% interval, clustered by video. Null with too few videos."""
    beats_chance: bool
    """Whether the tuned model is above chance by more than such an interval."""


@dataclass(frozen=True, kw_only=True)
class ScalingLoss:
    """The answer loss of one way to stretch RoPE, in nats a token."""

    scaling: Literal["none", "pi", "ntk", "yarn", "searched"]
    search_loss: float | None
    """On the videos of the search, if it tried this one."""
    held_out_loss: float
    held_out_videos: int
    held_out_tokens: int
    frames: int
    evaluations: int


@dataclass(frozen=True, kw_only=True)
class ChannelScore:
    """One group of channels' part of the attention scores from a reply to the frames."""

    arm: Arm
    layer: int
    channels: str
    """`temporal` or `flat`. An arm without IT-RoPE is split the same way, as a control."""
    mean: float
    spread: float


ABLATIONS = Table("ablations", Ablation, ())
TRAINING_LOSS = Table("training_loss", TrainingLoss, ("finetune",))
VALIDATION_SCORES = Table("validation_scores", ValidationScore, ("finetune",))
SCALING_LOSS = Table("scaling_loss", ScalingLoss, ("finetune",))
CHANNEL_SCORES = Table("channel_scores", ChannelScore, ("finetune",))
