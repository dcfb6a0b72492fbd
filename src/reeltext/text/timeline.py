"""A video's text timeline: its samples, and the spans of text that they show."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reeltext.progress import progress, say
from reeltext.text.ahead import ahead
from reeltext.text.engine import Engine, Picture
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Sample, Span

VERSION = 1
"""Raise it when the same frames and engine would give another timeline."""
STEP = 1.0
"""Seconds between samples."""
_FRAMES_AHEAD = 4


@dataclass(frozen=True)
class Timeline:
    samples: list[Sample]
    spans: list[Span]


def read_timeline(
    frames: Iterable[tuple[float, Picture]],
    duration: float,
    engine: Engine,
    advance: Callable[[float], None] = lambda _samples: None,
) -> Timeline:
    """Read RGB frames, given with their ascending times. Only a few are held at once."""
    from reeltext.text.joining import join
    from reeltext.text.reader import Reader
    from reeltext.text.tracks import Tracker

    reader, tracker = Reader(engine), Tracker()
    samples, frame_width = [], 0
    for time, frame, change in ahead(scored(frames), _FRAMES_AHEAD):
        read = change is not None and reader.advance(frame)
        tracker.add(reader.readings)
        samples.append(Sample(time=time, change=change or 0.0, read=read))
        frame_width = frame.shape[1]
        advance(1)
    times = [sample.time for sample in samples]
    return Timeline(samples, join(tracker.tracks, [*times, max([duration, *times])], frame_width))


def scored(
    frames: Iterable[tuple[float, Picture]],
) -> Iterator[tuple[float, Picture, float | None]]:
    """Each frame with the share of it that changed: 1 for the first, None for an exact repeat."""
    from reeltext.text.change import changed_share

    previous = None
    for time, frame in frames:
        if previous is None or previous.shape != frame.shape:
            yield time, frame, 1.0
        else:
            yield (
                time,
                frame,
                None if np.array_equal(previous, frame) else changed_share(previous, frame),
            )
        previous = frame


def read_video(path: Path, choice: EngineChoice | None = None) -> Timeline:
    """Read a video file, with roles. The default engine is `rapidocr` in English."""
    from reeltext.text.roles import with_roles
    from reeltext.video.decode import stream_frames
    from reeltext.video.probe import probe

    probed = probe(path)
    if probed.damage:
        say(f"Only a part of {path} can be read: {probed.damage}.")
    duration, size = probed.duration, (probed.width, probed.height)
    engine = (choice or EngineChoice()).load()
    with progress(f"Reading {path.name}", np.ceil(duration / STEP)) as advance:
        read = read_timeline(stream_frames(path, STEP), duration, engine, advance)
    return Timeline(read.samples, with_roles(read.spans, read.samples, size))
