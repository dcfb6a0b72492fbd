"""Putting what an importer has read into a study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from reeltext.files import content_key
from reeltext.formats.reading import Imported, Problem, Reading
from reeltext.formats.video_finder import VideoFinder
from reeltext.ingest.videos import ingest
from reeltext.study.cells import BadCell
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, add_entries, domain_name, entries_of
from reeltext.study.records import FrameReference, Moment, Question, Video
from reeltext.study.sources import is_url, slug
from reeltext.study.tables import FRAME_REFERENCES, MOMENTS, QUESTIONS, VIDEOS, Table

Item = TypeVar("Item", Question, FrameReference, Moment)
_ROUNDING = 0.05  # Seconds by which a time typed as the very end may overshoot it.


def store(study: StudyFolder, reading: Reading, path: Path, videos: Path | None) -> Reading:
    """Add and ingest the videos, and keep the rows that fit them in place of the last import's.

    Returns the rows as they were stored, with their videos' real domains, and all the problems.
    If no row fits, what was imported before stays.
    """
    problems = list(reading.problems)
    entries = _entries(VideoFinder(study, reading, path.parent, videos), reading, problems)
    known = ingested(study, list(entries.values()))
    # Two sets may well have files of one name, so the whole path tells imports apart.
    name = f"{reading.dataset or slug(path.stem)}-{content_key(str(path.resolve()))[:8]}"
    rivals = _asked_by_others(study, name)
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
            rival, words = rivals.get(item_id, (None, ""))
            if rival and isinstance(row.item, Question) and row.item.question != words:
                raise BadCell(
                    f"a file of the same name gave its id to another question. Rename this one, "
                    f"or delete {rival}"
                )
        except BadCell as error:
            problems.append(Problem(place, str(error)))
        else:
            item = replace(row.item, id=item_id, video_id=video.video_id)
            rows[place] = replace(row, item=item, domain=domain)

    items = [row.item for row in rows.values()]
    with FileLock(study.root / ".imports.lock"):
        moved = _keep(study, name, QUESTIONS, [i for i in items if isinstance(i, Question)])
        moved += _keep(
            study, name, FRAME_REFERENCES, [i for i in items if isinstance(i, FrameReference)]
        )
        moved += _keep(study, name, MOMENTS, [i for i in items if isinstance(i, Moment)])
    notes = [f"{moved} rows took the place of ones imported from another file."] if moved else []
    return replace(reading, rows=rows, problems=problems, notes=reading.notes + notes)


def _entries(
    finder: VideoFinder, reading: Reading, problems: list[Problem]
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
    item = row.item
    # A moment's end is on a grid of 5 s, and is clamped to its video when it is used.
    times: list[float | None] = [item.start if isinstance(item, Moment) else item.time]
    if isinstance(item, Question):
        times += [item.start, item.end]
    if (latest := max(time or 0.0 for time in times)) > video.duration + _ROUNDING:
        raise BadCell(
            f"{latest:g} s lies outside {video.video_id}, which ends at {video.duration:g} s. "
            "Correct the time"
        )


def _asked_by_others(study: StudyFolder, name: str) -> dict[str, tuple[Path, str]]:
    """By id, the file and the words of each question that another import holds."""
    files = (study.imports / QUESTIONS.name).glob("*.parquet")
    return {
        row.id: (file, row.question)
        for file in files
        if file.stem != name
        for row in study.imported(QUESTIONS, file.stem)
    }


def _keep(study: StudyFolder, name: str, table: Table[Item], items: Sequence[Item]) -> int:
    """Write one import, and take its rows out of the others. Returns how many those lost."""
    if not items:
        return 0
    study.write_import(name, table, items)
    ids, contents = {item.id for item in items}, {replace(item, id="") for item in items}
    moved = 0
    for file in sorted((study.imports / table.name).glob("*.parquet")):
        if file.stem != name:
            before = study.imported(table, file.stem)
            kept = [i for i in before if i.id not in ids and replace(i, id="") not in contents]
            if len(kept) < len(before):
                study.write_import(file.stem, table, kept)
                moved += len(before) - len(kept)
    return moved
