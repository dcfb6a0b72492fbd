"""The study that a run reads and writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

import dagster as dg
from filelock import FileLock

from reeltext.study.folder import StudyFolder


class StudyStore(dg.ConfigurableResource):  # type: ignore[type-arg]
    """A study's folder: its settings, manifest, downloads and tables."""

    root: str

    def open(self) -> StudyFolder:
        return StudyFolder(Path(self.root))

    def run_lock(self, run_id: str) -> FileLock:
        """The lock that a run holds while it lives. The system frees it if the process dies."""
        return FileLock(Path(self.root) / "dagster_home" / "running" / run_id)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with self.run_lock(context.run.run_id) if context.run else nullcontext() as lock:
            try:
                yield self
            finally:
                if lock:
                    Path(lock.lock_file).unlink(missing_ok=True)


def named_study() -> StudyStore:
    """The study that REELTEXT_STUDY names."""
    return StudyStore(root=str(Path(os.environ.get("REELTEXT_STUDY", "study")).resolve()))
