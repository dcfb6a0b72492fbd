"""Makes a new study."""

import shutil
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.models.registry import EXAMPLES
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Preset


def create_study(root: Path, preset: Preset | None = None) -> StudyFolder:
    """A study that is already there is left as it is."""
    study = StudyFolder.create(root, preset or "quick")
    if preset not in {None, study.settings.preset}:
        raise ReeltextError(
            f"{root} is already a study, with the preset {study.settings.preset}. "
            "Change that in its study.toml, or name another with --study."
        )
    if not study.models.exists():
        shutil.copytree(EXAMPLES, study.models / "examples")
    return study
