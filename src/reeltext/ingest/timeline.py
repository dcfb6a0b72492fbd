"""The `frames` and `text_spans` tables, from one cached pass over each video."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.errors import DiskFull, ReeltextError
from reeltext.files import content_key, file_hash, read_cached, write_cached
from reeltext.ingest.reading import VideoReading, read_stretches, sample_count
from reeltext.ingest.videos import with_known_fault
from reeltext.progress import progress, say
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video, VideoSample, VideoSpan
from reeltext.study.tables import FRAMES, TEXT_SPANS, VIDEOS
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.exact import exact_timeline
from reeltext.text.reading.stretches import Stretch, divide
from reeltext.text.roles import with_roles
from reeltext.text.span import Span
from reeltext.text.timeline import STEP, VERSION, Timeline, timeline_from
from reeltext.video import supervised
from reeltext.video.facts import DecoderFault
from reeltext.video.faults import noting_faults
from reeltext.video.render import Truth, load_truth, truth_file

_STORED = TypeAdapter(Timeline)


def index_frames(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each sample of the domain's videos. This is where they are read."""
    rows = (
        VideoSample(video_id=video.video_id, **vars(sample))
        for video, timeline in _timelines(study, domain)
        for sample in timeline.samples
    )
    return study.write(FRAMES, rows, domain=domain)


def read_text(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each span of text in the domain's videos."""
    rows = (
        VideoSpan(video_id=video.video_id, **vars(span))
        for video, timeline in _timelines(study, domain)
        for span in spans_of(video, timeline)
    )
    return study.write(TEXT_SPANS, rows, domain=domain)


def spans_of(video: Video, timeline: Timeline) -> Sequence[Span]:
    """A video's spans as the `text_spans` table holds them, with their roles."""
    return with_roles(timeline.spans, timeline.samples, (video.width, video.height))


def _timelines(study: StudyFolder, domain: str) -> Iterator[tuple[Video, Timeline]]:
    """Each built video with its timeline. One that crashes or hangs the decoder is set aside."""
    yield from timelines_of(
        study, [v for v in study.usable_videos(domain=domain).values() if v.build]
    )
    listed = study.read(VIDEOS, domain=domain)
    if (judged := [with_known_fault(study, video) for video in listed]) != listed:
        study.write(VIDEOS, judged, domain=domain)


def timeline_of(study: StudyFolder, video: Video) -> Timeline | None:
    """A video's timeline, for which it is read unless that has been done. None if it fails."""
    return next((timeline for _video, timeline in timelines_of(study, [video])), None)


def timelines_of(study: StudyFolder, videos: Sequence[Video]) -> Iterator[tuple[Video, Timeline]]:
    """Each video with its timeline. Those that are not yet read are first read side by side.

    A video that fails is named and left out. An engine that cannot load, or a full disk, stops
    the run.
    """
    entries = [(video, timeline_file(study, video)) for video in videos]
    _read(study, [video for video, entry in entries if not entry.exists()])
    for video, entry in entries:
        if not (timeline := _stored(entry)) and entry.exists():  # It is damaged.
            entry.unlink(missing_ok=True)
            _read(study, [video])
            timeline = _stored(entry)
        if timeline:
            yield video, timeline


def stretches_of(study: StudyFolder, video: Video) -> list[Stretch]:
    """The parts in which a video is read, each of which another core or worker can take."""
    step = 1 / study.settings.timeline.fps
    return divide(video.duration, (video.width, video.height), step, engine_of(study))


def timeline_file(study: StudyFolder, video: Video) -> Path:
    """Where a video's timeline is cached, by all that decides what it holds."""
    exact, path = _truth(study, video), study.file_of(video).path
    source = file_hash(truth_file(path)) if exact else engine_of(study).fingerprint()
    shape = video.width, video.height, video.duration
    key = content_key(VERSION, video.key, source, shape, study.settings.timeline.fps)
    return study.cache / "timelines" / f"{key}.json"


def keep_timeline(study: StudyFolder, video: Video, timeline: Timeline) -> None:
    write_cached(timeline_file(study, video), _STORED.dump_python(timeline))


def _truth(study: StudyFolder, video: Video) -> Truth | None:
    if study.settings.timeline.exact and video.start is None and video.end is None:
        return load_truth(study.file_of(video).path, video.source_hash)
    return None


def engine_of(study: StudyFolder) -> EngineChoice:
    chosen = study.settings.timeline
    return EngineChoice.of(chosen.engine, chosen.languages, chosen.weights, study.root)


def _stored(entry: Path) -> Timeline | None:
    with suppress(ValidationError):
        return _STORED.validate_python(read_cached(entry))
    return None


def _read(study: StudyFolder, videos: Sequence[Video]) -> None:
    """Cache the timeline of each video that can be read."""
    readings = {}
    for video in videos:
        if truth := _truth(study, video):
            _take_from_truth(study, video, truth)
            continue
        path, entry = study.file_of(video).path, timeline_file(study, video)
        stretches = stretches_of(study, video)
        readings[video] = VideoReading(video.video_id, video.key, path, stretches, entry)
    if not readings:
        return
    engine_of(study).load()
    _read_due_stretches(study, list(readings.values()))
    for reading in readings.values():
        reading.share_languages()
    _read_due_stretches(study, [each for each in readings.values() if not each.error])
    for video, reading in readings.items():
        if reading.error:
            _say_unread(video, reading.error)
        elif parts := reading.parts():
            keep_timeline(study, video, timeline_from(parts, (video.width, video.height)))
            reading.discard_parts()


def _read_due_stretches(study: StudyFolder, readings: Sequence[VideoReading]) -> None:
    if due := {each: left for each in readings if (left := each.due())}:
        name = next(iter(due)).name if len(due) == 1 else f"{len(due)} videos"
        with progress(f"Reading {name}", sum(map(sample_count, due.values()))) as advance:
            tasks = [(video, stretch) for video, left in due.items() for stretch in left]
            read_stretches(tasks, study.cache, advance)


def _take_from_truth(study: StudyFolder, video: Video, truth: Truth) -> None:
    path = study.file_of(video).path
    try:
        with (
            noting_faults(study.cache, video.key, path),
            progress(f"Reading {video.video_id}", math.ceil(video.duration / STEP)) as advance,
            closing(supervised.stream_frames(path, STEP)) as frames,
        ):
            keep_timeline(study, video, exact_timeline(frames, truth, advance))
    except DiskFull:
        raise
    except ReeltextError as error:
        _say_unread(video, error)


def _say_unread(video: Video, error: Exception) -> None:
    if isinstance(error, DecoderFault):
        say(f"{video.video_id} was not read: {error.cause}. Encode it again, or leave it out.")
    else:
        cause = " ".join(str(error).split()) or type(error).__name__
        say(f"{video.video_id} was not read, and the next run will try it again: {cause}")
