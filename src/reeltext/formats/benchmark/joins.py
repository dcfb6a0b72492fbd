"""Carries joined videos through an export and an import: their clips, and their wordings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from reeltext.evaluation.long_videos import clips_by_video, long_video_of
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore, Origin, Stored
from reeltext.study.records import Item, JoinedClip, JoinedQuestion, Video
from reeltext.study.tables import JOINED_CLIPS, JOINED_QUESTIONS


def joins_of(
    study: StudyFolder, questions: Sequence[Item]
) -> tuple[list[JoinedClip], list[JoinedQuestion]]:
    """Every clip of the joined videos on which these questions are asked, and their wordings."""
    if not study.settings.join.minutes:
        return [], []
    ids = {question.id for question in questions}
    wordings = [row for row in study.read(JOINED_QUESTIONS) if row.id in ids]
    keys = {row.joined_key for row in wordings}
    return [clip for clip in study.read(JOINED_CLIPS) if clip.joined_key in keys], wordings


def clip_keys(
    clips: Iterable[JoinedClip], videos: Mapping[str, Video]
) -> tuple[tuple[str, ...], ...]:
    """The keys of each joined video's clips. That of a clip which is not in `videos` is empty."""
    return tuple(
        tuple(videos[name].key if name in videos else "" for name in names)
        for names in clips_by_video(clips).values()
    )


def store_wordings(
    study: StudyFolder,
    clips: Iterable[JoinedClip],
    wordings: Iterable[JoinedQuestion],
    videos: Mapping[str, Video],
) -> None:
    """Keep a benchmark's wordings in the item store, where the build finds them.

    `videos` are the study's, by their published ids.
    """
    keys = {
        key: long_video_of(study, present).pixels.key
        for key, names in clips_by_video(clips).items()
        if (present := [videos[name] for name in names if name in videos])
    }
    by_video = defaultdict(list)
    for row in wordings:
        if row.video_id in videos and row.joined_key in keys:
            by_video[videos[row.video_id]].append(replace(row, joined_key=keys[row.joined_key]))
    store = ItemStore(study, JOINED_QUESTIONS)
    for video, rows in by_video.items():
        merged = {row.key: row for row in (*store.rows(video), *rows)}
        store.write(video, Stored(list(merged.values()), Origin()))
