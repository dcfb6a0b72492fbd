"""Writes a study's benchmark as a folder to publish."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import polars as pl
import tomli_w
from jinja2 import Template

from reeltext.errors import ReeltextError, printable
from reeltext.files import replacing, write_text
from reeltext.formats.benchmark.bundle import (
    DESCRIPTION,
    FORMAT,
    VIDEOS,
    Bundle,
    Description,
    PublishedVideo,
    protocol_of,
)
from reeltext.formats.destination import claim_folder
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import Item, Question, Video
from reeltext.study.sheets import write_csv
from reeltext.study.sources import is_url
from reeltext.study.tables import ITEM_TABLES
from reeltext.study.tags import has_tags, tags_of
from reeltext.tasks.catalog import ITEM_TYPES


def export_benchmark(
    study: StudyFolder, folder: Path, version: str, *, with_videos: bool, tags: Sequence[str] = ()
) -> Description:
    bundle = bundle_of(study, tags)
    if not bundle.videos:
        raise ReeltextError("The study has no items to export. Run `reeltext build` first.")
    claim_folder(folder, DESCRIPTION)
    # The builder's tables are always counted, as programs that read earlier exports expect.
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
        protocol=protocol_of(study.settings),
    )
    write_text(folder / DESCRIPTION, description.model_dump_json(indent=2))
    write_csv(folder / "videos.csv", list(VIDEOS.schema), map(asdict, bundle.videos))
    files = _write_tables(folder, bundle)
    included = {folder / video.source for video in bundle.videos if with_videos}
    if left := set(folder.glob("videos/*")) - included:
        say(f"{folder / 'videos'} still holds {len(left)} files that are no part of this version.")
    if with_videos:
        _copy_local_videos(study, bundle, folder)
    card = Template((Path(__file__).parent / "card.md.jinja").read_text(), trim_blocks=True)
    items = [item for table in bundle.items.values() for item in table]
    text = card.render(
        about=description,
        files=files,
        domains=Counter(video.domain for video in bundle.videos),
        minutes=sum(video.duration for video in bundle.videos) / 60,
        local=0 if with_videos else sum(not is_url(video.source) for video in bundle.videos),
        origins=Counter((item.generator, item.review) for item in items),
        makers=sorted({model for item in items for model in item.made_by}),
        protocol=tomli_w.dumps(description.protocol),
    )
    write_text(folder / "README.md", "\n".join(map(printable, text.split("\n"))))
    return description


def bundle_of(study: StudyFolder, tags: Sequence[str] = ()) -> Bundle:
    """Reviewers' names stay private, and public sets' questions are not ours to publish."""
    videos: list[PublishedVideo] = []
    items: dict[str, list[Item]] = {table.name: [] for table in ITEM_TYPES.values()}
    borrowed = 0
    for domain in domains(study):
        usable, used = study.usable_videos(domain=domain), set()
        for table in ITEM_TYPES.values():
            for item in study.read(table, domain=domain):
                if tags and not has_tags(tags_of(item), tags):
                    continue
                if isinstance(item, Question) and item.dataset:
                    borrowed += 1
                elif item.video_id in usable:
                    items[table.name].append(replace(item, reviewer=None))
                    used.add(item.video_id)
        videos += [_published(usable[name], domain) for name in sorted(used)]
    if borrowed:
        say(f"Left out {borrowed} questions of public sets, which have licences of their own.")
    return Bundle(videos, items)


def _published(video: Video, domain: str) -> PublishedVideo:
    local_name = f"videos/{video.video_id}{Path(video.source).suffix.lower()}"
    return PublishedVideo(
        id=video.video_id,
        source=_public_url(video) if is_url(video.source) else local_name,
        domain=domain,
        subdomain=video.subdomain,
        split=video.split,
        start=video.start,
        end=video.end,
        sha256=video.source_hash,
        duration=video.duration,
    )


def _public_url(video: Video) -> str:
    parts = urlsplit(video.source)
    if re.search("token|sig|key|auth|secret|pass", " ".join(parse_qs(parts.query)), re.IGNORECASE):
        say(f"The URL of {video.video_id} may hold a secret. Check it before you publish.")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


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


def _copy_local_videos(study: StudyFolder, bundle: Bundle, folder: Path) -> None:
    originals = study.usable_videos()
    for video in bundle.videos:
        if not is_url(video.source):
            with replacing(folder / video.source) as scratch:
                shutil.copyfile(study.root / originals[video.id].source, scratch)
