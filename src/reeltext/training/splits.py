"""Draws a train split for a study that has none, and keeps near-copies on one side of it."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.ingest.videos import ingest
from reeltext.progress import say
from reeltext.review.decisions import LogReader
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains, entries_of, set_splits
from reeltext.study.records import Split, Video
from reeltext.study.tables import FRAMES, Table
from reeltext.tasks.catalog import ITEM_TYPES, TASKS
from reeltext.training.near_copies import near_copies

_OPENING: tuple[Split, ...] = ("train", "test", "train", "train")
_DEALT: tuple[Split, ...] = (*_OPENING, "val", "train", "train", "train", "train", "test")
"""Seven, one and two in ten, in an order that suits a study of few videos too."""
_STRICTEST_FIRST: tuple[Split, ...] = ("test", "val", "train")
_BENCHMARK_STAYS = (
    "No video is for training. The benchmark has been scored or reviewed, so its videos and their "
    "near-copies stay in it. Add others with `reeltext add FOLDER --split train`. To give some up, "
    "write train in their split column in videos.csv, or set train under [splits] in study.toml."
)
_TOO_FEW = (
    "No train split can be drawn: it takes two videos that are no near-copies of each other, one "
    "of them with no split yet. Add some with `reeltext add FOLDER`."
)


def settle_splits(study: StudyFolder) -> None:
    """Records in the manifest each split that training needs. One that was given by hand stays.

    Without a train split, the videos that have no split are dealt, except the built videos of a
    benchmark that has been scored or reviewed. Where `[splits]` draws videos one by one, only a
    video whose near-copy fell on a stricter side is moved there.
    """
    entries, by_shares = entries_of(study), study.settings.splits.train > 0
    undecided = {entry.source for entry in entries if entry.split is None}
    if not undecided or (not by_shares and any(entry.split == "train" for entry in entries)):
        return
    for domain in domains(study):
        ingest(study, domain)
    listed = {name: study.usable_videos(domain=name).values() for name in domains(study)}
    domain_of = {video: name for name, videos in listed.items() for video in videos}
    if not domain_of:
        return
    benchmark = set() if by_shares else _benchmark_in_use(study, list(domain_of))
    undecided -= benchmark
    if benchmark and not any(video.source in undecided for video in domain_of):
        raise ReeltextError(_BENCHMARK_STAYS)
    groups = near_copies(study, list(domain_of))
    # In order of domain, so that dealing spreads each domain over the splits.
    seed = study.settings.seed
    groups.sort(key=lambda group: (domain_of[group[0]], content_key(seed, group[0].source_hash)))
    chosen = _chosen(groups, undecided, by_shares=by_shares)
    if by_shares:
        chosen = {video: split for video, split in chosen.items() if video.split != split}
    elif len(groups) < 2 or "train" not in chosen.values():
        raise ReeltextError(_BENCHMARK_STAYS if benchmark else _TOO_FEW)
    if chosen:
        set_splits(study, {video.source: split for video, split in chosen.items()})
        counts = ", ".join(f"{n} to {split}" for split, n in Counter(chosen.values()).items())
        cause = "Near-copies lay in different splits" if by_shares else "No video was for training"
        say(f"{cause}, so videos were moved: {counts}. {study.manifest_file} records it.")


def _benchmark_in_use(study: StudyFolder, videos: Sequence[Video]) -> set[str]:
    """The sources of all the built videos, once anyone has answered or reviewed. Else none."""
    is_scored = any(study.frame(task.predictions).height for task in TASKS.values())
    if not (is_scored or LogReader(study).read_new()):
        return set()
    tables: list[Table[Any]] = [FRAMES, *ITEM_TYPES.values()]
    built = {name for table in tables for name in study.frame(table)["video_id"].unique()}
    return {video.source for video in videos if video.video_id in built}


def _chosen(
    groups: Sequence[Sequence[Video]], undecided: set[str], *, by_shares: bool
) -> dict[Video, Split]:
    """A split for each undecided video. A playlist's videos have no row of their own, and stay."""
    dealt, chosen = cycle(_DEALT), dict[Video, Split]()
    for group in groups:
        free = [video for video in group if video.source in undecided]
        held = {video.split for video in group if by_shares or video not in free}
        split = min(held, key=_STRICTEST_FIRST.index) if held else next(dealt)
        chosen |= dict.fromkeys(free, split)
    return chosen
