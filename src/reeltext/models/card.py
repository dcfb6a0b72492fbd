"""`reeltext.json`: all that an adapter needs, beside its weights, to run as it was trained."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, field_validator

from reeltext import limits
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import write_text
from reeltext.method.files import CONFIG, WEIGHTS
from reeltext.method.scheme import Scaling, Scheme, Stretch
from reeltext.models.local.tuning import Tuning
from reeltext.models.local.weights import locate_files
from reeltext.models.spec import Guidance, LocalSpec, QuestionPrompt, Section, TimePrompt

CARD = "reeltext.json"
FILES = (CARD, CONFIG, WEIGHTS)
"""All that is ever fetched or read of an adapter."""
# The hub's cache has a file named after each revision, so no part of one may be `..`.
_REVISION = r"^\w[\w.+-]*(/\w[\w.+-]*)*$"


class Base(Section):
    """The model that an adapter was tuned from."""

    model: str
    revision: str | None = Field(default=None, pattern=_REVISION)
    weights: str
    """A key for the content of its tensors."""


class Asking(Section):
    """How questions of one kind were put in training."""

    prompt: QuestionPrompt
    frames: int = Field(ge=1, le=100_000)
    max_tokens: int = Field(ge=1, le=100_000)


class Reading(Section):
    """How the training videos were read and searched, for guidance to do the same."""

    engine: str = "rapidocr"
    languages: tuple[str, ...] = ("en",)
    fps: float = 1.0
    picture_encoder: str | Literal[False] | None = None
    """None is the default of a study."""


class SetSummary(Section):
    """The size of one instruction set that it was trained on."""

    name: str
    stage: int
    examples: int
    turns: int
    videos: int
    model_labelled: int
    """How many of its examples have a generated turn that nobody has reviewed."""


class Training(Section):
    """What it was trained on, and how."""

    key: str
    """Equal for equal base weights, examples and settings."""
    settings: dict[str, int | float | str | list[str]]
    sets: tuple[SetSummary, ...]
    videos: dict[str, str]
    """The name of each source video, by its SHA-256. An export leaves the names empty."""


class Card(Section):
    """An adapter's `reeltext.json`."""

    format: Literal[1] = 1
    base: Base
    scheme: Scheme
    """Its `stretch` is the scaling that did best on held-out videos; None if plain RoPE did."""
    scalings: dict[Scaling, Stretch] = Field(default_factory=dict)
    """All the scalings that were compared."""
    time_prompt: TimePrompt
    frame_size: int = Field(ge=32)
    slices: int = Field(ge=1)
    guided: Guidance | None = None
    """How its training frames were chosen by their text, if they were."""
    reading: Reading = Reading()
    needle: Asking
    grounding: Asking
    training: Training

    @field_validator("guided", mode="before")
    @classmethod
    def _without_method(cls, guided: object) -> object:
        """Published cards name a `method`, from when there were two."""
        return (
            {k: v for k, v in guided.items() if k != "method"}
            if isinstance(guided, dict)
            else guided
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        for name in (CARD, CONFIG):
            if (file := folder / name).exists() and file.stat().st_size > limits.CARD_BYTES:
                most = limits.CARD_BYTES >> 20
                raise ReeltextError(f"{file} is over the limit of {most} MiB. Fetch it again.")
        try:
            return cls.model_validate_json((folder / CARD).read_bytes())
        except ValidationError as error:
            raise ReeltextError(
                f"{folder / CARD}: {describe_invalid(error)}. Fetch it again, or upgrade reeltext."
            ) from None

    def write(self, folder: Path) -> None:
        write_text(folder / CARD, self.model_dump_json(indent=2))

    def tuning(self, folder: Path, *, nupi: bool | Scaling = True) -> Tuning:
        """The adapter with its best scaling, with none, or with the one that `nupi` names."""
        if isinstance(nupi, bool):
            stretch = self.scheme.stretch if nupi else None
        elif (stretch := self.scalings.get(nupi)) is None:
            raise ReeltextError(
                f'{folder} has no RoPE factors for nupi = "{nupi}". Train it with --nupi 30.'
            )
        return Tuning(folder, replace(self.scheme, stretch=stretch), self.base.weights)

    def restore(self, spec: LocalSpec) -> LocalSpec:
        """The spec with the prompts of training, wherever it names none of its own."""
        trained = {task: asked.prompt for task, asked in self if isinstance(asked, Asking)}
        prompts = spec.prompts.model_copy(
            update=trained | spec.prompts.model_dump(exclude_none=True)
        )
        time_prompt = spec.time_prompt or self.time_prompt
        guided = spec.guided if "guided" in spec.model_fields_set else self.guided
        return spec.model_copy(
            update={"prompts": prompts, "time_prompt": time_prompt, "guided": guided}
        )


def locate_adapter(source: str, revision: str | None = None) -> Path:
    """The folder of an adapter that is named by its folder or by its Hugging Face id."""
    return locate_files(source, revision, FILES)
