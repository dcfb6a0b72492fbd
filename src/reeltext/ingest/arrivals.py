"""Whether the manifest and its files still give the `videos` table that is stored."""

from dataclasses import replace

from reeltext.ingest.videos import rehearse
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import entries_of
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
    if expected is None or len(expected) != len(stored):
        return True
    return not all(map(_agree, expected, stored))


def _is_lost(study: StudyFolder, video: Video) -> bool:
    """Whether its file, which may be a cut in the cache, has gone."""
    return video.usable and not study.file_of(video).path.exists()


def _agree(expected: Video, stored: Video) -> bool:
    if not expected.usable:
        return expected == stored
    probed = ("status", "cause", "path", "duration", "width", "height", "codec")
    as_probed = replace(expected, **{name: getattr(stored, name) for name in probed})
    return as_probed == stored and stored.status != "duplicate"
