"""Migrates a study from format 1 to format 2. This package is frozen, as both formats are.

Format 1 kept generated items only in `tables/`, and rebuilt them with the code that first wrote
them. Format 2 keeps them in `items/`.

Every step reads from the backup and writes to the study, so each gives the same result when it is
run twice. `format = 2` is written last.
"""

import shutil
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.progress import say
from reeltext.study.migrations.format_1 import answers, folders, items, requests, settings, verdicts
from reeltext.study.migrations.format_1.old_study import OldStudy

_BACKED_UP = ("study.toml", "origin.toml", "models", "finetunes", "imports", "pinned", "tables")
_WORK = ("origin.toml", "tables", "paid", "reviews", "imports", "finetunes", "cache/downloads")


def migrate(root: Path, *, accept_loss: bool) -> None:
    backup, marker = root / "backup" / "format-1", root / ".migrating"
    # With an item store, only the settings can be old: a script may have written them anew.
    has_work = marker.exists() or (
        not (root / "items").is_dir() and any((root / name).exists() for name in _WORK)
    )
    if has_work and not marker.exists():
        if not accept_loss:
            _stop_if_items_are_gone(OldStudy(root), root)
        _back_up(root, backup)
        write_text(marker, "")
    text, notes = settings.without_removed_keys(root / "study.toml")
    notes += settings.upgrade_model_files(root)
    if has_work:
        old = OldStudy(backup)
        (root / "items").mkdir(exist_ok=True)
        items.store_items(old, root, text)
        requests.store_guided_frames(old, root)
        requests.store_joins(old, root, text)
        answers.mend_answers(root, backup)
        verdicts.rekey_verdicts(old, root, text)
        notes += folders.upgrade_folders(old, root)
        settings.keep_it_rope(root, text)
        folders.keep_adapters(root, text)
    for note in notes:
        say(note)
    write_text(root / "study.toml", text)
    marker.unlink(missing_ok=True)
    if has_work:
        say(f"Upgraded {root} to format 2. What was changed is copied in {backup}.")


def _stop_if_items_are_gone(old: OldStudy, root: Path) -> None:
    if items.are_lost(old, root):
        raise ReeltextError(
            f"{root} has paid answers, but the tables that held their questions are gone, and "
            "this release would write other questions. To restore them at no cost, run `build` "
            "and `evaluate` once with reeltext 0.1.0. To have new ones written, run "
            "`reeltext build --rewrite`."
        )


def _back_up(root: Path, backup: Path) -> None:
    shutil.rmtree(backup, ignore_errors=True)  # It is partial, since the marker follows it.
    backup.mkdir(parents=True)
    for source in (root / name for name in _BACKED_UP):
        if source.is_dir():
            # No migration changes a model's or an adapter's weights.
            heavy = shutil.ignore_patterns("*.safetensors", "*.bin", "*.gguf")
            shutil.copytree(source, backup / source.name, ignore=heavy)
        elif source.exists():
            shutil.copy2(source, backup)
