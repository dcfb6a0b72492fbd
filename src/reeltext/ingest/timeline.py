"""The `frames` and `text_spans` tables, from one cached pass over each video."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter, ValidationError

from reeltext.errors import DiskFull
from reeltext.files import content_key, file_hash, read_cached, write_cached
from reeltext.ingest.videos import with_known_fault
from reeltext.progress import progress, say, taking_turns
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video, VideoSample, VideoSpan
from reeltext.study.tables import FRAMES, TEXT_SPANS, VIDEOS
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.exact import exact_timeline
from reeltext.text.roles import with_roles
from reeltext.text.span import Span
from reeltext.text.timeline import FIRST_VERSION, STEP, VERSION, Timeline, read_timeline, watch
from reeltext.video import supervised, worker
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
    """Also sets aside, in the `videos` table, each video that crashes or hangs the decoder."""
    for video in study.usable_videos(domain=domain).values():
        if video.build and (timeline := timeline_of(study, video)):
            yield video, timeline
    listed = study.read(VIDEOS, domain=domain)
    if (judged := [with_known_fault(study, video) for video in listed]) != listed:
        study.write(VIDEOS, judged, domain=domain)


def timeline_of(study: StudyFolder, video: Video) -> Timeline | None:
    """Read a video, unless that has been done. Of processes that ask at once, one reads it.

    None if the video fails. An engine that cannot load, or a full disk, stops the run.
    """
    entry = timeline_file(study, video)
    if timeline := _stored(entry):
        return timeline
    with taking_turns(study.cache / "locks" / video.key, f"reading {video.video_id}"):
        if timeline := _stored(entry):
            return timeline
        if not (truth := _truth(study, video)):
            engine_of(study).load()
        if timeline := _attempt(study, video, truth):
            keep_timeline(study, video, timeline)
        return timeline


def timeline_file(study: StudyFolder, video: Video) -> Path:
    exact, path = _truth(study, video), study.file_of(video).path
    source = file_hash(truth_file(path)) if exact else engine_of(study).fingerprint()
    if exact or engine_of(study).first_edition:
        key = content_key(FIRST_VERSION, video.key, source)
    else:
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


def _attempt(study: StudyFolder, video: Video, truth: Truth | None) -> Timeline | None:
    path, choice = study.file_of(video).path, engine_of(study)
    step, size = STEP if truth else 1 / study.settings.timeline.fps, (video.width, video.height)
    playing = (
        worker.decoding,
        "reeltext.text.reading.stretches:stretches",
        path,
        step,
        video.duration,
        size,
    )
    try:
        with (
            noting_faults(study.cache, video.key, path),
            progress(f"Reading {video.video_id}", math.ceil(video.duration / step)) as advance,
        ):
            if not (truth or choice.first_edition):
                return watch(
                    lambda: closing(supervised.Job(*playing)), size, video.duration, choice, advance
                )
            with closing(supervised.stream_frames(path, STEP)) as frames:
                if truth:
                    return exact_timeline(frames, truth, advance)
                return read_timeline(frames, video.duration, choice.load(), advance)
    except DiskFull:
        raise
    except DecoderFault as fault:
        say(f"{video.video_id} was not read: {fault.cause}. Encode it again, or leave it out.")
    except Exception as error:  # Inference runtimes share no narrower class.
        cause = " ".join(str(error).split()) or type(error).__name__
        say(f"{video.video_id} was not read, and the next run will try it again: {cause}")
    return None
