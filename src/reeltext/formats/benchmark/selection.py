"""Chooses what of a study goes into an exported benchmark, and takes out what is private."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar

from reeltext.errors import ReeltextError
from reeltext.evaluation.protocol import protocol_of
from reeltext.formats.benchmark.bundle import Bundle, PublishedVideo
from reeltext.formats.benchmark.joins import joins_of
from reeltext.formats.withholding import refuse_personal_settings, without_personal
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.imports import BENCHMARK_TAG
from reeltext.study.manifest import domains, entries_of
from reeltext.study.privacy import private_folders, public_id, public_url
from reeltext.study.records import Item, JoinedQuestion, Video
from reeltext.study.sources import DEFAULT_DOMAIN, domain_name, is_url
from reeltext.study.tables import QUESTIONS
from reeltext.study.tags import has_tags, tags_of
from reeltext.tasks.catalog import ITEM_TYPES
from reeltext.text.personal import holds_personal_data

_PUBLIC_URL_COLUMN = "public_url"
_NAMES_SHOWN = 3
Row = TypeVar("Row", Item, JoinedQuestion)


@dataclass(frozen=True)
class Selection:
    """A study's benchmark, as the study has it and as it is published."""

    items: dict[str, list[Item]]
    """By table name, under the study's own ids."""
    videos: dict[str, Video]
    """The study's video for each published id."""
    bundle: Bundle
    unreachable: set[str]
    """The published ids of the videos that no published URL is sure to give."""


def select(study: StudyFolder, tags: Sequence[str] = ()) -> Selection:
    """The part of a study that an export holds. It tells the user what it leaves out."""
    protocol = protocol_of(study.settings)
    refuse_personal_settings(protocol)
    placed = {
        name: (video, domain)
        for domain in domains(study)
        for name, video in study.usable_videos(domain=domain).items()
    }
    items = _publishable_items(study, set(placed), tags)
    clips, wordings = joins_of(study, items[QUESTIONS.name])
    clips = [clip for clip in clips if clip.video_id in placed]
    with_items = {item.video_id for own in items.values() for item in own}
    used = sorted(with_items | {clip.video_id for clip in clips})
    stated = {row.source: row.notes.get(_PUBLIC_URL_COLUMN) for row in entries_of(study)}
    private = {
        domain_name(n) for video, _ in placed.values() for n in private_folders(video.source)
    }
    published, unreachable = {}, set()
    for video, domain in (placed[name] for name in used):
        url, is_sure = _url_of(video, stated.get(video.source))
        published[video.video_id] = _published_video(
            video, DEFAULT_DOMAIN if domain in private else domain, url
        )
        if not is_sure:
            unreachable.add(published[video.video_id].id)
    videos = {one.id: placed[name][0] for name, one in published.items()}
    _note_cut_urls([videos[name].video_id for name in unreachable if is_url(videos[name].source)])
    bundle = Bundle(
        list(published.values()),
        {
            table: [_published_item(item, published[item.video_id].id) for item in own]
            for table, own in items.items()
        },
        protocol,
        [replace(clip, video_id=published[clip.video_id].id) for clip in clips],
        [_renamed(row, published[row.video_id].id) for row in wordings],
    )
    return Selection(items, videos, bundle, unreachable)


def copy_name(published_id: str, video: Video) -> str:
    """Where in the benchmark's folder a copy of the video goes."""
    suffix = PurePath(video.path if is_url(video.source) else video.source).suffix
    return f"videos/{published_id}{suffix.lower()}"


def _publishable_items(
    study: StudyFolder, video_ids: set[str], tags: Sequence[str]
) -> dict[str, list[Item]]:
    listed = [
        (name, item)
        for name, table in ITEM_TYPES.items()
        for item in study.read(table)
        if item.video_id in video_ids and has_tags(tags_of(item), tags)
    ]
    own = [(name, item) for name, item in listed if not getattr(item, "dataset", None)]
    if borrowed := len(listed) - len(own):
        say(f"Left out {borrowed} questions of public sets, which have licences of their own.")
    kept = without_personal(own, lambda pair: pair[1])
    return {table: [item for name, item in kept if name == table] for table in ITEM_TYPES}


def _url_of(video: Video, stated: object) -> tuple[str | None, bool]:
    """The URL to publish, if there is one, and whether it should give the video."""
    if address := str(stated or "").strip():
        if not is_url(address):
            raise ReeltextError(
                f"The {_PUBLIC_URL_COLUMN} of {video.video_id} in videos.csv is not a web address. "
                "Start it with https://, or empty the cell."
            )
        return address, True
    if not is_url(video.source):
        return None, False
    url, lacks_something = public_url(video.source)
    return url, not lacks_something


def _note_cut_urls(video_ids: Sequence[str]) -> None:
    if video_ids:
        say(
            f"The URLs of {len(video_ids)} videos, such as "
            f"{', '.join(sorted(video_ids)[:_NAMES_SHOWN])}, could hold a credential, and were cut "
            "or left out. --with-videos includes those videos. To publish an address, write it in "
            f"a column {_PUBLIC_URL_COLUMN} of videos.csv."
        )


def _published_video(video: Video, domain: str, url: str | None) -> PublishedVideo:
    name = public_id(video)
    return PublishedVideo(
        id=name,
        source=url or copy_name(name, video),
        domain=domain,
        subdomain=None if holds_personal_data(video.subdomain or "") else video.subdomain,
        split=video.split,
        start=video.start,
        end=video.end,
        sha256=video.source_hash,
        duration=video.duration,
    )


def _renamed(row: Row, video_id: str) -> Row:
    """A row under a video's new id, which is also replaced within an imported question's id."""
    return replace(row, id=row.id.replace(row.video_id, video_id), video_id=video_id)


def _published_item(item: Item, video_id: str) -> Item:
    return replace(
        _renamed(item, video_id),
        reviewer=None,
        made_by=tuple(dict.fromkeys(map(_model_name, item.made_by))),
        tags=tuple(tag for tag in item.tags if not tag.startswith(BENCHMARK_TAG)),
    )


def _model_name(name: str) -> str:
    """A model's name without the address of its server, or the folder that it lies in."""
    bare = name.partition("@http")[0]
    provider, _, model = bare.partition("/")
    is_folder = model.startswith(("/", "~", ".")) or model.count("/") > 1
    return f"{provider}/{PurePath(model).name}" if is_folder else bare
