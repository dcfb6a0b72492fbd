"""The models that a study knows: its own files, the built-in ones, and those of other packages."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import TypeAdapter, ValidationError

from reeltext import plugins
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import content_key, is_slug, read_toml, write_text
from reeltext.models import custom, naming, ocr, offline, random_word, variants
from reeltext.models.card import Card, locate_adapter
from reeltext.models.hosted import model as hosted
from reeltext.models.hosted.listing import costs_money
from reeltext.models.hosted.pricing import missing_prices
from reeltext.models.local import weights
from reeltext.models.local.identity import checkpoint_key
from reeltext.models.local.locating import locate_model
from reeltext.models.local.model import LocalModel
from reeltext.models.local.tuning import Tuning
from reeltext.models.protocol import Model
from reeltext.models.spec import (
    ElsewhereSpec,
    HostedSpec,
    LocalSpec,
    ModelSpec,
    OcrSpec,
    OfflineSpec,
    PythonSpec,
    RandomWordSpec,
)
from reeltext.progress import say

BUILT_IN = Path(__file__).parent / "built_in"
EXAMPLES = Path(__file__).parent / "examples"
_SPEC: TypeAdapter[ModelSpec] = TypeAdapter(ModelSpec)


@dataclass(frozen=True)
class RegisteredModel:
    """A model that a study knows: its name, its spec, and the way to open it."""

    name: str
    spec: ModelSpec
    root: Path
    cache: Path
    tuning: Tuning | None = None
    variant_of: str | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    """What a variant sets otherwise than the model that it is one of."""

    @property
    def hosted(self) -> bool:
        return isinstance(self.spec, HostedSpec)

    @property
    def offline(self) -> bool:
        return isinstance(self.spec, OfflineSpec)

    @property
    def keeps_answers(self) -> bool:
        """Whether its answers cost money or someone's work, and so are kept in `paid/`."""
        return self.hosted or self.offline or self.costs_money

    @property
    def costs_money(self) -> bool:
        if isinstance(self.spec, PythonSpec):
            return self.spec.prices is not None
        return isinstance(self.spec, HostedSpec) and costs_money(self.spec)

    @property
    def missing_prices(self) -> str | None:
        """What its file must add before a spending cap can hold it, if anything."""
        match spec := self.spec:
            case HostedSpec() if self.costs_money:
                return missing_prices(spec)
            case PythonSpec(prices=None, free=False):
                return "[prices], or free = true,"
        return None

    @property
    def writes_words(self) -> bool:
        """Whether it is a language model. An OCR engine's empty reply is no fault."""
        return isinstance(self.spec, HostedSpec | LocalSpec)

    def open(self) -> Model:
        match spec := self.spec:
            case LocalSpec():
                return self.open_local()
            case HostedSpec():
                return hosted.HostedModel(spec)
            case OcrSpec():
                return ocr.OcrModel(spec, self.root)
            case RandomWordSpec():
                return random_word.RandomWord(ocr.OcrModel(spec.reader, self.root))
            case PythonSpec():
                return custom.open_model(spec)
            case OfflineSpec():
                return offline.OfflineModel()
            case ElsewhereSpec():
                raise ReeltextError(
                    f"{self.name} runs elsewhere and cannot be asked. Name another."
                )

    def fingerprint(self) -> str:
        """The key that names its folder of answers. It covers all that can change them."""
        system_prompt = self.spec.system_prompt
        return content_key(self._identity(), system_prompt) if system_prompt else self._identity()

    def _identity(self) -> str:
        match spec := self.spec:
            case LocalSpec():
                folder = locate_model(self._source(spec), spec.revision)
                files = checkpoint_key(folder, self.cache / "hashes")
                if self.tuning:
                    files = content_key(files, self.tuning.key(self.cache / "hashes"))
                marks = weights.layout_marks(folder)
                if marks or spec.thinking != "off" or spec.room:
                    files = content_key(files, marks, spec.thinking, spec.room)
                if spec.effective_temperature:
                    files = content_key(files, spec.effective_temperature)
                return f"{files}-{spec.precision}"
            case HostedSpec():
                return hosted.fingerprint(spec)
            case OcrSpec():
                return ocr.fingerprint(spec)
            case RandomWordSpec():
                return f"{ocr.fingerprint(spec.reader)}-word"
            case PythonSpec():
                return custom.fingerprint(spec)
            case OfflineSpec():
                return offline.fingerprint(spec)
            case ElsewhereSpec():
                return self.name

    def lacks(self) -> str | None:
        """What it needs before it can run."""
        match spec := self.spec:
            case LocalSpec():
                return weights.lacks(self._source(spec), spec.revision)
            case HostedSpec():
                return hosted.lacks(spec)
            case OcrSpec():
                return ocr.lacks(spec)
            case RandomWordSpec():
                return ocr.lacks(spec.reader)
            case PythonSpec():
                return custom.lacks(spec)
            case OfflineSpec() | ElsewhereSpec():
                return None

    def local(self) -> tuple[str, LocalSpec]:
        """The weights' folder or id, for work that only a local model can do."""
        if not isinstance(self.spec, LocalSpec):
            raise ReeltextError(f"{self.name} is not a local model. Name a transformers one.")
        return self._source(self.spec), self.spec

    def open_local(self, device: str | None = None) -> LocalModel:
        source, spec = self.local()
        return LocalModel(
            source,
            revision=spec.revision,
            device=device or spec.device,
            precision=spec.precision,
            cache=self.cache,
            tuning=self.tuning,
            thinking=spec.thinking,
            reasoning_tokens=spec.room,
            cache_bytes=spec.cache_gigabytes * 1e9,
            system_prompt=spec.system_prompt,
            temperature=spec.effective_temperature or 0.0,
        )

    def _source(self, spec: LocalSpec) -> str:
        return _folder_or_id(self.root, spec.model)


