"""Naming a study's designer and checker, as `--designer` and `--checker` do."""

from pathlib import Path

import tomlkit
from pydantic import ValidationError

from reeltext.asking.waiting import WaitingRequests
from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import write_text
from reeltext.steps import building
from reeltext.steps.freshness import needs_building
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.settings import Settings, overlay


def name_designers(
    study: StudyFolder, designer: str | None, checker: str | None, *, save: bool = True
) -> StudyFolder:
    """The study with those of the two that are given. With `save`, they go into `study.toml`."""
    given = {key: name for key, name in {"designer": designer, "checker": checker}.items() if name}
    changed = StudyFolder(study.root)
    try:
        merged = overlay(study.settings.model_dump(), {"questions": given})
        changed.settings = Settings.model_validate(merged)
    except ValidationError as error:
        raise ReeltextError(f"{describe_invalid(error)}.") from error
    for entry in map(study.registry.find, given.values()):
        # A missing key is better found before the videos are read.
        if save and entry.hosted and (lack := entry.lacks()):
            raise ReeltextError(f"{entry.name} lacks {lack}.")
    if save and given:
        document = tomlkit.parse(study.settings_file.read_text(encoding="utf-8-sig"))
        document.setdefault("questions", tomlkit.table()).update(given)
        write_text(study.settings_file, tomlkit.dumps(document))
    return changed


def waits_for_items(root: Path) -> bool:
    """Whether the build is unfinished, and one of its models has requests waiting."""
    study = StudyFolder(root)
    writers = {each.name for each in study.registry.valid(building.building_models(study.settings))}
    is_asked = bool(writers & WaitingRequests(study).counts().keys())
    return is_asked and any(needs_building(study, domain) for domain in domains(study))
