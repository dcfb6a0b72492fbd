"""From the manifest to the `videos` table: each video fetched, hashed, probed and judged."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import content_key, file_hash
from reeltext.progress import progress, say
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, domains, entries_of
from reeltext.study.records import Split, Video, VideoStatus
from reeltext.study.settings import Settings
from reeltext.study.sources import is_url, locate, slug
from reeltext.study.tables import VIDEOS
from reeltext.video.download import Downloader
from reeltext.video.facts import UnreadableVideo
from reeltext.video.faults import known_fault
from reeltext.video.fetching import DownloadFailed, DownloadOptions
from reeltext.video.prepare import prepare

_CAUSES_SHOWN = 20


@dataclass(frozen=True)
class _Found:
    """One video of a manifest row: hashed, or set aside, but not yet probed."""

    entry: ManifestRow
    video: Video


def ingest(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write a domain's videos. One that is bad is set aside with its cause, and the rest go on.

    The other domains' files are hashed too, since copies and splits hold across the study, but
    nothing is downloaded, probed or cut for them.
    """
    entries = entries_of(study)
    downloader = downloader_of(study)
    found: list[_Found] = []
    with progress(f"Finding the videos of {domain}", len(entries)) as advance:
        for entry in entries:
            found += _find(study, entry, downloader, offline=entry.domain != domain)
            advance(1)
    videos = _settled(study, found, domain)
    with progress(f"Probing the videos of {domain}", len(videos)) as advance:
        for index, video in enumerate(videos):
            if video.usable:
                videos[index] = with_known_fault(study, _prepared(study, video))
            advance(1)
    _report(domain, videos)
    _drop_unlisted_domains(study)
    _set_aside_elsewhere(study, domain, videos)
    return study.write(VIDEOS, videos, domain=domain)


def rehearse(study: StudyFolder, domain: str) -> list[Video] | None:
    """The videos that `ingest` would go on to probe. None if it would have to download one."""
    downloader, found = downloader_of(study), []
    for entry in entries_of(study):
        at_hand = list(_find(study, entry, downloader, offline=True))
        if entry.domain == domain and not at_hand:
            return None
        found += at_hand
    return _settled(study, found, domain)


def rehearse_all(study: StudyFolder) -> dict[str, list[Video]]:
    """By domain, the videos that `ingest` would go on to probe, less any not yet downloaded."""
    downloader, by_domain = downloader_of(study), defaultdict(list)
    found = [one for e in entries_of(study) for one in _find(study, e, downloader, offline=True)]
    for one in _with_splits(_without_copies(study, found), study.settings):
        by_domain[one.entry.domain].append(one.video)
    return by_domain


def _settled(study: StudyFolder, found: list[_Found], domain: str) -> list[Video]:
    settled = _with_splits(_without_copies(study, found), study.settings)
    return [one.video for one in settled if one.entry.domain == domain]


def downloader_of(study: StudyFolder) -> Downloader:
    chosen = study.settings.download.model_dump()
    if chosen["cookies_file"]:
        chosen["cookies_file"] = locate(chosen["cookies_file"], study.root)
    return Downloader(study.downloads, DownloadOptions(**chosen), study.cache / "hashes")


def lone_video(study: StudyFolder, file: Path) -> Video:
    """A file that is in no manifest, under the key that it would have in one."""
    video = _hashed(study, ManifestRow(source=str(file)), file.stem, file.resolve())
    if video.usable:
        video = _prepared(study, video)
    if not video.usable:
        raise ReeltextError(f"Cannot read {file}: {video.cause}. Name a video.")
    return video


def _find(
    study: StudyFolder, entry: ManifestRow, downloader: Downloader, offline: bool
) -> Iterator[_Found]:
    if not is_url(entry.source):
        file = Path(entry.source)
        yield _Found(entry, _hashed(study, entry, file.stem, file))
        return
    downloader = downloader if entry.trusted else downloader.for_strangers()
    for download in downloader.fetch(entry.source, offline=offline):
        # Ids are shown to others, and a query may hold a credential.
        address = re.split("[?#]", download.url)[0]
        name = download.title or address.rstrip("/").rpartition("/")[2].rpartition("@")[2]
        one = entry
        if download.url != entry.source:  # A playlist's id can only be the start of its videos'.
            one, name = replace(entry, source=download.url, id=None), entry.id or name
        yield _Found(one, _hashed(study, one, name, download.result))


def _hashed(
    study: StudyFolder, entry: ManifestRow, name: str, file: Path | DownloadFailed
) -> Video:
    def video(status: VideoStatus, cause: str = "", path: str = "", source_hash: str = "") -> Video:
        key = content_key(source_hash, *entry.clip[1:]) if source_hash else ""
        return Video(
            video_id=entry.id or f"{slug(name)}-{(key or content_key(entry.clip))[:8]}",
            source=entry.source,
            subdomain=entry.subdomain,
            start=entry.start,
            end=entry.end,
            build=entry.build,
            status=status,
            cause=cause,
            path=path,
            source_hash=source_hash,
            key=key,
        )

    if isinstance(file, DownloadFailed):
        return video(file.status, str(file))
    try:
        if file.is_dir():
            return video("unreadable", "it is a folder. List its videos with `reeltext add`")
        if not file.is_file():
            return video("missing", "there is no such file")
        if not file.stat().st_size:
            return video("unreadable", "the file is empty")
        return video("ok", path=str(file), source_hash=file_hash(file, study.cache / "hashes"))
    except OSError as error:
        return video("unreadable", str(error.strerror).lower())


