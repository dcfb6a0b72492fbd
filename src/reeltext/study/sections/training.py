"""The splits, the instruction sets and fine-tuning."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from reeltext.method.scheme import ItRope
from reeltext.models.spec import Guided, Section, TaskName


class SplitSettings(Section):
    """The shares of source videos, among those given no split, that are drawn by seed."""

    train: float = Field(default=0.0, ge=0, le=1)
    val: float = Field(default=0.0, ge=0, le=1)


def _ascending(bounds: tuple[int, int]) -> tuple[int, int]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the shortest length first")
    return bounds


class SetWeights(Section):
    """How often each example of a set appears in the mix."""

    video_text_cap: float = Field(default=1.0, ge=0, le=100)
    video_text_qa: float = Field(default=1.0, ge=0, le=100)
    video_time: float = Field(default=1.0, ge=0, le=100)
    elite_set: float = Field(default=1.0, ge=0, le=100)


class InstructionSettings(Section):
    """How the training videos become examples."""

    weights: SetWeights = SetWeights()
    turns: int = Field(default=32, ge=1)
    """The most questions in one example."""
    views_per_moment: float = Field(default=3.0, ge=0, le=100)
    """How many shuffles of a video's moments VideoTime draws, for each moment with new text."""
    views_per_minute: float = Field(default=0.0, ge=0, le=600)
    """How many stretches, in the order that they were filmed, it draws for each minute."""
    visible_only: bool = True
    """Leave out a question whose evidence is in none of the frames given."""
    time_answer: Literal["frame", "true"] = "frame"
    """Teach the time of the first frame given that shows the text, or its true first time."""
    captioner: str | None = None
    """The model that writes captions and dialogues. Without one, they list the timeline's text."""
    clip_seconds: Annotated[tuple[PositiveInt, PositiveInt], AfterValidator(_ascending)] = (60, 300)
    elite_tasks: tuple[TaskName, ...] = ("needle", "grounding")
    """The tasks whose test requests EliteSet teaches, if they have a reply to teach."""
    guided: Guided = None
    """Plan EliteSet on frames chosen by their text, as a model's file with this setting does."""


class NupiSettings(Section):
    """The search for RoPE factors that follows training."""

    evaluations: int = Field(default=0, ge=0, le=100_000)
    """The search's budget. With 0 there is no search, and the fine-tune has no factors."""
    frames: int = Field(default=160, ge=2)
    """The length to stretch to. It must be past the model's context."""
    videos: int = Field(default=2, ge=1)
    """How many videos the search sees. As many more are held out."""


class TrainingSettings(Section):
    """The recipe of a study's fine-tunes. A fine-tune's own file overrides it."""

    model: str = "smolvlm2-256m"
    learning_rate: float = Field(default=5e-4, gt=0)
    weight_decay: float = Field(default=0.1, ge=0)
    warmup: float = Field(default=0.01, ge=0, lt=1)
    epochs: int = Field(default=3, ge=1, le=1000)
    max_steps: int | None = Field(default=None, ge=1)
    """The most steps in all. The stages share them, and each still ends its schedule."""
    validations: int = Field(default=10, ge=0)
    """How often the loss on the `val` split is measured. The weights of the lowest are kept."""
    batch: int = Field(default=1, ge=1)
    rank: int = Field(default=16, ge=1, le=1024)
    alpha: float = Field(default=32.0, gt=0)
    targets: tuple[str, ...] = Field(default=("q_proj", "k_proj", "v_proj", "o_proj"), min_length=1)
    it_rope: ItRope = "off"
    seed: int = Field(default=0, ge=0, lt=2**63)
    gradient_checkpointing: bool | None = None
    """By default, only for large models and long examples."""
    checkpoint_seconds: float = Field(default=60.0, ge=0)
    nupi: NupiSettings = NupiSettings()
    ablation_seeds: int = Field(default=1, ge=1, le=20)
    """How many times an ablation trains each arm, from `seed` upward."""
