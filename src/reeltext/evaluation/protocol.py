"""A benchmark's protocol: the settings that decide what a model is asked."""

from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue

from reeltext.evaluation.sweeps import asking
from reeltext.models.variants import dotted
from reeltext.study.settings import Settings


def protocol_of(settings: Settings) -> dict[str, Any]:
    """The protocol of these settings, nested as in `study.toml`."""
    joining = {"join": settings.join.model_dump()} if settings.join.minutes else {}
    return asking(settings) | joining


def flat_protocol(settings: Settings) -> dict[str, JsonValue]:
    """The protocol of these settings by dotted key, such as `needle.max_frames`."""
    return dotted(asking(settings)) | {"join.minutes": settings.join.minutes}


def differences(used: Mapping[str, JsonValue], stated: Mapping[str, JsonValue]) -> list[str]:
    """A phrase for each setting that differs, such as `needle.max_frames is 8, not 600`."""
    return [
        f"{key} is another"
        if key.endswith(".prompt")
        else f"{key} is {_shown(used[key])}, not {_shown(value)}"
        for key, value in stated.items()
        if key in used and used[key] != value
    ]


def _shown(value: JsonValue) -> str:
    return "unset" if value is None else str(value)[:60]
