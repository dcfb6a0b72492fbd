"""Sweeps: one model under several settings, each of them a variant with a row of its own."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

from pydantic import ValidationError

from reeltext import limits
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.models import variants
from reeltext.models.spec import ElsewhereSpec, ModelSpec, SampledSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import TASKS

MOST_VARIANTS = 256
Grid = Mapping[str, Sequence[Any]]
"""The values to try, by dotted key: of `study.toml`, or of a model's file."""
_OWN_KEYS = {"frames.size": "frame_size", "frames.slices": "slices"}
"""The study's settings that a key of a model's file overrides."""


@dataclass(frozen=True)
class Sweep:
    """The registered variants of one model."""

    base: str
    settings: dict[str, dict[str, Any]]
    """By the variant's name, which is its `model` in the tables: what it sets, by dotted key."""

    @property
    def keys(self) -> list[str]:
        """The settings in which the variants differ."""
        rows = self.settings.values()
        keys = dict.fromkeys(key for row in rows for key in row)
        return [key for key in keys if len({repr(row.get(key)) for row in rows}) > 1]

    def label(self, model: str) -> str:
        """A variant's settings as text, such as `needle.max_frames=8, frames.size=384`."""
        return ", ".join(f"{key}={value}" for key, value in self.settings[model].items())


def sweeps(study: StudyFolder) -> list[Sweep]:
    found: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    for entry in study.registry.valid(study.registry.registered()):
        if entry.variant_of:
            changes = variants.dotted(entry.changes).items()
            found[entry.variant_of][entry.name] = {
                key.removeprefix("settings."): value for key, value in changes
            }
    return [Sweep(base, rows) for base, rows in found.items()]


def parse_grid(swept: Sequence[str], fixed: Sequence[str]) -> dict[str, list[Any]]:
    """The values to try by key, from the arguments of `--sweep KEY=A,B` and `--set KEY=VALUE`."""
    grid: dict[str, list[Any]] = defaultdict(list)
    for key, text in map(_assignment, swept):
        grid[key] += _values(key, text)
    for key, text in map(_assignment, fixed):
        if key in grid:
            raise ReeltextError(f"{key} is given twice. Give it one --set, or use --sweep.")
        grid[key] = [_value(text)]
    return dict(grid)


def expand(study: StudyFolder, models: Sequence[str], grid: Grid) -> list[str]:
    """A variant of each model for each combination of values. All are checked; none is written."""
    if not grid:
        return list(models)
    if (count := math.prod(map(len, grid.values()))) > MOST_VARIANTS:
        raise ReeltextError(f"The sweep has {count:,} settings, over the limit of {MOST_VARIANTS}.")
    if not count:
        raise ReeltextError("A key of the sweep has no values. Give each at least one.")
    keys = [f"settings.{key}" if _is_study_key(key) else key for key in grid]
    names = []
    for model in models:
        _check_open_to(model, study.registry.find(model).spec, grid)
        for values in product(*grid.values()):
            name = variants.name_of(model, variants.nested(dict(zip(keys, values, strict=True))))
            with_overrides(study.settings, study.registry.find(name).spec)
            names.append(name)
    return list(dict.fromkeys(names))


def with_overrides(settings: Settings, spec: ModelSpec) -> Settings:
    """The study's settings under those of the model's `[settings]`."""
    if not spec.settings:
        return settings
    try:
        own = Settings.model_validate(variants.overlay(settings.model_dump(), spec.settings))
    except ValidationError as error:
        raise ReeltextError(
            f"The settings of {spec.model}: {describe_invalid(error)}. Correct them."
        ) from error
    if fixed := variants.dotted(spec.settings).keys() - variants.dotted(asking(own)).keys():
        raise ReeltextError(f"{min(fixed)} is the same for all models. Set it in study.toml.")
    return own


def asking(settings: Settings) -> dict[str, Any]:
    """The settings that decide what a model is asked about an item."""
    shared = settings.model_dump(mode="json", include={"seed", "frames"})
    return reduce(variants.overlay, (task.protocol(settings) for task in TASKS.values()), shared)


def _is_study_key(key: str) -> bool:
    return key.partition(".")[0] in Settings.model_fields


def _check_open_to(model: str, spec: ModelSpec, grid: Grid) -> None:
    if isinstance(spec, ElsewhereSpec):
        raise ReeltextError(f"{model} runs elsewhere, so its settings are fixed. Name another.")
    if "repeats" in grid and not isinstance(spec, SampledSpec):
        raise ReeltextError(f"{model} cannot be repeated: only hosted and local models sample.")
    for key, own in _OWN_KEYS.items():
        if key in grid and getattr(spec, own):
            raise ReeltextError(f"{model} has its own {own}, which {key} leaves alone. Set {own}.")


def _assignment(argument: str) -> tuple[str, str]:
    key, equals, text = argument.partition("=")
    if not (equals and key.strip() and text.strip()):
        raise ReeltextError(f"{argument[:60]!r} sets nothing. Write it as frames.size=384.")
    return key.strip().lower().replace("-", "_"), text.strip()


def _value(text: str) -> Any:
    """A setting's value, parsed as TOML if it can be, and otherwise as bare text."""
    literal = text.lower() if text.lower() in {"true", "false"} else text
    with suppress(ValueError, TypeError):
        table = limits.load_toml(f"value = {literal}".encode())
        variants.name_of("", table)  # A date is no setting, and stays text.
        return table["value"]
    return text


def _values(key: str, text: str) -> list[Any]:
    listed = _value(f"[{text}]")
    if isinstance(listed, list):
        return listed[0] if len(listed) == 1 and isinstance(listed[0], list) else listed
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) > 1 and any(" " in part for part in parts):
        raise ReeltextError(
            f'A comma in {key} could be part of a text. Quote each value: {key}="one","another".'
        )
    return [_value(part) for part in parts]
