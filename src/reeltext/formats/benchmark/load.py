"""Imports an exported benchmark into a study, beside any others that it has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path

from filelock import FileLock

from reeltext.evaluation.results.figures import counted
from reeltext.formats.benchmark.adoption import adopt_protocol, stated_protocol
from reeltext.formats.benchmark.bundle import Bundle, Description
from reeltext.formats.benchmark.evidence import confirmed_items
from reeltext.formats.benchmark.joins import clip_keys, store_wordings
from reeltext.formats.benchmark.placing import place_videos
from reeltext.formats.benchmark.reading import read_benchmark
from reeltext.formats.benchmark.vetting import host_of
from reeltext.formats.reading import ImportSummary, Problem
from reeltext.study import manifest
from reeltext.study.benchmarks import LockedBenchmark, item_digest, locked_benchmarks
from reeltext.study.folder import StudyFolder
from reeltext.study.records import RENAMED, Item, Video
from reeltext.study.sources import is_url, media_under, slug
from reeltext.tasks.catalog import ITEM_TYPES

Items = dict[str, list[Item]]
"""A benchmark's items, by the name of their table."""


def import_benchmark(folder: Path, study: StudyFolder | None, videos: Path | None) -> ImportSummary:
    """Import the benchmark in `folder`, or with no `study`, only check it.

    Items on a video that cannot be found or fetched are left out.
    """
    description, bundle = read_benchmark(folder)
    protocol = stated_protocol(folder, description.protocol)
    notes = [f"{description.name} {description.version}, content hash {description.hash}."]
    if hosts := Counter(host_of(video.source) for video in bundle.videos if is_url(video.source)):
        named = ", ".join(f"{host} ({count})" for host, count in hosts.items())
        notes.append(f"It names videos at {named}.")
    problems: list[Problem] = []
    items, count, domains = bundle.items, len(bundle.videos), set[str]()
    if study is not None:
        files = [*chain(*media_under(videos))] if videos else sorted(folder.glob("videos/*"))
        placed = place_videos(study, bundle.videos, files, problems)
        local = {name: video for name, (video, _domain) in placed.items()}
        copies = {
            v.id for v in bundle.videos if v.id in local and local[v.id].source_hash != v.sha256
        }
        items = _usable_items(study, bundle, local, copies, problems)
        count, domains = len(placed), {domain for _video, domain in placed.values()}
        if any(items.values()):
            with FileLock(study.root / ".imports.lock"):
                old = _earlier_version(study, description, local)
                lock = LockedBenchmark(
                    origin="imported",
                    label=old.label if old else _new_label(study, description),
                    **description.model_dump(include={"name", "version", "hash"}),
                    protocol=protocol,
                    items={},
                    other_copies=tuple(sorted(local[name].key for name in copies)),
                    joined=clip_keys(bundle.clips, local) if description.format > 1 else None,
                )
                domains |= _domains_of(study, old)
                notes += _store(study, lock, old, bundle, items, local)
    return ImportSummary.of(
        {name: len(rows) for name, rows in items.items()},
        videos=count,
        domains=tuple(sorted(domains)),
        problems=tuple(problems),
        notes=tuple(notes),
    )


def _usable_items(
    study: StudyFolder,
    bundle: Bundle,
    videos: Mapping[str, Video],
    copies: set[str],
    problems: list[Problem],
) -> Items:
    """The items whose video was found.

    `copies` are the videos that came with other bytes than the author's. An item on one of those is
    usable only if OCR finds its evidence.
    """
    by_video = defaultdict(list)
    for item in chain(*bundle.items.values()):
        by_video[item.video_id].append(item)
    lost: set[Item] = set()
    for name in sorted(copies):
        if failed := set(by_video[name]) - confirmed_items(study, videos[name], by_video[name]):
            lost |= failed
            cause = (
                f"its URL now serves other bytes, where OCR finds no evidence for {len(failed)} of "
                f"its {counted(len(by_video[name]), 'item')}. Those are left out. Ask the author "
                "for the file, and name its folder with --videos"
            )
            problems.append(Problem(f"video {name}", cause))
    return {
        table: [item for item in rows if item.video_id in videos and item not in lost]
        for table, rows in bundle.items.items()
    }


