"""`reeltext import`: read a file in a named format and, unless it is a dry run, store it."""

import importlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from reeltext import plugins
from reeltext.errors import ReeltextError
from reeltext.formats import importers
from reeltext.formats.benchmark.load import import_benchmark
from reeltext.formats.reading import ImportSummary, Reading
from reeltext.formats.replacing import TABLE_OF
from reeltext.formats.storing import store
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import parse_split


def reader_of(format_name: str) -> Callable[[Path], Reading]:
    """A format's `read` function, from `importers` or from an entry point `reeltext.importers`."""
    own, installed = importers.built_in(), plugins.declared("reeltext.importers")
    if format_name not in own and format_name not in installed:
        known = ", ".join(["benchmark", *own, *installed, "lmms-eval"])
        raise ReeltextError(f"{format_name!r} is not a format. Choose from {known}.")
    read: Callable[[Path], Reading] = (
        importlib.import_module(own[format_name]).read
        if format_name in own
        else plugins.load(installed[format_name])
    )
    return read


def import_file(
    format_name: str,
    path: Path,
    study: StudyFolder | None,
    *,
    videos: Path | None = None,
    domain: str | None = None,
    split: str | None = None,
) -> ImportSummary:
    """Import a file in a named format, and return a summary of what it held.

    Without a study this is a dry run, which needs no videos and writes nothing.
    """
    if format_name == "benchmark":
        if domain or split:
            raise ReeltextError("A benchmark keeps its own domains and splits. Drop that option.")
        return import_benchmark(path, study, videos)
    read, chosen_split = reader_of(format_name), parse_split(split)
    reading = read(path)
    if not (reading.rows or reading.problems or any(reading.tallies.values())):
        raise ReeltextError(f"{path} has no rows. Check that it is the right file.")
    changed: set[str] = set()
    if study is not None:
        if reading.dataset and videos is None and reading.address_of is None:
            raise ReeltextError(
                f"{format_name} comes without its videos. Name their folder with --videos."
            )
        reading.rows = {
            place: replace(row, domain=domain or row.domain, split=chosen_split or row.split)
            for place, row in reading.rows.items()
        }
        reading, changed = store(study, reading, path, videos)
    rows = reading.rows.values()
    return ImportSummary.of(
        Counter(TABLE_OF[type(row.item)].name for row in rows),
        videos=len({row.item.video_id for row in rows}),
        domains=tuple(sorted(changed)),
        problems=tuple(reading.problems),
        notes=tuple(reading.notes),
        tallies=reading.tallies,
    )
