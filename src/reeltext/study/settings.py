"""A study's settings: `study.toml`, laid over the preset that it names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PositiveInt, ValidationError, model_validator

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import read_toml
from reeltext.method.scheme import ItRope
from reeltext.models.spec import Guided, QuestionPrompt, Section, TimePrompt

FORMAT = 1
BUILDER: Final = 2
"""That of new studies."""
Preset = Literal["quick", "full", "paper"]


class DownloadSettings(Section):
    cookies_file: str | None = None
    cookies_from_browser: str | None = None
    max_height: int = Field(default=1080, ge=144)
    pause_seconds: float = Field(default=0.0, ge=0)
    bytes_per_second: int | None = Field(default=None, ge=1)


class SplitSettings(Section):
    """The shares of source videos, among those given no split, that are drawn by seed."""

    train: float = Field(default=0.0, ge=0, le=1)
    val: float = Field(default=0.0, ge=0, le=1)


class TimelineSettings(Section):
    engine: Literal["rapidocr", "rapidocr-legacy", "easyocr"] = "rapidocr"
    languages: tuple[str, ...] = ("en",)
    weights: str | None = None
    exact: bool = False
    """Take a rendered video's spans from its truth file, in place of reading it."""


class QuestionSettings(Section):
    templates: bool = True
    filter: str | None = None
    designer: str | None = None
    blind_gate: str | None = None
    ocr_gate: bool = True
    ocr_help: bool = True
    per_video: int = Field(default=12, ge=1)
    scenes: bool = True
    """Index the pictures and describe scenes. Without it, no model is downloaded."""
    describer: str = "smolvlm2-500m"
    picture_encoder: str = "google/siglip2-base-patch16-224"
    language: str = Field(default="English", pattern=r"^[^\W\d_][\w ()-]{1,39}$")

    @property
    def in_english(self) -> bool:
        return self.language.casefold() in {"english", "en"}

    @model_validator(mode="after")
    def _a_designer_writes_other_languages(self) -> Self:
        if not (self.in_english or self.designer):
            raise ValueError(f"only a designer can ask in {self.language}, so name one")
        return self


class JoinSettings(Section):
    minutes: float | None = Field(default=None, gt=0, le=600)
    """Ask questions on each domain's clips joined into videos of about this length."""


class FrameSettings(Section):
    size: int = Field(default=768, ge=32)
    slices: int = Field(default=1, ge=1)


class NeedleSettings(Section):
    window_minutes: tuple[Annotated[int, Field(ge=1)], ...] = Field(default=(2, 10), min_length=1)
    windows: Literal["shared", "independent"] = "shared"
    max_frames: int = Field(default=32, ge=1)
    max_tokens: int = Field(default=32, ge=1)
    prompt: QuestionPrompt = "{question}\nAnswer in a few words, as written on screen."


class GroundingSettings(Section):
    frames: int = Field(default=16, ge=1)
    time_prompt: TimePrompt = "list"
    max_tokens: int = Field(default=32, ge=1)
    prompt: QuestionPrompt = "{question}\nAnswer with the time in seconds alone."


class DynamicsSettings(Section):
    max_seconds: float = Field(default=300.0, ge=10)
    max_tokens: int = Field(default=128, ge=1)
    prompt: QuestionPrompt = "{question}\nGive each value in order, briefly."


class FrameOcrSettings(Section):
    drafter: str | None = None
    frames_per_video: int = Field(default=4, ge=1)
    size: int = Field(default=1920, ge=32)
    slices: int = Field(default=1, ge=1)
    max_tokens: int = Field(default=256, ge=1)
    prompt: str = "Extract all the text in this image, in reading order. Output only the text."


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
    weights: SetWeights = SetWeights()
    turns: int = Field(default=16, ge=1)
    """The most questions in one example."""
    visible_only: bool = True
    """Leave out a question whose evidence is in none of the frames given."""
    time_answer: Literal["frame", "true"] = "frame"
    """Teach the time of the first frame given that shows the text, or its true first time."""
    captioner: str | None = None
    """The model that writes captions and dialogues. Without one, they list the timeline's text."""
    clip_seconds: Annotated[tuple[PositiveInt, PositiveInt], AfterValidator(_ascending)] = (60, 300)
    elite_tasks: tuple[Literal["needle", "grounding"], ...] = ("needle", "grounding")
    guided: Guided = None
    """Plan EliteSet on frames chosen by their text, as a model's file with this setting does."""