def _earlier_version(
    study: StudyFolder, new: Description, videos: Mapping[str, Video]
) -> LockedBenchmark | None:
    """The import that `new` replaces: itself, or another version that shares a video with it."""
    known = locked_benchmarks(study, "imported")
    if same := [each for each in known if each.hash == new.hash]:
        return same[0]
    names = {video.video_id for video in videos.values()}
    for each in known:
        is_successor = each.name == new.name and each.version != new.version
        if is_successor and any(item.video_id in names for item in _stored_items(study, each)):
            return each
    return None


def _new_label(study: StudyFolder, new: Description) -> str:
    taken = {each.label for each in locked_benchmarks(study, "imported")}
    return f"{slug(new.name)}-{new.hash[:6]}" if slug(new.name) in taken else slug(new.name)


def _stored_items(study: StudyFolder, locked: LockedBenchmark | None) -> list[Item]:
    if locked is None:
        return []
    return [i for table in ITEM_TYPES.values() for i in study.imported(table, locked.import_name)]


def _domains_of(study: StudyFolder, locked: LockedBenchmark | None) -> set[str]:
    names = {item.video_id for item in _stored_items(study, locked)}
    return {
        domain
        for domain in manifest.domains(study)
        if names & study.usable_videos(domain=domain).keys()
    }


def _store(
    study: StudyFolder,
    lock: LockedBenchmark,
    old: LockedBenchmark | None,
    bundle: Bundle,
    usable: Items,
    videos: Mapping[str, Video],
) -> list[str]:
    """Write the items and the lock, and adopt the protocol. Returns notes for the user."""
    ids = {item.id for item in _stored_items(study, old)}
    others = [each for each in locked_benchmarks(study, "imported") if each.label != lock.label]
    tested = {video.id for video in bundle.videos if video.split == "test"}
    for name, table in ITEM_TYPES.items():
        held = {i.id: i for each in others for i in study.imported(table, each.import_name)}
        kept, rows, lock.items[name] = set(usable[name]), [], {}
        for published in bundle.items[name]:
            video = videos.get(published.video_id)
            item = replace(published, video_id=video.video_id) if video else published
            if held.get(item.id, item) != item:  # Another benchmark has corrected it otherwise.
                item = replace(item, id=f"{item.id}{RENAMED}{lock.label}")
            if published.video_id in tested:
                lock.items[name][item.id] = item_digest(item, video.key if video else "")
            rows += [item] if published in kept else []
        ids |= {item.id for item in rows}
        _replace_items(
            study, name, lock.import_name, rows, keep_copy=old is not None and old.hash != lock.hash
        )
        _drop_unnamed_copies(study, name, rows, videos.values())
    # A question that was renamed has the same wording under its new id.
    wordings = [
        replace(row, id=name)
        for row in bundle.wordings
        for name in {row.id, f"{row.id}{RENAMED}{lock.label}"} & ids
    ]
    store_wordings(study, bundle.clips, wordings, videos)
    lock.save(study)
    notes = [f"Its items have the tag {lock.tag}."]
    if old and old.hash != lock.hash:
        notes.append(
            f"It replaces {old.title}, whose items stay in {study.imports} as .replaced files."
        )
    return notes + adopt_protocol(study, lock, old, ids)


def _replace_items(
    study: StudyFolder, table: str, name: str, rows: list[Item], *, keep_copy: bool
) -> None:
    file = study.imports / table / f"{name}.parquet"
    if keep_copy and file.exists():
        file.replace(file.with_suffix(".replaced"))
    if rows:
        study.write_import(name, ITEM_TYPES[table], rows)
    else:
        file.unlink(missing_ok=True)


def _drop_unnamed_copies(
    study: StudyFolder, table: str, rows: list[Item], videos: Iterable[Video]
) -> None:
    """Remove the copies of `rows` that a study of format 1 stored by video, with no name."""
    ids = {item.id for item in rows}
    for name in (f"benchmark-{video.key}" for video in videos):
        before = study.imported(ITEM_TYPES[table], name)
        if len(left := [item for item in before if item.id not in ids]) < len(before):
            _replace_items(study, table, name, left, keep_copy=False)
