"""Writes a study's benchmark as a folder to publish."""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import polars as pl
import tomli_w
from jinja2 import Template
from pydantic import ValidationError

from reeltext.errors import ReeltextError, printable
from reeltext.evaluation.protocol import flat_protocol
from reeltext.files import replacing, write_text
from reeltext.formats.benchmark.bundle import DESCRIPTION, FORMAT, VIDEOS, Bundle, Description
from reeltext.formats.benchmark.joins import clip_keys
from reeltext.formats.benchmark.selection import Selection, copy_name, select
from reeltext.formats.destination import claim_folder
from reeltext.ingest.videos import downloader_of
from reeltext.study.benchmarks import LockedBenchmark, item_digest
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.sheets import write_csv
from reeltext.study.sources import is_url, slug
from reeltext.study.tables import ITEM_TABLES, JOINED_CLIPS, JOINED_QUESTIONS
from reeltext.tasks.catalog import ITEM_TYPES

_MAX_VERSION_CHARACTERS = 40


def export_benchmark(
    study: StudyFolder, folder: Path, version: str, *, with_videos: bool, tags: Sequence[str] = ()
) -> Description:
    """Write the study's benchmark into `folder`, and return its description.

    The study keeps a record of it, so that its own results cite this version.
    """
    if not (version.strip() and version.isprintable() and len(version) <= _MAX_VERSION_CHARACTERS):
        raise ReeltextError(f"{version[:60]!r} is not a version. Give one such as 1.0.")
    selection = select(study, tags)
    bundle = selection.bundle
    if not bundle.videos:
        raise ReeltextError("The study has no items to export. Run `reeltext build` first.")
    counts = {
        name: len(rows)
        for name, rows in bundle.items.items()
        if rows or ITEM_TYPES[name] in ITEM_TABLES
    }
    description = Description(
        format=FORMAT,
        name=folder.resolve().name,
        version=version,
        hash=bundle.content_hash(),
        counts={"videos": len(bundle.videos)} | counts,
        protocol=bundle.protocol,
    )
    copies = {name: folder / copy_name(name, video) for name, video in selection.videos.items()}
    claim_folder(folder, DESCRIPTION)
    _check_replaceable(folder, description, set(copies.values()))
    write_text(folder / DESCRIPTION, description.model_dump_json(indent=2))
    write_csv(folder / "videos.csv", list(VIDEOS.schema), map(asdict, bundle.videos))
    files = _write_tables(folder, bundle)
    for name in selection.unreachable if with_videos else ():
        with replacing(copies[name]) as scratch:
            shutil.copyfile(_whole_file(study, selection.videos[name]), scratch)
    absent = sum(not copies[name].exists() for name in selection.unreachable)
    _write_card(folder, description, bundle, files, absent)
    _lock(study, description, selection).save(study)
    return description


def _whole_file(study: StudyFolder, video: Video) -> Path:
    """The file that a video's hash is of, before any cut."""
    study.require_unchanged(video)
    if not is_url(video.source):
        return study.root / video.source
    for download in downloader_of(study).fetch(video.source, offline=True):
        if isinstance(download.result, Path):
            return download.result
    raise ReeltextError(f"The download of {video.video_id} is gone. Run `reeltext build`.")


def _check_replaceable(folder: Path, new: Description, copies: set[Path]) -> None:
    """A version names one content for good, and no other version's video is published with it."""
    with suppress(FileNotFoundError, ValidationError):
        old = Description.model_validate_json((folder / DESCRIPTION).read_bytes())
        if old.version == new.version and old.hash != new.hash:
            raise ReeltextError(
                f"{folder} holds another version {new.version}, with other items or settings. "
                "Give a new --version, or another folder."
            )
    if left := sorted(set(folder.glob("videos/[!.]*")) - copies):
        raise ReeltextError(
            f"{folder} holds {len(left)} videos that are no part of this version, such as "
            f"{left[0]}. Move them out, or name another folder."
        )


def _write_tables(folder: Path, bundle: Bundle) -> dict[str, dict[str, str]]:
    """A file for each table and split. Returns their relative paths."""
    videos = VIDEOS.frame(bundle.videos)
    places = videos.select("domain", "split", video_id="id")
    frames = {
        table.name: table.frame(bundle.items[table.name])
        .drop("reviewer")
        .join(places, "video_id", maintain_order="left")
        for table in ITEM_TYPES.values()
    } | {VIDEOS.name: videos}
    for joins, joined in (
        (JOINED_CLIPS.name, JOINED_CLIPS.frame(bundle.clips)),
        (JOINED_QUESTIONS.name, JOINED_QUESTIONS.frame(bundle.wordings)),
    ):
        frames[joins] = joined.join(places, "video_id", maintain_order="left")
    for stale in folder.glob("data/*.parquet"):
        stale.unlink()
    files: dict[str, dict[str, str]] = {}
    for name, frame in frames.items():
        for (split,), rows in frame.sort(pl.col("split"), maintain_order=True).group_by(
            "split", maintain_order=True
        ):
            path = files.setdefault(name, {})[str(split)] = f"data/{name}-{split}.parquet"
            with replacing(folder / path) as scratch:
                rows.write_parquet(scratch)
    return files


def _write_card(
    folder: Path, about: Description, bundle: Bundle, files: dict[str, dict[str, str]], absent: int
) -> None:
    card = Template((Path(__file__).parent / "card.md.jinja").read_text(), trim_blocks=True)
    items = [item for table in bundle.items.values() for item in table]
    text = card.render(
        about=about,
        files=files,
        domains=Counter(video.domain for video in bundle.videos),
        minutes=sum(video.duration for video in bundle.videos) / 60,
        absent=absent,
        origins=Counter((item.generator, item.review) for item in items),
        makers=sorted({model for item in items for model in item.made_by}),
        protocol=tomli_w.dumps(about.protocol),
    )
    write_text(folder / "README.md", "\n".join(map(printable, text.split("\n"))))


def _lock(study: StudyFolder, about: Description, selection: Selection) -> LockedBenchmark:
    tested = {v.video_id: v.key for v in selection.videos.values() if v.split == "test"}
    return LockedBenchmark(
        origin="exported",
        label=slug(about.name),
        name=about.name,
        version=about.version,
        hash=about.hash,
        protocol=flat_protocol(study.settings),
        items={
            table: {i.id: item_digest(i, tested[i.video_id]) for i in own if i.video_id in tested}
            for table, own in selection.items.items()
        },
        joined=clip_keys(selection.bundle.clips, selection.videos),
    )
