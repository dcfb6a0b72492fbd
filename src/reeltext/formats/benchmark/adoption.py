"""Makes an imported benchmark's protocol the study's own."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import JsonValue, ValidationError

from reeltext import limits
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.evaluation.protocol import differences, flat_protocol
from reeltext.files import read_toml, write_text
from reeltext.models.variants import dotted, nested
from reeltext.study.benchmarks import LockedBenchmark
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import ITEM_TYPES


def stated_protocol(folder: Path, protocol: Mapping[str, Any]) -> dict[str, JsonValue]:
    """A benchmark's protocol by dotted key. Only settings for asking are taken from a stranger."""
    known = flat_protocol(Settings())
    given = {key: value for key, value in dotted(protocol).items() if key in known}
    try:
        stated = flat_protocol(Settings.model_validate(nested(given)))
    except ValidationError as error:
        raise _refusal(folder, describe_invalid(error)[:300]) from None
    for key, value in stated.items():
        is_huge = key != "seed" and isinstance(value, int) and value > limits.PROTOCOL_NUMBER
        if is_huge or len(str(value)) > limits.TEXT_CHARACTERS:
            raise _refusal(folder, f"{key} is over the limit")
    return stated


def _refusal(folder: Path, cause: str) -> ReeltextError:
    return ReeltextError(f"{folder} cannot be imported: in its protocol, {cause}. Tell its author.")


def adopt_protocol(
    study: StudyFolder, new: LockedBenchmark, old: LockedBenchmark | None, ids: Collection[str]
) -> list[str]:
    """Write the protocol into `study.toml`, unless it would change how other items are asked.

    `ids` are those of this benchmark's items, in this version and the `old` one. A setting that the
    user wrote stays. Returns notes for the user.
    """
    used = flat_protocol(study.settings)
    wanted = {key: value for key, value in new.protocol.items() if used[key] != value}
    if not wanted:
        return []
    if _has_other_items(study, ids):
        return [
            "This study has other items, so it keeps its own settings, and its results will name "
            f"these departures: {'; '.join(differences(used, wanted))}. "
            "To follow the benchmark's protocol, import it into a new study."
        ]
    written = dotted(read_toml(study.settings_file))
    adopted_before = old.protocol if old else {}
    own = {k: v for k, v in wanted.items() if k in written and written[k] != adopted_before.get(k)}
    notes = []
    if taken := {key: value for key, value in wanted.items() if key not in own}:
        _write_settings(study, taken)
        notes.append(f"Its protocol is now in {study.settings_file}: {', '.join(taken)}.")
    if own:
        notes.append(
            "Your own settings stay, and results will name them as departures: "
            f"{'; '.join(differences(used, own))}."
        )
    return notes


def _has_other_items(study: StudyFolder, ids: Collection[str]) -> bool:
    return any(
        name not in ids
        for table in ITEM_TYPES.values()
        for name in (*study.frame(table)["id"], *(item.id for item in study.imported(table)))
    )


def _write_settings(study: StudyFolder, values: Mapping[str, JsonValue]) -> None:
    """The file's comments and its other keys stay."""
    document = tomlkit.parse(study.settings_file.read_text(encoding="utf-8-sig"))
    for key, value in values.items():
        *sections, name = key.split(".")
        table: Any = document
        for section in sections:
            table = table.setdefault(section, tomlkit.table())
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
    write_text(study.settings_file, tomlkit.dumps(document))
