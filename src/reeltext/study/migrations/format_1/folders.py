"""Moves and renames a study's files to where format 2 keeps them."""

import re
import shutil
import tomllib
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import content_key, write_text
from reeltext.study.migrations.format_1.old_study import OldStudy, write_parquet
from reeltext.study.sheets import read_rows
from reeltext.study.sources import domain_name
from reeltext.study.training_inputs import training_inputs_key

_DOWNLOADS, _OLD_DOWNLOADS = "downloaded_videos", "cache/downloads"


def upgrade_folders(old: OldStudy, root: Path) -> list[str]:
    """Returns a sentence on each change that the user will see."""
    _add_video_keys(old, root)
    notes = _move_downloads(root) + _rename_domains(old, root)
    if (origin := root / "origin.toml").exists():
        origin.unlink()
        notes.append("Removed origin.toml, which named the study's builder.")
    return notes


def keep_adapters(root: Path, settings_text: str) -> None:
    """Today's reader would give other training examples, which is no reason to train again."""
    key = training_inputs_key(root, tomllib.loads(settings_text))
    for card in root.glob("finetunes/*/adapter/reeltext.json"):
        write_text(card.parents[1] / "kept", key)


def _add_video_keys(old: OldStudy, root: Path) -> None:
    """Imported rows named their videos by id alone, and so did not follow a renamed one."""
    keys = {name: video["key"] for own in old.videos.values() for name, video in own.items()}
    for file in root.glob("imports/*/*.parquet"):
        with suppress(pl.exceptions.PolarsError):  # Every command names a damaged one.
            frame = pl.read_parquet(file, glob=False)
            if "video_key" not in frame.columns:
                column = pl.Series([keys.get(name) for name in frame["video_id"]], dtype=pl.String)
                write_parquet(file, frame.with_columns(video_key=column))


def _move_downloads(root: Path) -> list[str]:
    source = root / _OLD_DOWNLOADS
    files = [file for file in source.rglob("*") if file.is_file()]
    for file in files:
        (target := root / _DOWNLOADS / file.relative_to(source)).parent.mkdir(
            parents=True, exist_ok=True
        )
        shutil.move(file, target)
    shutil.rmtree(source, ignore_errors=True)
    for file in root.glob("tables/videos/*/data.parquet"):
        moved = pl.col("path").str.replace(f"^{_OLD_DOWNLOADS}/", f"{_DOWNLOADS}/")
        write_parquet(file, pl.read_parquet(file, glob=False).with_columns(moved))
    return [f"Moved the downloads to {_DOWNLOADS}/, since they are no cache."] if files else []


def _rename_domains(old: OldStudy, root: Path) -> list[str]:
    """A name in the manifest may have another key today: `讲座` was `x-` and a hash."""
    today = defaultdict(set)
    with suppress(ReeltextError, OSError):  # The next command names what is wrong with it.
        for row in read_rows(root / "videos.csv", [("source", "url", "path")]):
            if name := str(row.cells.get("domain") or "").strip():
                former = (key for key in _former_keys(name) if key in old.videos)
                today[next(former, None)].add(domain_name(name))
    renamed = {
        key: min(now) for key, now in today.items() if key and len(now) == 1 and key not in now
    }
    if not renamed:
        return []
    for file in [*root.glob("tables/**/*.parquet"), *root.glob("pinned/*.parquet")]:
        parts = (
            f"domain={renamed[p[7:]]}" if p.startswith("domain=") and p[7:] in renamed else p
            for p in file.relative_to(root).parts
        )
        with suppress(pl.exceptions.PolarsError):
            if "domain" in (frame := pl.read_parquet(file, glob=False)).columns:
                write_parquet(
                    root.joinpath(*parts), frame.with_columns(pl.col("domain").replace(renamed))
                )
    for key in renamed:
        for folder in root.glob(f"tables/*/domain={key}"):
            shutil.rmtree(folder)
    return [f"The domain {former} is now called {name}." for former, name in renamed.items()]


def _former_keys(name: str) -> list[str]:
    """The keys that a domain had in the later and in the earlier studies of format 1."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    key = re.sub(r"[^a-z0-9.-]+", "_", plain).strip("_.-")[:60]
    if not key or any(letter.isalnum() and not letter.isascii() for letter in plain):
        key = f"{key or 'x'}-{content_key(letters)[:6]}"
    return [domain_name(name), domain_name(name).lstrip("."), key]