class NupiSettings(Section):
    evaluations: int = Field(default=0, ge=0, le=100_000)
    """The search's budget. With 0 there is no search, and the fine-tune has no factors."""
    frames: int = Field(default=160, ge=2)
    """The length to stretch to. It must be past the model's context."""
    videos: int = Field(default=2, ge=1)
    """How many videos the search sees. As many more are held out."""


class TrainingSettings(Section):
    """A fine-tune's own file overrides these."""

    model: str = "smolvlm2-256m"
    learning_rate: float = Field(default=5e-4, gt=0)
    weight_decay: float = Field(default=0.1, ge=0)
    warmup: float = Field(default=0.01, ge=0, lt=1)
    epochs: int = Field(default=3, ge=1, le=1000)
    batch: int = Field(default=1, ge=1)
    rank: int = Field(default=16, ge=1, le=1024)
    alpha: float = Field(default=32.0, gt=0)
    targets: tuple[str, ...] = Field(default=("q_proj", "k_proj", "v_proj", "o_proj"), min_length=1)
    it_rope: ItRope = "even"
    seed: int = Field(default=0, ge=0, lt=2**63)
    gradient_checkpointing: bool | None = None
    """By default, only for large models and long examples."""
    checkpoint_seconds: float = Field(default=60.0, ge=0)
    nupi: NupiSettings = NupiSettings()


class AutomationSettings(Section):
    enabled: bool = True
    retry_minutes: int = Field(default=60, ge=1)
    paid_models: tuple[str, ...] = ()
    """The models that it may spend money on: to answer, to judge or to build."""


def _address(*schemes: str) -> AfterValidator:
    def checked(url: str) -> str:
        if urlsplit(url).scheme not in schemes:
            raise ValueError(f"give an address that starts with {schemes[0]}://")
        if urlsplit(url).password or "password=" in url:
            raise ValueError("the address must hold no password; put that in the environment")
        return url

    return AfterValidator(checked)


class ServiceSettings(Section):
    postgres: Annotated[str, _address("postgresql", "postgres")] | None = None
    """Where Dagster keeps its records, in place of SQLite."""
    redis: Annotated[str, _address("redis", "rediss")] | None = None
    """The broker through which runs go to workers."""
    broker_timeout_seconds: int = Field(default=300, ge=1)
    """After this long, the broker offers an unfinished run again."""

    @model_validator(mode="after")
    def _workers_share_a_database(self) -> Self:
        if self.redis and not self.postgres:
            raise ValueError("redis needs postgres too, since machines cannot share SQLite")
        return self


class CheckSettings(Section):
    min_coverage: float = Field(default=1.0, ge=0, le=1)
    max_unparsed_rate: float = Field(default=0.2, ge=0, le=1)
    max_refusal_rate: float = Field(default=0.1, ge=0, le=1)
    baseline: str | None = None
    """The model that none may fall behind. By default, each is held to its own pinned scores."""
    max_cut_off_rate: float = Field(default=0.5, ge=0, le=1)


class Settings(Section):
    """The defaults are the `quick` preset."""

    format: int = FORMAT
    preset: Preset = "quick"
    builder: Literal[1, 2] = BUILDER
    """Which rules write the items. A study keeps the one that it began with, unless this is set."""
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
    instructions: InstructionSettings = InstructionSettings()
    training: TrainingSettings = TrainingSettings()
    automation: AutomationSettings = AutomationSettings()
    services: ServiceSettings = ServiceSettings()
    checks: CheckSettings = CheckSettings()


_FULL: dict[str, dict[str, Any]] = {
    "questions": {"per_video": 60},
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
        "questions": _FULL["questions"] | {"ocr_gate": False, "ocr_help": False},
        "needle": _FULL["needle"] | {"windows": "independent"},
        "training": _FULL["training"] | {"learning_rate": 1e-6},
        "instructions": {"visible_only": False, "time_answer": "true"},
    },
}


def check_format(path: Path) -> None:
    version = read_toml(path).get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:
        raise ReeltextError(
            f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade reeltext."
        )


def load_settings(path: Path, builder: int = BUILDER) -> Settings:
    """`builder` holds where the file names none."""
    written = {"builder": builder} | read_toml(path)
    try:
        preset = _PRESETS[Settings.model_validate(written).preset]
    except ValidationError as error:
        raise ReeltextError(f"{path}: {describe_invalid(error)}. Correct the file.") from error
    return Settings.model_validate(overlay(preset, written))


def overlay(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` wins key by key, in tables at any depth."""
    merged = {**under, **over}
    for key in under.keys() & over.keys():
        if isinstance(under[key], dict) and isinstance(over[key], dict):
            merged[key] = overlay(under[key], over[key])
    return merged
