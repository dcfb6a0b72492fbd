"""A model's file, `models/<name>.toml`."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from reeltext.method.scheme import Scaling
from reeltext.plugins import named, names
from reeltext.text.engines.catalog import EngineName

TimePrompt = Literal["list", "interleaved", "none"]
TASK_PACKAGE, TASK_GROUP = "reeltext.tasks.built_in", "reeltext.tasks"
ALL_TASKS = names(TASK_PACKAGE, TASK_GROUP)
PROVIDER_PACKAGE, PROVIDER_GROUP = "reeltext.models.hosted.apis", "reeltext.providers"
PROVIDER_NAMES = tuple(name.replace("_", "-") for name in names(PROVIDER_PACKAGE, PROVIDER_GROUP))
if TYPE_CHECKING:
    ProviderName = str
else:
    ProviderName = Literal[PROVIDER_NAMES]


def _is_task(name: str) -> str:
    if name not in ALL_TASKS:
        raise ValueError(f"choose from {', '.join(ALL_TASKS)}")
    return name


TaskName = Annotated[str, AfterValidator(_is_task)]


def _has_question(prompt: str) -> str:
    if "{question}" not in prompt:
        raise ValueError("the prompt must contain {question}")
    return prompt


QuestionPrompt = Annotated[str, AfterValidator(_has_question)]


class Section(BaseModel):
    """A table of a TOML file. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Prompts(Section):
    """A model's own wording for each task, in place of the study's."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[TaskName, str]

    needle: QuestionPrompt | None = None
    grounding: QuestionPrompt | None = None
    dynamics: QuestionPrompt | None = None
    frame_ocr: str | None = None


class Guidance(Section):
    """Frames chosen for a question, not by the protocol. `guided = true` is the defaults."""

    frames: int = Field(default=4, ge=1, le=64)
    """The most. Fewer are shown where one match is clearly the best."""
    least_frames: int = Field(default=1, ge=1)
    gap_seconds: float = Field(default=0.0, ge=0)
    """The frames are more than this far apart."""
    encoder: str | None = None
    """A sentence encoder's Hugging Face id or folder, to match by meaning where words fail."""
    ocr_text: bool = True
    """Whether a request also holds what OCR read in the frames that it shows."""

    @model_validator(mode="after")
    def _least_is_not_more(self) -> Self:
        if self.least_frames > self.frames:
            raise ValueError("least_frames must not be more than frames")
        return self


class AgentSettings(Section):
    """The bounds of a model that looks for itself. `agent = true` is the defaults."""

    turns: int = Field(default=5, ge=1, le=20)
    """The most requests for one question, the answer's included."""
    frames: int = Field(default=24, ge=1, le=256)
    """The most pictures for one question. An enlarged part counts as one."""
    frames_per_turn: int = Field(default=6, ge=1, le=64)
    frame_size: int = Field(default=1024, ge=64, le=4096)
    """The longer side of each picture, in pixels."""


def _switched(value: object) -> object:
    return ({} if value else None) if isinstance(value, bool) else value


Guided = Annotated[Guidance | None, BeforeValidator(_switched)]
Agent = Annotated[AgentSettings | None, BeforeValidator(_switched)]


def _as_level(value: object) -> object:
    return ("medium" if value else "off") if isinstance(value, bool) else value


Thinking = Annotated[Literal["auto", "off", "low", "medium", "high"], BeforeValidator(_as_level)]
"""Whether and how much a model thinks before it answers. `auto` leaves that to the model."""
THINKING_TOKENS = {"off": 0, "low": 2048, "auto": 4096, "medium": 8192, "high": 16_384}
MAX_REPEATS = 100
SAMPLING_TEMPERATURE = 0.7
"""For a model with `repeats` whose file gives no temperature."""


