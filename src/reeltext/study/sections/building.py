"""How videos are fetched and read, and how questions are written."""

from typing import Literal, Self

from pydantic import Field, model_validator

from reeltext.models.spec import Section
from reeltext.text.engines.catalog import DEFAULT_ENGINE, EngineName


class DownloadSettings(Section):
    """`[download]`: how videos are fetched."""

    cookies_file: str | None = None
    cookies_from_browser: str | None = None
    max_height: int = Field(default=1080, ge=144)
    pause_seconds: float = Field(default=0.0, ge=0)
    bytes_per_second: int | None = Field(default=None, ge=1)
    private_hosts: tuple[str, ...] = ()
    """The hosts on this machine or its network that an imported benchmark's URLs may name."""


class TimelineSettings(Section):
    """`[timeline]`: how a video's text is read."""

    engine: EngineName = DEFAULT_ENGINE
    languages: tuple[str, ...] = ("en",)
    weights: str | None = None
    fps: float = Field(default=1.0, ge=0.25, le=10)
    """Samples a second. Briefer text is still found, and timed, between them."""
    exact: bool = False
    """Take a rendered video's spans from its truth file, in place of reading it."""


class QuestionSettings(Section):
    """`[questions]`: how questions are written and verified."""

    templates: bool = True
    filter: str | None = None
    designer: str | None = None
    checker: str | None = None
    """The model that checks the designer's questions; by default, the designer itself."""
    blind_gate: str | None = None
    ocr_gate: bool = True
    ocr_help: bool = True
    per_minute: float = Field(default=2.0, gt=0, le=600)
    """The questions wanted for each minute of a video."""
    per_video: int | None = Field(default=None, ge=1)
    """An upper limit on one video's questions."""
    picture_encoder: str | Literal[False] = "google/siglip2-base-patch16-224"
    """The SigLIP model that finds described scenes. With `false`, search uses words alone."""
    language: str = Field(default="English", pattern=r"^[^\W\d_][\w ()-]{1,39}$")

    @property
    def in_english(self) -> bool:
        return self.language.casefold() in {"english", "en"}

    @model_validator(mode="after")
    def _has_the_designer_that_it_needs(self) -> Self:
        if not (self.in_english or self.designer):
            raise ValueError(f"only a designer can ask in {self.language}, so name one")
        if self.checker and not self.designer:
            raise ValueError("a checker checks a designer's questions, so name a designer too")
        return self


class JoinSettings(Section):
    """`[join]`: how short clips become long videos."""

    minutes: float | None = Field(default=None, gt=0, le=600)
    """Ask questions on each domain's clips joined into videos of about this length."""
