"""A video's text timeline: its samples, and the spans of text that they show."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from reeltext.progress import progress, say
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.reading.ahead import ahead
from reeltext.text.reading.stretches import MAX_CLOSE_SECONDS, Stretch, StretchText, stitch
from reeltext.text.roles import with_roles
from reeltext.text.span import Sample, Span
from reeltext.video import supervised, worker
from reeltext.video.facts import Size
from reeltext.video.file import VideoFile

VERSION = 11
"""Raise it when a video would give another timeline."""
STEP = 1.0
"""Seconds between samples, by default."""
INTERVALS_AHEAD = 2
"""How far the decoder may run ahead of the reader."""


@dataclass(frozen=True)
class Timeline:
    """The samples of one video, and the spans of text that it shows."""

    samples: list[Sample]
    spans: list[Span]


def timeline_from(parts: Sequence[StretchText], size: Size) -> Timeline:
    """A video's timeline, with roles, from all its stretches in order."""
    samples, spans = stitch(parts)
    return Timeline(samples, with_roles(spans, samples, size))


def run_scan(steps: Iterable[int | StretchText], advance: Callable[[float], object]) -> StretchText:
    """The result of a scan, whose counts of samples go to `advance` on the way."""
    results = []
    for step in steps:
        if isinstance(step, StretchText):
            results.append(step)
        else:
            advance(step)
    return results[0]


def read_video(path: Path, choice: EngineChoice | None = None, fps: float = 1 / STEP) -> Timeline:
    """Read a video file closely, whatever its length. The default engine is `rapidocr`."""
    from reeltext.text.reading.intervals import intervals
    from reeltext.text.reading.scanning import scan
    from reeltext.text.unread import warning
    from reeltext.video.probe import probe

    probed = probe(path)
    if probed.damage:
        say(f"Only a part of {path} can be read: {probed.damage}.")
    end, size, step = probed.duration, (probed.width, probed.height), 1 / fps
    whole = Stretch(start=0.0, end=end, size=size, step=step, choice=choice or EngineChoice())
    steps = scan(whole, lambda: closing(ahead(intervals(path, step, end, size), INTERVALS_AHEAD)))
    with progress(f"Reading {path.name}", math.ceil(end * fps)) as advance, closing(steps):
        timeline = timeline_from([run_scan(steps, advance)], size)
    if unread := [sample.time for sample in timeline.samples if sample.unread]:
        say(warning(str(path), unread[0], "--language"))
    return timeline


def refine(span: Span, file: VideoFile, duration: float, step: float = STEP) -> Span:
    """One line of a build's timeline, with its start and end moved to their exact frames.

    This decodes a few seconds of a long video, and runs no OCR. A short video's spans are exact
    already, and a moving line has no one place to watch, so those come back as they are.
    """
    if duration <= MAX_CLOSE_SECONDS or span.moving:
        return span
    # A table's row has more fields, which the decoder's process need not import.
    line = Span(**{name: getattr(span, name) for name in Span.__dataclass_fields__})
    function = "reeltext.text.reading.refining:exact_window"
    job = supervised.Job[tuple[float, float]](
        worker.decoding, function, file.path, file.size, line, step, duration
    )
    with closing(job):
        start, end = next(job)
    return replace(span, start=start, end=end) if start <= span.time < end else span