class CommonSpec(Section):
    """What any model's file may say. What it leaves out comes from the study's settings."""

    tasks: tuple[TaskName, ...] = ALL_TASKS
    overflow: Literal["thin", "extrapolate", "overflow"] = "thin"
    max_frames: int | None = Field(default=None, ge=1)
    blind: bool = False
    input: Literal["frames", "video"] = "frames"
    """Whether a window's frames are given as pictures, or as one silent video."""
    guided: Guided = None
    agent: Agent = None
    references: bool | None = None
    """Whether its floor and ceiling are asked too. By default, only where that costs no money."""
    frame_size: int | None = Field(default=None, ge=32)
    slices: int | None = Field(default=None, ge=1)
    time_prompt: TimePrompt | None = None
    prompts: Prompts = Prompts()
    system_prompt: str | None = None
    settings: dict[str, JsonValue] = {}
    """Settings of the study that differ for this model, in the tables of `study.toml`."""

    @property
    def takes_video(self) -> bool:
        """Whether `input = "video"` can reach this kind of model."""
        return False

    @model_validator(mode="after")
    def _takes_its_input(self) -> Self:
        if self.input == "video" and not self.takes_video:
            raise ValueError(
                'this provider takes no video, so remove input = "video"; '
                "gemini, openai-compatible and transformers take it"
            )
        if self.input == "video" and self.guided:
            raise ValueError('guided frames make no video, so remove guided or input = "video"')
        return self

    @model_validator(mode="after")
    def _can_look_for_itself(self) -> Self:
        if self.agent and (self.guided or self.blind or self.input == "video"):
            raise ValueError("an agent chooses its own frames, so remove guided, blind and input")
        if self.agent and self.max_frames and self.agent.frames_per_turn > self.max_frames:
            most = self.max_frames
            raise ValueError(f"set agent.frames_per_turn to {most} or fewer, as max_frames is")
        return self

    @model_validator(mode="after")
    def _takes_its_guided_frames(self) -> Self:
        # Thinning them evenly could drop the best one.
        if self.guided and self.guided.frames > (self.max_frames or self.guided.frames):
            raise ValueError(f"set guided.frames to {self.max_frames} or fewer, as max_frames is")
        return self


class SampledSpec(CommonSpec):
    """A model that can sample its replies, and so can be run several times."""

    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)
    """How many times each request is asked. The runs make one row, with their mean and spread."""
    temperature: float | Literal["omit"] = 0.0

    @property
    def effective_temperature(self) -> float | None:
        """The file's own, or else 0 for one run and `SAMPLING_TEMPERATURE` for several."""
        if "temperature" not in self.model_fields_set and self.repeats > 1:
            return SAMPLING_TEMPERATURE
        return None if self.temperature == "omit" else self.temperature

    @model_validator(mode="after")
    def _repeats_can_differ(self) -> Self:
        if self.repeats > 1 and self.effective_temperature == 0:
            raise ValueError("repeats at temperature 0 would be copies, so raise the temperature")
        return self


class LocalSpec(SampledSpec):
    """A checkpoint that runs on this machine."""

    provider: Literal["transformers"]
    model: str
    """A Hugging Face id, or a folder (relative to the study)."""
    revision: str | None = None
    temperature: float = Field(default=0.0, ge=0)
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    adapter: str | None = None
    """A fine-tune of `model`: its folder (relative to the study), or its Hugging Face id."""
    nupi: bool | Scaling = True
    """Whether the adapter's best RoPE factors apply to long inputs; or which others do."""
    thinking: Thinking = "off"
    reasoning_tokens: int | None = Field(default=None, ge=0)
    """Room to think, on top of each task's reply limit. By default, as `thinking` needs."""
    cache_gigabytes: float = Field(default=20.0, gt=0)
    """The most that the study's frame features may take while this model adds to them."""

    @property
    def takes_video(self) -> bool:
        return True

    @property
    def room(self) -> int:
        given = self.reasoning_tokens
        return THINKING_TOKENS[self.thinking] if given is None else given


