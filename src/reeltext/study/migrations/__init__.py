"""Brings a study from the format of an earlier release to today's, when it is opened."""

from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.files import read_toml
from reeltext.progress import taking_turns
from reeltext.study.settings import FORMAT


def bring_up_to_date(root: Path, *, rewrite: bool = False) -> None:
    """Migrate the study at `root` if it needs it. A migration that was killed starts again.

    With `rewrite`, it goes ahead even if the items that were paid for cannot be recovered.
    """
    if _format_of(root) < FORMAT:
        with taking_turns(root / ".migration.lock", "upgrading this study"):
            if _format_of(root) < FORMAT:
                from reeltext.study.migrations import format_1

                format_1.migrate(root, accept_loss=rewrite)


def _format_of(root: Path) -> int:
    file = root / "study.toml"
    # A file that a user has written may name no format. Only format 2 has an item store.
    has_store = (root / "items").is_dir() and not (root / ".migrating").exists()
    version = read_toml(file).get("format", 2 if has_store else 1)
    if not isinstance(version, int):
        return FORMAT  # Loading the settings names the mistake.
    if version > FORMAT:
        raise ReeltextError(
            f"{file} has format {version}, and this release reads up to {FORMAT}. Upgrade reeltext."
        )
    return version
