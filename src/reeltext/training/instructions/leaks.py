"""Keeps the test split's videos, and their near-copies, out of training."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import entries_of
from reeltext.study.sources import is_url
from reeltext.study.tables import VIDEOS
from reeltext.training.instructions.example import Example
from reeltext.training.near_copies import near_copies_between

_YOUTUBE = re.compile(
    r"(?:youtu\.be/|youtube(?:-nocookie)?\.com/(?:shorts/|embed/|live/|watch\?(?:.*&)?v=))"
    r"([\w-]{11})"
    # yt-dlp names a file `Title [id].mp4`.
    r"| \[([\w-]{11})\]\.\w+$",
    re.ASCII,
)


def source_id(source: str) -> str:
    """A name for a video at its source, whose bytes may differ from one download to the next."""
    if found := _YOUTUBE.search(source):
        return f"youtube:{found[1] or found[2]}"
    if not is_url(source):
        return source
    url = urlsplit(source)
    return f"{url.netloc.lower().removeprefix('www.')}{url.path.rstrip('/')}?{url.query}".strip("?")


def find_leaks(study: StudyFolder, examples: Iterable[Example]) -> list[str]:
    """A line for each video of the examples whose source or footage is also in `test`."""
    trained = {
        source
        for example in examples
        for source in zip(example.video_ids, example.source_hashes, example.source_ids, strict=True)
    }
    return _also_tested(study, trained)


def split_overlaps(study: StudyFolder) -> list[str]:
    """A line for each training video that is also in `test`, whether or not it has examples."""
    trained = (video for video in study.usable_videos().values() if video.split == "train")
    return _also_tested(study, {(v.video_id, v.source_hash, source_id(v.source)) for v in trained})


def _also_tested(study: StudyFolder, trained: set[tuple[str, str, str]]) -> list[str]:
    """A line for each leak. `trained` holds each video's id, content hash and source id.

    A manifest row marked `test` counts even before it is built, or if it was set aside as a copy.
    """
    marked = {entry.source for entry in entries_of(study) if entry.split == "test"}
    tested = {source_id(source): source for source in marked}
    for video in study.read(VIDEOS):
        if video.source in marked or (video.usable and video.split == "test"):
            tested |= dict.fromkeys((source_id(video.source), video.source_hash), video.source)
    identical = [
        f"{name} has the same {'content' if content in tested else 'source'} as the test video {to}"
        for name, content, source in sorted(trained)
        if (to := tested.get(content) or tested.get(source))
    ]
    # Pictures cost far more to compare, so that waits until the plain leaks are mended.
    return identical or _near_copies_of_tests(study, {content for _name, content, _id in trained})


def _near_copies_of_tests(study: StudyFolder, trained_hashes: set[str]) -> list[str]:
    videos = study.usable_videos().values()
    trained = [video for video in videos if video.source_hash in trained_hashes]
    tested = [video for video in videos if video.split == "test"]
    return sorted(
        f"{copy.video_id} shows the same footage as the test video {original.source}"
        for copy, original in near_copies_between(study, trained, tested)
    )


def refuse_leaks(study: StudyFolder, examples: Iterable[Example]) -> None:
    if leaks := find_leaks(study, examples):
        others = f" (and {len(leaks) - 1} more)" if len(leaks) > 1 else ""
        raise ReeltextError(
            f"The training video {leaks[0]}{others}. Give both one split in videos.csv, or "
            "remove one, then run `reeltext instructions`."
        )
