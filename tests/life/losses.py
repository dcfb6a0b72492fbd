"""What may befall a study without costing it anything: deletions, dead URLs and new releases."""

import shutil
from dataclasses import replace
from unittest import mock

import polars as pl

from reeltext.steps import questions

IRREPLACEABLE = ("paid", "reviews", "imports", "items", "downloaded_videos", "benchmarks")
DISPOSABLE = ("cache", "tables", "report", "dagster_home", "backup")
"""The folders that the manual says may be deleted."""


def delete(root, names):
    for name in names:
        shutil.rmtree(root / name, ignore_errors=True)


def rewording(release):
    """Patches the builder to word every question otherwise, as a later release might."""
    write = questions.write_questions

    def reworded(context):
        written, funnel = write(context)
        return [
            replace(q, id=f"{q.id}.{release}", question=f"{q.question} ({release})")
            for q in written
        ], funnel

    return mock.patch.object(questions, "write_questions", reworded)


def holdings(root):
    """The content of each file that cannot be made again, by path. Imports are checked by row."""
    folders = (root / name for name in IRREPLACEABLE if name != "imports")
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not file.name.endswith("lock")}


def lost_since(before, root):
    """The files whose earlier content is now nowhere: not in place, grown, or in a copy."""
    now = holdings(root)
    copies = set(now.values())
    return [
        file
        for file, content in before.items()
        if not (now.get(file, b"\0").startswith(content) or content in copies)
        # A file that was rewritten with the same rows needs no copy.
        if not (file.suffix == ".parquet" and file in now and _same_rows(content, now[file]))
    ]


def _same_rows(earlier, later):
    return pl.read_parquet(earlier).drop("video_id").equals(pl.read_parquet(later).drop("video_id"))
