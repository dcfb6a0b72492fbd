"""Whether the manifest and its files still give the `videos` table that is stored."""

from collections import defaultdict
from dataclasses import replace

from reeltext.ingest.videos import downloader_of, rehearse, rehearse_all
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, entries_of
from reeltext.study.records import Video
from reeltext.study.sources import is_url
from reeltext.study.tables import VIDEOS


def videos_changed(study: StudyFolder, domain: str) -> bool:
    entries, stored = entries_of(study), study.read(VIDEOS, domain=domain)
    if any(video.status == "retry" or _is_lost(study, video) for video in stored):
        return True
    sources = {video.source for video in stored}
    own = [entry.source for entry in entries if entry.domain == domain]
    if any(not is_url(source) and source not in sources for source in own):
        return True  # Said without hashing the new file.
    expected = rehearse(study, domain)
    return expected is None or not _all_agree(expected, stored)


def unbuilt_changes(study: StudyFolder) -> list[str]:
    """The domains whose listed videos are no longer those that their tables were made from.

    A download that failed is no change, and a new file is not hashed to say so.
    """
    stored: dict[str, list[Video]] = defaultdict(list)
    frame = study.frame(VIDEOS)
    for video, domain in zip(VIDEOS.rows(frame), frame["domain"], strict=True):
        stored[domain].append(video)
    entries = entries_of(study)
    seen = {video.source for videos in stored.values() for video in videos}
    seen |= {str(study.root / path) for path in frame["path"]}  # The study may have moved.
    unseen = [entry for entry in entries if entry.source not in seen]
    if gained := {entry.domain for entry in unseen if not _is_listed_playlist(study, entry)}:
        return sorted(gained)
    expected = rehearse_all(study)
    return [
        domain
        for domain in sorted({entry.domain for entry in entries})
        if not _all_agree(_fetched(expected[domain]), _fetched(stored[domain]))
    ]


def unbuilt_notice(study: StudyFolder) -> str | None:
    """A notice that the videos have changed since the last build, or None if they have not."""
    if changed := unbuilt_changes(study):
        return (
            f"The videos of {', '.join(changed)} have changed since the last build, so these "
            "results are for the earlier ones. Run `reeltext build`."
        )
    return None


def _is_listed_playlist(study: StudyFolder, entry: ManifestRow) -> bool:
    return is_url(entry.source) and bool(downloader_of(study).fetch(entry.source, offline=True))


def _fetched(videos: list[Video]) -> list[Video]:
    """The videos that are on disk, without their paths, which change no result."""
    at_hand = (video for video in videos if video.source_hash or not is_url(video.source))
    return [replace(video, source="") for video in at_hand]


def _all_agree(expected: list[Video], stored: list[Video]) -> bool:
    return len(expected) == len(stored) and all(map(_agree, expected, stored))


def _is_lost(study: StudyFolder, video: Video) -> bool:
    """Whether its file, which may be a cut in the cache, has gone."""
    return video.usable and not study.file_of(video).path.exists()


def _agree(expected: Video, stored: Video) -> bool:
    if not expected.usable:
        return expected == stored
    probed = ("status", "cause", "path", "duration", "width", "height", "codec")
    as_probed = replace(expected, **{name: getattr(stored, name) for name in probed})
    return as_probed == stored and stored.status != "duplicate"
