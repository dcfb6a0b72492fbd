"""Putting what an importer has read into a study."""

from dataclasses import replace
from math import ceil, log2
from pathlib import Path

from filelock import FileLock

from reeltext.formats.reading import Imported, Problem, Reading
from reeltext.formats.replacing import EarlierImports
from reeltext.formats.video_finder import VideoFinder
from reeltext.ingest.videos import ingest
from reeltext.models.hosted.sizing import text_tokens
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, add_entries, entries_of
from reeltext.study.records import FrameReference, Item, Question, Video
from reeltext.study.settings import Settings
from reeltext.study.sources import domain_name, is_url, slug
from reeltext.study.tables import VIDEOS
from reeltext.study.user_tables.cells import BadCell
from reeltext.video.facts import STILL_SECONDS

_ROUNDING_SECONDS = 0.05  # Seconds by which a time typed as the very end may overshoot it.
_SOUND_OUTLASTS = 2.0  # A player shows the length of the sound, and may round that up.


def store(
    study: StudyFolder, reading: Reading, path: Path, videos: Path | None
) -> tuple[Reading, set[str]]:
    """Add and ingest the videos, and keep the rows that fit them in place of the last import's.

    Returns the rows as they were stored, with all the problems, and the domains that have gained
    or lost items. If no row fits, what was imported before stays.
    """
    problems = list(reading.problems)
    entries = _entries(study, VideoFinder(study, reading, path.parent, videos), reading, problems)
    known = ingested(study, list(entries.values()))
    rows: dict[str, Imported] = {}
    taken: dict[str, str] = {}
    for place, entry in entries.items():
        row = reading.rows[place]
        try:
            if entry.clip not in known:
                raise BadCell(f"{entry.source} is a playlist, or is no longer listed. Name a video")
            video, domain = known[entry.clip]
            _check(row, video)
            item_id = f"{reading.dataset or slug(path.stem)}:{video.video_id}:{row.item.id}"
            if taken.setdefault(item_id, place) != place:
                raise BadCell(f"it repeats {taken[item_id]}, on the same video. Remove one")
        except BadCell as error:
            problems.append(Problem(place, str(error)))
        else:
            item = replace(_fitted(row.item, video), id=item_id, video_id=video.video_id)
            rows[place] = replace(row, item=_with_room(item, study.settings), domain=domain)

    with FileLock(study.root / ".imports.lock"):
        earlier = EarlierImports(study, path, reading.dataset, [row.item for row in rows.values()])
        for place, row in list(rows.items()):
            if rival := earlier.rival_of(row.item):
                cause = "a file of the same name gave its id to another question"
                problems.append(Problem(place, f"{cause}. Rename this one, or delete {rival}"))
                del rows[place]
        items = [row.item for row in rows.values()]
        changed, notes = earlier.replace_with(items) if items else (set(), [])
    changed |= {item.video_id for item in items}
    domains = {home for video, home in known.values() if video.usable and video.video_id in changed}
    return replace(reading, rows=rows, problems=problems, notes=reading.notes + notes), domains


def _entries(
    study: StudyFolder, finder: VideoFinder, reading: Reading, problems: list[Problem]
) -> dict[str, ManifestRow]:
    """A manifest entry for the video of each row, by the row's place. Adds to `problems`."""
    found: dict[str, ManifestRow | BadCell] = {}
    entries = {}
    for place, row in reading.rows.items():
        name = row.item.video_id
        if name not in found:
            try:
                found[name] = finder.find(name, row.other_video_names)
            except BadCell as error:
                found[name] = error
        if isinstance(entry := found[name], BadCell):
            problems.append(Problem(place, str(entry)))
        else:
            domain = domain_name(row.domain or reading.dataset or "")
            entries[place] = replace(entry, domain=domain, split=row.split, build=False)
    return entries


def ingested(study: StudyFolder, entries: list[ManifestRow]) -> dict[object, tuple[Video, str]]:
    """The video to use and its domain, by clip. For a copy, that is the original."""
    known = _stored(study)
    # A playlist's videos are in the study without having rows of their own in the manifest.
    from_web = {
        clip: known[clip][1] for e in entries if (clip := e.clip) in known and is_url(e.source)
    }
    listed = add_entries(study, [entry for entry in entries if entry.clip not in from_web])
    domains = {entry.domain for entry in listed} | set(from_web.values())
    for domain in sorted(domains):
        ingest(study, domain)
    # An original may lie in a domain that has been listed but never ingested.
    for domain in sorted({entry.domain for entry in entries_of(study)} - domains):
        if _lacks_an_original(_stored(study)):
            ingest(study, domain)
    known = _stored(study)
    originals = {video.key: (video, domain) for video, domain in known.values() if video.usable}
    return {clip: originals.get(pair[0].key, pair) for clip, pair in known.items()}


def _stored(study: StudyFolder) -> dict[object, tuple[Video, str]]:
    frame = study.frame(VIDEOS)
    pairs = sorted(zip(VIDEOS.rows(frame), frame["domain"], strict=True), key=lambda p: p[0].usable)
    return {
        (video.source, video.start or 0.0, video.end): (video, domain) for video, domain in pairs
    }


def _lacks_an_original(known: dict[object, tuple[Video, str]]) -> bool:
    originals = {video.key for video, _ in known.values() if video.status != "duplicate"}
    return any(video.key not in originals for video, _ in known.values())


def _check(row: Imported, video: Video) -> None:
    if not video.usable:
        raise BadCell(f"its video {video.source} is set aside ({video.status}): {video.cause}")
    if row.split not in {None, video.split}:
        raise BadCell(
            f"it is for {row.split}, but its video {video.video_id} is in {video.split}. "
            "A video has one split: change it in videos.csv"
        )
    if row.only_for_a_still and video.duration > STILL_SECONDS:
        raise BadCell("time: it is empty. Give the frame's time")
    slack = {"time": _ROUNDING_SECONDS, "start": _ROUNDING_SECONDS}
    # A moment's end is on a grid of 5 s, and is clamped to its video when it is used.
    slack |= {"end": _SOUND_OUTLASTS} if isinstance(row.item, Question) else {}
    for name, allowed in slack.items():
        if (time := getattr(row.item, name, None) or 0.0) > video.duration + allowed:
            raise BadCell(
                f"{time:g} s lies outside {video.video_id}, which ends at {video.duration:g} s. "
                "Correct the time"
            )


def _with_room(item: Item, settings: Settings) -> Item:
    """An item whose right reply would be cut off gets room for it, and for some words around it."""
    if type(item) is Question:
        needed, limit = min(map(text_tokens, item.answers)), settings.needle.max_tokens
    elif isinstance(item, FrameReference):
        needed, limit = text_tokens(item.reference), settings.frame_ocr.max_tokens
    else:
        return item
    # A power of two, so that a corrected letter seldom changes a paid request.
    return replace(item, reply_tokens=2 ** ceil(log2(1.5 * needed))) if needed > limit else item


def _fitted(item: Item, video: Video) -> Item:
    """A question ends with its video, and a still image's one frame is its evidence."""
    if not isinstance(item, Question):
        return item
    if item.time is None and video.duration <= STILL_SECONDS:
        item = replace(item, time=0.0)
    if (item.end or 0.0) > video.duration:
        return replace(item, end=max(video.duration, item.time or 0.0))
    return item
