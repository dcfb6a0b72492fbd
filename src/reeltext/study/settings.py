"""A study's settings: `study.toml`, laid over the preset that it names."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, ValidationError

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import read_toml
from reeltext.models.spec import QuestionPrompt, Section, TaskName, TimePrompt
from reeltext.models.variants import overlay as overlay
from reeltext.study.sections.building import (
    DownloadSettings,
    JoinSettings,
    QuestionSettings,
    TimelineSettings,
)
from reeltext.study.sections.operation import AutomationSettings, CheckSettings, ServiceSettings
from reeltext.study.sections.training import (
    InstructionSettings,
    SplitSettings,
    TrainingSettings,
)

FORMAT = 2
NEEDLE_FPS = 0.5
"""The rate at which TextVidBench samples a window."""
Preset = Literal["quick", "full", "paper"]


class FrameSettings(Section):
    """How large a video task's frames are."""

    size: int = Field(default=768, ge=32)
    slices: int = Field(default=1, ge=1)


class NeedleSettings(Section):
    """The windows, frames and prompt of a question on a video."""

    window_minutes: tuple[Annotated[int, Field(ge=1)], ...] = Field(default=(2, 10), min_length=1)
    windows: Literal["shared", "independent"] = "shared"
    fps: float = Field(default=NEEDLE_FPS, gt=0, le=10)
    max_frames: int = Field(default=32, ge=1)
    max_tokens: int = Field(default=32, ge=1)
    prompt: QuestionPrompt = "{question}\nAnswer in a few words, as written on screen."


class GroundingSettings(Section):
    """The frames and prompts of a question on when text appears."""

    frames: int = Field(default=16, ge=1)
    time_prompt: TimePrompt = "list"
    max_tokens: int = Field(default=32, ge=1)
    prompt: QuestionPrompt = "{question}\nAnswer with the time in seconds alone."


class DynamicsSettings(Section):
    """The clip and prompt of a question on a changing value."""

    max_seconds: float = Field(default=300.0, ge=10)
    max_tokens: int = Field(default=128, ge=1)
    prompt: QuestionPrompt = "{question}\nGive each value in order, briefly."


class FrameOcrSettings(Section):
    """Which frames are transcribed, by whom, and how they are asked."""

    drafter: str | None = None
    frames_per_video: int = Field(default=4, ge=1)
    size: int = Field(default=1920, ge=32)
    slices: int = Field(default=1, ge=1)
    max_tokens: int = Field(default=256, ge=1)
    prompt: str = "Extract all the text in this image, in reading order. Output only the text."


class Settings(Section):
    """All of a study's settings. The defaults are those of the `quick` preset."""

    format: int = FORMAT
    preset: Preset = "quick"
    seed: int = 0
    judge: str | None = None
    spending_cap_usd: float | None = Field(default=None, ge=0)
    download: DownloadSettings = DownloadSettings()
    splits: SplitSettings = SplitSettings()
    timeline: TimelineSettings = TimelineSettings()
    questions: QuestionSettings = QuestionSettings()
    join: JoinSettings = JoinSettings()
    frames: FrameSettings = FrameSettings()
    needle: NeedleSettings = NeedleSettings()
    grounding: GroundingSettings = GroundingSettings()
    dynamics: DynamicsSettings = DynamicsSettings()
    frame_ocr: FrameOcrSettings = FrameOcrSettings()
    tasks: dict[TaskName, dict[str, JsonValue]] = Field(default_factory=dict)
    """The options of the tasks that have no table above. Each task checks its own."""
    instructions: InstructionSettings = InstructionSettings()
    training: TrainingSettings = TrainingSettings()
    automation: AutomationSettings = AutomationSettings()
    services: ServiceSettings = ServiceSettings()
    checks: CheckSettings = CheckSettings()


_FULL: dict[str, dict[str, Any]] = {
    "questions": {"per_minute": 4},
    "needle": {"window_minutes": list(range(2, 21, 2)), "max_frames": 600},
    "grounding": {"frames": 64},
    "dynamics": {"max_tokens": 256},
    "training": {
        "learning_rate": 1e-4,
        "batch": 4,
        "nupi": {"evaluations": 1344, "frames": 600, "videos": 5},
    },
    "frame_ocr": {"frames_per_video": 60, "slices": 9, "max_tokens": 2048},
}
_PRESETS: dict[Preset, dict[str, dict[str, Any]]] = {
    "quick": {},
    "full": _FULL,
    "paper": _FULL
    | {
        "questions": _FULL["questions"] | {"per_video": 60, "ocr_gate": False, "ocr_help": False},
        "needle": _FULL["needle"] | {"windows": "independent"},
        "training": _FULL["training"] | {"learning_rate": 1e-6, "it_rope": "even"},
        "instructions": {
            "visible_only": False,
            "time_answer": "true",
            "views_per_moment": 0,
            "views_per_minute": 10,
        },
    },
}


def load_settings(path: Path) -> Settings:
    written = read_toml(path)
    try:
        preset = _PRESETS[Settings.model_validate(written).preset]
    except ValidationError as error:
        raise ReeltextError(f"{path}: {describe_invalid(error)}. Correct the file.") from error
    return Settings.model_validate(overlay(preset, written))
