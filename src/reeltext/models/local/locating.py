"""Finds the files of a model of images and text. Importing it does not import torch."""

from pathlib import Path

from reeltext.models.local.weights import locate_checked


def locate_model(source: str, revision: str | None) -> Path:
    """The folder of a model's files. One that cannot run here is refused before any download."""

    def check(config: Path) -> None:
        from reeltext.models.local.families import require_runnable

        require_runnable(config, source)

    return locate_checked(source, revision, check)