class Rates(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class LongPrices(Rates):
    """The rates for all of a request whose input is above so many tokens."""

    above_tokens: int = Field(ge=1)


class Prices(Rates):
    """A service's standard rates, and any higher ones for long prompts."""

    long: LongPrices | None = None
    tiers: dict[str, Annotated[float, Field(ge=0)]] = {}
    """The multiple of these rates that a service tier costs, such as `priority = 2`."""


class PythonPrices(Section):
    """What a Python model costs in US dollars. The three parts are added up."""

    request: float = Field(default=0.0, ge=0)
    """For each request."""
    input: float = Field(default=0.0, ge=0)
    """For a million tokens."""
    output: float = Field(default=0.0, ge=0)
    """For a million tokens."""

    @model_validator(mode="after")
    def _names_a_price(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("give request, input or output")
        return self


class Limits(Section):
    """What one request may hold. What is left out is the provider's own limit."""

    images: int | None = Field(default=None, ge=1)
    request_megabytes: float | None = Field(default=None, gt=0)
    image_megabytes: float | None = Field(default=None, gt=0)
    image_side: int | None = Field(default=None, ge=32)
    context_tokens: int | None = Field(default=None, ge=1)


class HostedSpec(SampledSpec):
    """A model behind a vendor's API or a compatible server."""

    provider: ProviderName
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    prices: Prices | None = None
    limits: Limits = Limits()
    tokens_per_image: int | None = Field(default=None, ge=1)
    """For estimates, in place of the provider's rule."""
    reasoning_tokens: int | None = Field(default=None, ge=0)
    """Room to think, on top of each task's reply limit. By default, as `thinking` needs."""
    json_schema: bool = True
    """Whether the server can hold a reply to a schema."""
    cache_breakpoint: bool | None = None
    """Whether to mark the end of shared frames for the cache. By default, where it needs that."""
    concurrency: int = Field(default=4, ge=1, le=256)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    timeout_seconds: float = Field(default=180.0, gt=0, le=86_400)
    retries: int = Field(default=5, ge=0, le=20)
    backoff_seconds: float = Field(default=1.0, ge=0)
    """The first wait after a failure. Each further one is twice as long."""
    options: dict[str, JsonValue] = {}
    """Further fields for the request's body."""
    thinking: Thinking = "auto"

    @property
    def takes_video(self) -> bool:
        provider = named(PROVIDER_PACKAGE, "PROVIDER", PROVIDER_GROUP, self.provider)
        return provider.video is not None

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of an environment variable, in capitals, not the key")
        return name

    @model_validator(mode="after")
    def _repeats_have_no_seed(self) -> Self:
        tables = [self.options, *(v for v in self.options.values() if isinstance(v, dict))]
        if self.repeats > 1 and any("seed" in table for table in tables):
            raise ValueError("repeats with one seed would be copies, so remove it from [options]")
        return self

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if self.base_url is None and self.provider != "openai-compatible":
            return self
        url = urlsplit(self.base_url or "")
        if url.scheme not in {"http", "https"} or not url.hostname or url.port == 0:
            raise ValueError("base_url must be an address such as http://localhost:8000/v1")
        if url.username or url.password or url.query:
            raise ValueError("base_url must hold no key; name its variable in api_key_env")
        return self


class OcrSpec(CommonSpec):
    """An OCR engine, scored as a model."""

    provider: Literal["ocr"]
    model: EngineName
    tasks: tuple[Literal["frame_ocr"], ...] = ("frame_ocr",)
    languages: tuple[str, ...] = ("en",)
    weights: str | None = None
    """A folder with EasyOCR's weights, in place of its download."""


class RandomWordSpec(CommonSpec):
    """The baseline that answers with a random word from the frames."""

    provider: Literal["baseline"]
    model: Literal["random-ocr-word"]
    tasks: tuple[Literal["needle"], ...] = ("needle",)

    @property
    def reader(self) -> OcrSpec:
        return OcrSpec(provider="ocr", model="rapidocr")


class PythonSpec(CommonSpec):
    """A model written in Python, outside reeltext."""

    provider: Literal["python"]
    model: str = Field(pattern=r"^\w+(\.\w+)*:\w+(\.\w+)*$")
    """`package.module:name` of a class or function that takes this spec and gives a `Model`."""
    options: dict[str, JsonValue] = {}
    """For the model to read."""
    prices: PythonPrices | None = None
    free: bool = False
    """Says that it costs nothing. A spending cap needs either this or `prices`."""

    @model_validator(mode="after")
    def _is_priced_or_free(self) -> Self:
        if self.free and self.prices:
            raise ValueError("give [prices] or free = true, not both")
        return self


class OfflineSpec(CommonSpec):
    """A model whose requests are exported as files, and whose replies are imported."""

    provider: Literal["offline"]
    model: str = Field(min_length=1)
    """Any name. Replies are stored under it, so give each real model its own."""


class ElsewhereSpec(CommonSpec):
    """A model that reeltext does not run. Its predictions are imported."""

    provider: Literal["elsewhere"]
    model: str


ModelSpec = Annotated[
    LocalSpec | HostedSpec | OcrSpec | RandomWordSpec | PythonSpec | OfflineSpec | ElsewhereSpec,
    Field(discriminator="provider"),
]