def _without_copies(study: StudyFolder, found: list[_Found]) -> list[_Found]:
    """Mark copies of a video, keeping the one in use already, or else the first.

    Ids stay unique.
    """
    stored = study.frame(VIDEOS).filter(pl.col("status").is_in(["ok", "partial"]))
    in_use = set(stored.select("source", "key", "domain").iter_rows())
    ranked = sorted(
        enumerate(found),
        key=lambda pair: (
            (pair[1].video.source, pair[1].video.key, pair[1].entry.domain) not in in_use
        ),
    )
    ids = Counter(one.entry.id for one in found if one.entry.id)
    originals: dict[str, str] = {}
    settled = list(found)
    for index, one in ranked:
        video = one.video
        if one.entry.id is None:
            ids[video.video_id] += 1
            if (repeat := ids[video.video_id]) > 1:
                video = replace(video, video_id=f"{video.video_id}~{repeat}")
        if video.key in originals:
            video = replace(video, status="duplicate", cause=f"a copy of {originals[video.key]}")
        elif video.usable:
            originals[video.key] = video.video_id
        settled[index] = replace(one, video=video)
    return settled


def _with_splits(found: list[_Found], settings: Settings) -> Iterator[_Found]:
    """All cuts of one source share a split: the first that was given by hand, or the seed's."""
    by_hand = {
        one.video.source_hash: one.entry.split
        for one in reversed(found)
        if one.entry.split and one.video.usable
    }
    for one in found:
        source = one.video.source_hash
        split = by_hand.get(source) or _drawn_split(source, settings)
        video = replace(one.video, split=split if source else one.entry.split or split)
        if video.usable and one.entry.split not in {None, split}:
            cause = f"another cut of its source is in {split}. Give them one split"
            video = replace(video, status="duplicate", cause=cause)
        yield replace(one, video=video)


def _drawn_split(source_hash: str, settings: Settings) -> Split:
    """A draw from the video's own bytes, so that adding videos moves no other."""
    draw = int(content_key("split", settings.seed, source_hash), 16) / 16**32
    if draw < settings.splits.train:
        return "train"
    return "val" if draw < settings.splits.train + settings.splits.val else "test"


def with_known_fault(study: StudyFolder, video: Video) -> Video:
    """The video, set aside if reading its text has crashed or hung the decoder."""
    cause = video.usable and video.build and known_fault(study.cache, video.key)
    return replace(video, status="unreadable", cause=cause) if cause else video


def _prepared(study: StudyFolder, video: Video) -> Video:
    try:
        file, probe = prepare(
            Path(video.path),
            video.source_hash,
            video.start,
            video.end,
            study.cache,
        )
    except UnreadableVideo as error:
        return replace(video, status="unreadable", cause=error.cause)
    except ReeltextError as error:
        return replace(video, status="retry", cause=str(error))
    return replace(
        video,
        status="partial" if probe.damage else "ok",
        cause=probe.damage,
        path=str(file.relative_to(study.root) if file.is_relative_to(study.root) else file),
        duration=probe.duration,
        width=probe.width,
        height=probe.height,
        codec=probe.codec,
    )


def _report(domain: str, videos: list[Video]) -> None:
    flawed = [video for video in videos if video.status != "ok"]
    for video in flawed[:_CAUSES_SHOWN]:
        say(f"{video.source} ({video.status}): {video.cause}")
    counts = Counter(video.status for video in flawed)
    detail = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    usable = sum(video.usable for video in videos)
    say(f"{domain}: {usable} of {len(videos)} videos usable" + (f" ({detail})" if detail else ""))


def _set_aside_elsewhere(study: StudyFolder, domain: str, videos: list[Video]) -> None:
    """A video that has moved here must not be scored in its former domain while that waits."""
    usable = [video for video in videos if video.usable]
    keys, ids = {video.key for video in usable}, {video.video_id for video in usable}

    def settled(video: Video) -> Video:
        moved = video.usable and (video.key in keys or video.video_id in ids)
        return replace(video, status="duplicate", cause=f"it moved to {domain}") if moved else video

    shared = study.frame(VIDEOS).filter(pl.col("key").is_in(keys) | pl.col("video_id").is_in(ids))
    for former in set(shared["domain"]) - {domain}:
        before = study.read(VIDEOS, domain=former)
        if (after := [*map(settled, before)]) != before:
            study.write(VIDEOS, after, domain=former)


def _drop_unlisted_domains(study: StudyFolder) -> None:
    """Delete the tables of domains that the manifest no longer lists, which nothing rewrites."""
    # In this order, so that a domain which another command adds meanwhile is not dropped.
    partitions, listed = list(study.tables.glob("*/domain=*")), domains(study)
    for partition in partitions:
        if partition.name.removeprefix("domain=") not in listed:
            shutil.rmtree(partition, ignore_errors=True)
