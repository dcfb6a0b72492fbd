"""The engines by name, each loaded once a process."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.plugins import discover
from reeltext.text.engine import Engine, EngineOptions, EngineSpec

DEFAULT_ENGINE = "rapidocr"
_VERSION = 7
"""Raise it when an adapter changes what its engine reads."""


@cache
def engines() -> dict[str, EngineSpec]:
    found = discover("reeltext.text.engines", "ENGINE", "reeltext.engines")
    return {spec.name: spec for spec in found}


def _known(name: str) -> str:
    if name not in engines():
        raise ValueError(f"{name!r} is not an OCR engine; there are {', '.join(sorted(engines()))}")
    return name


EngineName = Annotated[str, AfterValidator(_known)]


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


@dataclass(frozen=True)
class EngineChoice:
    """An engine and its settings. Nothing heavy is imported before `load`."""

    name: str = DEFAULT_ENGINE
    languages: tuple[str, ...] = ("en",)
    weights: Path | None = None
    """A folder with the engine's weights, in place of its download."""
    precision: str | None = None
    quick: bool = False

    @classmethod
    def of(cls, name: str, languages: tuple[str, ...], weights: str | None, root: Path) -> Self:
        """The choice that a user's settings name. `weights` is relative to `root`."""
        return cls(name, languages, root / Path(weights).expanduser() if weights else None)

    @property
    def spec(self) -> EngineSpec:
        try:
            return engines()[_known(self.name)]
        except ValueError as error:
            raise ReeltextError(f"{error}. Name one of those.") from None

    @property
    def options(self) -> EngineOptions:
        return EngineOptions(self.languages, self.weights, self.precision, self.quick)

    def adding(self, *languages: str) -> Self:
        return replace(self, languages=tuple(dict.fromkeys((*self.languages, *languages))))

    def further(self) -> Mapping[str, str]:
        """The languages that may be added without installing anything, and what would read each."""
        return self.spec.further(self.options)

    def fingerprint(self) -> str:
        """Changes with the engine's packages, which fix its weights, and further recognisers."""
        versions = [_version(package) for package in self.spec.packages]
        return content_key(_VERSION, self.name, self.languages, versions, dict(self.further()))

    def lacks(self) -> str | None:
        """What must be installed first, and how."""
        missing = [package for package in self.spec.packages if _version(package) is None]
        return f"the package {missing[0]} ({self.spec.install})" if missing else None

    def load(self) -> Engine:
        return _load(self, tuple(self.further().items()))


@cache
def _load(choice: EngineChoice, _installed: object) -> Engine:
    """Loads it again once another recogniser has been installed."""
    if missing := choice.lacks():
        raise ReeltextError(f"The OCR engine {choice.name} needs {missing}.")
    return choice.spec.load(choice.options)