class Registry:
    """Finds a model by its name, and writes the files of new ones."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._folder = folder
        self._cache = cache

    def registered(self) -> list[str]:
        return _names(self._folder)

    def known(self) -> list[str]:
        return list(dict.fromkeys([*self.registered(), *_offered()]))

    def find(self, name: str) -> RegisteredModel:
        """The model with a file of this name, or that a name such as `openai/NAME` stands for."""
        name, root, tuning = self.resolve(name), self._folder.parent, None
        base, changes = self._variation(name)
        spec = self._spec(name)
        if isinstance(spec, LocalSpec) and spec.adapter is not None:
            folder = locate_adapter(_folder_or_id(root, spec.adapter))
            card = Card.read(folder)
            spec, tuning = card.restore(spec), card.tuning(folder, nupi=spec.nupi)
        return RegisteredModel(name, spec, root, self._cache, tuning, base, changes)

    def resolve(self, name: str) -> str:
        """The file's name for a model such as `openai/NAME` if it has one, or else `name`."""
        if variants.split(name) or not naming.is_reference(name):
            return name
        wanted = naming.settings_of(name)
        own = set(naming.file_names(wanted))
        for known in sorted(self.registered(), key=lambda known: known not in own):
            with suppress(ReeltextError):
                plain = not self._variation(known)[0]
                if plain and _is_named(self._spec(known), wanted, may_vary=known in own):
                    return known
        return name

    def valid(self, names: Sequence[str] | None = None) -> Iterator[RegisteredModel]:
        """The known or named models, less those whose file has a mistake, which `find` names."""
        for name in self.known() if names is None else names:
            with suppress(ReeltextError):
                yield self.find(name)

    def describe(self) -> list[dict[str, object]]:
        """A row for each known model: what it can do, and what it lacks."""
        rows = []
        for name in self.known():
            row: dict[str, object] = {"name": name, "registered": name in self.registered()}
            try:
                entry = self.find(name)
                provider, tasks, lack = entry.spec.provider, entry.spec.tasks, entry.lacks()
                rows.append(row | {"provider": provider, "tasks": tasks, "lacks": lack})
            except ReeltextError as error:
                rows.append(row | {"provider": None, "tasks": (), "lacks": str(error)})
        return rows

    def register(self, name: str) -> str:
        """Put a model's file in the study, where the user can change it. Returns its name."""
        if variant := variants.split(name):
            return self._write_variant(*variant)
        if naming.is_reference(name := self.resolve(name)):
            return self._write_named(name)
        if not (file := self._file(name)).exists():
            write_text(file, _offered()[name])
        return name

    def label(self, name: str) -> str:
        """A variant that has no file yet, by the name that its file would get."""
        if not (variant := variants.split(name)):
            return name
        base, changes = variant
        if naming.is_reference(base):
            base = next(naming.file_names(naming.settings_of(base)))
        return self._variant_name(base, changes)

    def _write_variant(self, base: str, changes: dict[str, Any]) -> str:
        if naming.is_reference(base):  # Its file holds what its server tells of itself.
            base = self.register(base)
        name = self._variant_name(base, changes)
        if not (file := self._folder / f"{name}.toml").exists():
            write_text(file, tomli_w.dumps({variants.BASE_KEY: base} | changes))
        return name

    def _variant_name(self, base: str, changes: dict[str, Any]) -> str:
        for name in variants.file_names(base, changes):
            with suppress(ReeltextError):
                if name not in self.known() or self._variation(name) == (base, changes):
                    return name
        raise ReeltextError(f"The names for this variant of {base} are taken. Correct their files.")

    def _write_named(self, reference: str) -> str:
        spec, settings = _spec_named(reference), naming.settings_of(reference)
        name = next((n for n in naming.file_names(settings) if n not in self.known()), None)
        if name is None:
            raise ReeltextError(f"The names for {spec.model} are taken. Correct their files.")
        # A file that can never work would stop every later `evaluate` too.
        if isinstance(spec, LocalSpec):
            locate_model(spec.model, spec.revision)
        elif isinstance(spec, HostedSpec) and (lack := hosted.lacks(spec)):
            raise ReeltextError(f"{spec.model} lacks {lack}.")
        text = tomli_w.dumps(settings | _told_by_server(spec))
        write_text(file := self._folder / f"{name}.toml", text)
        say(f"Wrote {file}. The model's name is {name}.")
        return name

    def _spec(self, name: str) -> ModelSpec:
        unwritten = variants.split(name)
        if not unwritten and naming.is_reference(name):
            return _spec_named(name)
        try:
            return _SPEC.validate_python(self._keys(name))
        except ValidationError as error:
            cause = describe_invalid(error)
            if unwritten:
                raise ReeltextError(f"{unwritten[0]}: {cause}. Correct the setting.") from None
            raise ReeltextError(f"{self._file(name)}: {cause}. Correct the file.") from None

    def _keys(self, name: str, seen: tuple[str, ...] = ()) -> dict[str, Any]:
        """All that a model's file says, with what it takes from the model that it varies."""
        base, changes = self._variation(name)
        if base is None:
            return self._written(name)
        if name in seen:
            raise ReeltextError(f"{name} is a variant of itself. Correct its {variants.BASE_KEY}.")
        return variants.overlay(self._keys(base, (*seen, name)), changes)

    def _variation(self, name: str) -> tuple[str | None, dict[str, Any]]:
        if unwritten := variants.split(name):
            return unwritten
        keys = dict(self._written(name))
        base = keys.pop(variants.BASE_KEY, None)
        return (None, {}) if base is None else (str(base), keys)

    def _written(self, name: str) -> dict[str, Any]:
        if naming.is_reference(name):
            return naming.settings_of(name)
        file = self._file(name)
        return read_toml(file) if file.exists() else tomllib.loads(_offered()[name])

    def _file(self, name: str) -> Path:
        if name not in self.known():
            raise ReeltextError(
                f"No model is named {name!r}. Write {naming.FORMS}; "
                f"add models/{name}.toml to the study; or choose from {', '.join(self.known())}."
            )
        if not is_slug(name):
            raise ReeltextError(
                f"Rename models/{name}.toml: use only a-z, 0-9, dots, dashes and underscores."
            )
        return self._folder / f"{name}.toml"


