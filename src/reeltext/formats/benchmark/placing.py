"""Finds or fetches an imported benchmark's videos, and adds them to the study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reeltext.files import file_hash
from reeltext.formats.benchmark.bundle import PublishedVideo
from reeltext.formats.reading import Problem
from reeltext.formats.storing import ingested
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, entries_of
from reeltext.study.records import Video
from reeltext.study.sources import domain_name, is_url

_SAME_LENGTH_SECONDS = 1.0


def place_videos(
    study: StudyFolder, videos: Sequence[PublishedVideo], files: list[Path], problems: list[Problem]
) -> dict[str, tuple[Video, str]]:
    """The study's video and domain for each published id. Adds to `problems`."""
    # Local files are found by content, so a benchmark cannot name a file that its author lacks.
    sources = {
        file_hash(file, study.cache / "hashes"): str(file.absolute())
        for file in files
        if file.is_file() and file.stat().st_size  # A pipe or a device would be read for ever.
    } | {video.source_hash: video.source for video in study.usable_videos().values()}
    entries = {}
    for video in videos:
        if video.sha256 in sources or is_url(video.source):
            entries[video.id] = _entry(video, sources.get(video.sha256, video.source))
        else:
            advice = "no file has its content. Name its folder with --videos"
            problems.append(Problem(f"video {video.id}", advice))
    taken = {entry.id for entry in entries_of(study)} | study.usable_videos().keys()
    known = ingested(study, [replace(e, id=None) if e.id in taken else e for e in entries.values()])
    placed = {}
    for published in (video for video in videos if video.id in entries):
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


def _entry(video: PublishedVideo, source: str) -> ManifestRow:
    return ManifestRow(
        source=source,
        domain=domain_name(video.domain),
        id=video.id,
        subdomain=video.subdomain,
        split=video.split,
        start=video.start,
        end=video.end,
        build=False,
        trusted=not is_url(source),
    )
