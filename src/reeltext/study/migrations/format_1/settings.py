"""Removes the settings that format 2 no longer has. The user's comments and layout stay."""

import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from reeltext.files import write_text

_NO_METHOD = "there is one kind of guidance now, and the frames already chosen are kept"
_REMOVED = {
    "builder": "there is one builder now, and the items already written are kept",
    "questions.describer": "scenes are now described by `questions.designer`",
    "questions.scenes": "`questions.picture_encoder = false` now says to download no model",
    "instructions.guided.method": _NO_METHOD,
}
_REMOVED_FROM_MODELS = {"guided.method": _NO_METHOD} | {
    f"settings.{key}": why for key, why in _REMOVED.items()
}
_BY_PRESET: dict[str, dict[str, Any]] = {
    "quick": {"questions.per_video": 12, "frame_ocr.frames_per_video": 4},
    "full": {"questions.per_video": 60, "frame_ocr.frames_per_video": 60},
    "paper": {"questions.per_video": 60, "frame_ocr.frames_per_video": 60}
    | {"questions.ocr_gate": False, "questions.ocr_help": False},
}
_DEFAULTS = {
    "seed": 0,
    "timeline.engine": "rapidocr",
    "timeline.languages": ["en"],
    "timeline.fps": 1.0,
    "timeline.exact": False,
    "questions.templates": True,
    "questions.ocr_gate": True,
    "questions.ocr_help": True,
    "questions.picture_encoder": "google/siglip2-base-patch16-224",
    "questions.language": "English",
    "dynamics.max_seconds": 300.0,
}


def without_removed_keys(file: Path) -> tuple[str, list[str]]:
    """The text of `study.toml` in format 2, and a sentence on each key that was removed."""
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig"))
    questions = document.get("questions")
    if isinstance(questions, MutableMapping) and questions.get("scenes") is False:
        questions["picture_encoder"] = False
    notes = _remove(document, _REMOVED, file)
    document["format"] = 2
    return tomlkit.dumps(document), notes


def upgrade_model_files(root: Path) -> list[str]:
    notes = []
    for file in sorted((root / "models").glob("*.toml")):
        # A file with a mistake is named when its model is used.
        with suppress(TOMLKitError, UnicodeDecodeError):
            document = tomlkit.parse(file.read_text(encoding="utf-8-sig"))
            if removed := _remove(document, _REMOVED_FROM_MODELS, file):
                write_text(file, tomlkit.dumps(document))
                notes += removed
    return notes


def keep_it_rope(root: Path, settings_text: str) -> None:
    """IT-RoPE was the default, so a fine-tune that relied on that now names it."""
    if "training.it_rope" in dict(_flattened(tomllib.loads(settings_text))):
        return
    for file in (root / "finetunes").glob("*.toml"):
        with suppress(TOMLKitError, UnicodeDecodeError):
            document = tomlkit.parse(file.read_text(encoding="utf-8-sig"))
            document.setdefault("it_rope", "even")
            write_text(file, tomlkit.dumps(document))


def given_settings(text: str) -> dict[str, Any]:
    """The settings under which a study's items were written, as the item store records them."""
    written = dict(_flattened(tomllib.loads(text)))
    preset = written.get("preset", "quick")
    sections = ("seed", "timeline", "questions", "dynamics", "frame_ocr", "tasks")
    given = {key: value for key, value in written.items() if key.split(".")[0] in sections}
    values = _DEFAULTS | _BY_PRESET.get(preset, {}) | given
    return {"preset": preset, "values": values, "given": sorted(given)}


def _remove(
    document: MutableMapping[str, Any], reasons: Mapping[str, str], file: Path
) -> list[str]:
    notes = []
    for key, why in reasons.items():
        *sections, name = key.split(".")
        parent: Any = document
        table: Any = document
        for section in sections:
            parent, table = table, table.get(section) if isinstance(table, Mapping) else None
        if isinstance(table, MutableMapping) and name in table:
            del table[name]
            if name == "method" and not table:
                parent["guided"] = True  # Written as dotted keys, an empty table would vanish.
            notes.append(f"Removed `{key}` from {file.name}: {why}.")
    return notes


def _flattened(sections: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in sections.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