def _spec_named(reference: str) -> ModelSpec:
    settings = naming.settings_of(reference)
    if settings["provider"] == "openai-compatible" and "base_url" not in settings:
        raise ReeltextError(
            f"{reference} needs an address. Add --base-url URL, or @URL to its name."
        )
    try:
        return _SPEC.validate_python(settings)
    except ValidationError as error:
        raise ReeltextError(f"{settings['model']}: {describe_invalid(error)}.") from None


def _is_named(spec: ModelSpec, wanted: dict[str, str], *, may_vary: bool) -> bool:
    """Whether a file is for the model `wanted`. With `may_vary`, under any conditions."""
    has = spec.model_dump()
    has["base_url"] = has.get("base_url") and has["base_url"].rstrip("/")
    varies = spec.blind or spec.guided or has.get("adapter") or any(has["prompts"].values())
    varies = varies or spec.settings or spec.system_prompt or spec.input == "video"
    varies = varies or spec.agent or has.get("repeats", 1) > 1
    return wanted.items() <= has.items() and (may_vary or (bool(spec.tasks) and not varies))


def _told_by_server(spec: ModelSpec) -> dict[str, object]:
    if not isinstance(spec, HostedSpec) or spec.provider != "openai-compatible":
        return {}
    from reeltext.models.hosted.discovery import server_settings

    return server_settings(spec)


@cache
def _offered() -> dict[str, str]:
    """The text of a file for each model that is built in, or that an installed package adds."""
    added = {
        name: tomli_w.dumps({"provider": "python", "model": point.value})
        for name, point in plugins.declared(custom.GROUP).items()
    }
    return {name: (BUILT_IN / f"{name}.toml").read_text() for name in _names(BUILT_IN)} | added


def _folder_or_id(root: Path, written: str) -> str:
    folder = root / Path(written).expanduser()
    return str(folder) if folder.is_dir() else written


def _names(folder: Path) -> list[str]:
    return sorted(file.stem for file in folder.glob("[!.]*.toml"))
