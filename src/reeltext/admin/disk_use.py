"""What fills a study's folder, and which of it can go.

Only files are removed, never a folder or a lock, so a command that runs meanwhile just misses
its cache.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reeltext.admin.cache_users import CacheUsers
from reeltext.errors import ReeltextError
from reeltext.files import SCRATCH_NAME
from reeltext.study.folder import StudyFolder

_SETTLED_SECONDS = 3600
_SAFETENSORS_SCRATCH = re.compile(r"\.tmp\w{6}")


@dataclass(frozen=True)
class Kind:
    """One kind of file in a study, and the rules for pruning it."""

    holds: str
    uses: Callable[[CacheUsers, Path], bool] = lambda _users, _file: True
    kept: bool = False
    """Never pruned."""
    only_by_name: bool = False
    needed: bool = False
    """A command may count on such a file, so only those unused and an hour old can go."""


KINDS = {
    "scratch": Kind("half-written files of killed commands", lambda *_: False, needed=True),
    "frames": Kind("frames that models and the report were given", CacheUsers.use_frames),
    "features": Kind("frames encoded by local models", CacheUsers.use_features),
    "answers": Kind("local models' answers", CacheUsers.use_answers),
    "timelines": Kind("text read from videos", CacheUsers.use_timeline),
    "readings": Kind("frames read again, to verify questions", CacheUsers.use_video),
    "pictures": Kind("videos' picture indexes", CacheUsers.use_video),
    "cuts": Kind("clips cut from videos", CacheUsers.use_cut, needed=True),
    "downloads": Kind(
        "videos, whose URLs may have gone", CacheUsers.use_download, only_by_name=True, needed=True
    ),
    "memos": Kind("hashes, probes, stamps and other small results"),
    "paid": Kind("hosted models' answers", kept=True),
    "items": Kind("generated questions and other items", kept=True),
    "reviews": Kind("people's decisions", kept=True),
    "imports": Kind("imported items and predictions", kept=True),
    "benchmarks": Kind("the versions of imported and exported benchmarks", kept=True),
    "finetunes": Kind("adapters and checkpoints", kept=True),
    "tables": Kind("results", kept=True),
    "report": Kind("the report", kept=True),
    "backup": Kind("what the study held before it was upgraded", kept=True),
    "dagster_home": Kind("the record of runs", kept=True),
}
_IN_CACHE = {name for name, kind in KINDS.items() if not kind.kept} - {"scratch", "downloads"}


@dataclass(frozen=True)
class Stored:
    """A file on disk, and whether anything still uses it."""

    path: Path
    size: int
    unused: bool


@dataclass(frozen=True)
class Use:
    """The disk use of one kind of file, before any pruning."""

    kind: str
    files: int
    total_bytes: int
    unused_bytes: int
    pruned_bytes: int


def measure(
    study: StudyFolder, prune: Collection[str] | None = None, *, dry_run: bool = False
) -> tuple[list[Use], list[str]]:
    """Each kind's use, and why files count as used that may not be.

    `prune` names the kinds to remove. If it is empty, whatever is unused goes.
    """
    _check_prunable(prune or [])
    users, uses = CacheUsers(study), []
    for name, files in _survey(study, users).items():
        doomed = [] if prune is None else _to_prune(name, files, prune)
        for file in [] if dry_run else doomed:
            file.path.unlink(missing_ok=True)
        parts = (files, [file for file in files if file.unused], doomed)
        uses.append(Use(name, len(files), *(sum(file.size for file in part) for part in parts)))
    return uses, users.doubts


def _survey(study: StudyFolder, users: CacheUsers) -> dict[str, list[Stored]]:
    """The files of each kind. `users` is asked last, so it knows of whatever made any of them."""
    listed, now = list(_files(study)), time.time()
    found: dict[str, list[Stored]] = defaultdict(list)
    for name, path, stat in listed:
        kind = KINDS[name]
        settled = not kind.needed or now - stat.st_ctime >= _SETTLED_SECONDS
        found[name].append(Stored(path, stat.st_size, settled and not kind.uses(users, path)))
    return {name: found[name] for name in KINDS}


def _check_prunable(names: Collection[str]) -> None:
    choices = [name for name, kind in KINDS.items() if not kind.kept]
    for name in names:
        if name not in choices:
            cause = f"{name} is never pruned" if name in KINDS else f"No kind is named {name!r}"
            raise ReeltextError(f"{cause}. Choose from {', '.join(choices)}.")


def _to_prune(name: str, files: list[Stored], named: Collection[str]) -> list[Stored]:
    """The files of one kind to delete: the unused ones, or if it is named, all that can go."""
    kind = KINDS[name]
    if name in named:
        return [file for file in files if file.unused or not kind.needed]
    return [] if named or kind.only_by_name else [file for file in files if file.unused]


def _files(study: StudyFolder) -> Iterator[tuple[str, Path, os.stat_result]]:
    yield from (("scratch", *file) for file in _scratch_in(study.root, study.models))
    tops = {name: study.root / name for name, kind in KINDS.items() if kind.kept}
    for top, place in (tops | {"cache": study.cache, "downloads": study.downloads}).items():
        for folder, _subfolders, names in os.walk(place):
            below = Path(folder).relative_to(place).parts
            own = top if top != "cache" else below[0] if _IN_CACHE & {*below[:1]} else "memos"
            for name in names:
                is_scratch = SCRATCH_NAME.fullmatch(name) or (
                    top == "finetunes" and _SAFETENSORS_SCRATCH.fullmatch(name)
                )
                with suppress(FileNotFoundError):  # A running command may have just renamed it.
                    if not name.endswith("lock"):
                        path = Path(folder, name)
                        yield "scratch" if is_scratch else own, path, path.lstat()


def _scratch_in(*folders: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """The scratch files directly in these folders. Below them may lie the user's own files."""
    for path in (path for folder in folders for path in folder.glob(".*.tmp")):
        with suppress(FileNotFoundError):
            if SCRATCH_NAME.fullmatch(path.name):
                yield path, path.lstat()
