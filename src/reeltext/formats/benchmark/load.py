"""Reads an exported benchmark into a study, with its ids as they were."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from reeltext.errors import ReeltextError, describe_invalid
from reeltext.files import file_hash
from reeltext.formats.benchmark.bundle import (
    DESCRIPTION,
    FORMAT,
    VIDEOS,
    Bundle,
    Description,
    PublishedVideo,
    protocol_of,
)
from reeltext.formats.benchmark.vetting import host_of, vet
from reeltext.formats.reading import ImportSummary, Problem
from reeltext.formats.storing import ingested
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, domain_name
from reeltext.study.records import Item, Video
from reeltext.study.settings import Settings, overlay
from reeltext.study.sheets import read_json_text
from reeltext.study.sources import is_url, media_under
from reeltext.study.tables import Row, Table
from reeltext.study.user_tables.parquet import read_parquet
from reeltext.study.user_tables.tally import Tally
from reeltext.tasks.catalog import ITEM_TYPES

_SAME_LENGTH_SECONDS = 1.0


def read_benchmark(folder: Path) -> tuple[Description, Bundle]:
    if not (folder / DESCRIPTION).is_file():
        raise ReeltextError(f"{folder} has no {DESCRIPTION}. Name an exported benchmark's folder.")
    tally = Tally(folder)
    try:
        description = Description.model_validate_json(read_json_text(folder / DESCRIPTION))
        if description.format > FORMAT:
            raise ReeltextError(f"{folder} comes from a later release. Upgrade reeltext.")
        tables = {name for name, count in description.counts.items() if count}
        if unknown := sorted(tables - {VIDEOS.name, *ITEM_TYPES}):
            raise ReeltextError(
                f"{folder} has {unknown[0][:60]!r}. Install the task that asks them."
            )
        videos = _rows(folder, VIDEOS, tally)
        bundle = Bundle(
            videos, {table.name: _rows(folder, table, tally) for table in ITEM_TYPES.values()}
        )
    except ValidationError as error:
        cause = describe_invalid(error)[:300]
        raise ReeltextError(f"{folder} is damaged ({cause}). Fetch it again.") from None
    if bundle.content_hash() != description.hash:
        raise ReeltextError(f"{folder} does not match its content hash. Fetch it again.")
    vet(bundle, folder)
    return description, bundle


def import_benchmark(folder: Path, study: StudyFolder | None, videos: Path | None) -> ImportSummary:
    """Without a study this is a dry run. Items on a video that cannot be had are left out."""
    description, bundle = read_benchmark(folder)
    notes = [f"{description.name} {description.version}, content hash {description.hash}."]
    if hosts := Counter(host_of(video.source) for video in bundle.videos if is_url(video.source)):
        named = ", ".join(f"{host} ({count})" for host, count in hosts.items())
        notes.append(f"It names videos at {named}.")
    problems: list[Problem] = []
    items, count, domains = bundle.items, len(bundle.videos), set[str]()
    if study is not None:
        files = [*chain(*media_under(videos))] if videos else sorted(folder.glob("videos/*"))
        placed = _place_videos(study, bundle, files, problems)
        items = {
            name: [
                replace(item, video_id=placed[item.video_id][0].video_id)
                for item in rows
                if item.video_id in placed
            ]
            for name, rows in items.items()
        }
        if replaced := _keep(study, items, [video for video, _domain in placed.values()]):
            notes.append(
                f"{replaced} items of an earlier import, on the same videos, were replaced."
            )
        count, domains = len(placed), {domain for _video, domain in placed.values()}
        notes += _differences(study, description, bundle, placed)
    return ImportSummary.of(
        {name: len(rows) for name, rows in items.items()},
        videos=count,
        domains=tuple(sorted(domains)),
        problems=tuple(problems),
        notes=tuple(notes),
    )


def _keep(study: StudyFolder, items: dict[str, list[Item]], videos: list[Video]) -> int:
    """Store by video, so that a benchmark takes the place of no other. Returns the items lost."""
    lost = 0
    for table in ITEM_TYPES.values():
        by_video = defaultdict(list)
        for item in items[table.name]:
            by_video[item.video_id].append(item)
        for video in videos:
            name, rows = f"benchmark-{video.key}", by_video[video.video_id]
            lost += len(set(study.imported(table, name)) - set(rows))
            if rows or (study.imports / table.name / f"{name}.parquet").exists():
                study.write_import(name, table, rows)
    return lost


def _rows(folder: Path, table: Table[Row], tally: Tally) -> list[Row]:
    files = sorted(filter(Path.is_file, (folder / "data").glob(f"{table.name}-*.parquet")))
    return [row for file in files for row in table.rows(read_parquet(file, tally))]


def _place_videos(
    study: StudyFolder, bundle: Bundle, files: list[Path], problems: list[Problem]
) -> dict[str, tuple[Video, str]]:
    """The study's video and domain for each published id. Adds to `problems`."""
    # Local files are found by content, so a benchmark cannot name a file that its author lacks.
    sources = {
        file_hash(file, study.cache / "hashes"): str(file.absolute())
        for file in files
        if file.is_file() and file.stat().st_size  # A pipe or a device would be read for ever.
    } | {video.source_hash: video.source for video in study.usable_videos().values()}
    entries = {}
    for video in bundle.videos:
        if video.sha256 in sources or is_url(video.source):
            entries[video.id] = _entry(study, video, sources.get(video.sha256, video.source))
        else:
            advice = "no file has its content. Name its folder with --videos"
            problems.append(Problem(f"video {video.id}", advice))
    known = ingested(study, list(entries.values()))
    placed = {}
    for published in (video for video in bundle.videos if video.id in entries):
        found = known.get(entries[published.id].clip)
        if found is None or not found[0].usable:
            cause = found[0].cause.rstrip(".") if found else "its URL is now a playlist"
            problems.append(Problem(f"video {published.id}", cause))
        elif abs(found[0].duration - published.duration) > _SAME_LENGTH_SECONDS:
            cause = f"it now lasts {found[0].duration:g} s, not {published.duration:g} s"
            problems.append(Problem(f"video {published.id}", cause))
        else:
            placed[published.id] = found
    return placed


def _entry(study: StudyFolder, video: PublishedVideo, source: str) -> ManifestRow:
    return ManifestRow(
        source=source,
        domain=domain_name(video.domain),
        id=video.id,
        subdomain=video.subdomain,
        split=video.split,
        start=video.start,
        end=video.end,
        build=False,
    )


def _differences(
    study: StudyFolder,
    description: Description,
    bundle: Bundle,
    placed: dict[str, tuple[Video, str]],
) -> list[str]:
    notes = []
    if other := sum(
        placed[v.id][0].source_hash != v.sha256 for v in bundle.videos if v.id in placed
    ):
        notes.append(f"{other} videos were served with other bytes, so scores may differ a little.")
    own = protocol_of(study.settings)
    # A setting that its release did not have was as it is by default.
    theirs = overlay(protocol_of(Settings()), description.protocol)
    if unlike := [name for name in own | theirs if own.get(name) != theirs.get(name)]:
        notes.append(f"Its settings differ from this study's in {', '.join(unlike)}: see its card.")
    return notes
