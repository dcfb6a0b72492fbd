"""A video's text timeline: its samples, and the spans of text that they show."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reeltext.progress import progress, say
from reeltext.text.engine import Engine, Picture
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.scripts.languages import named
from reeltext.text.reading.ahead import ahead
from reeltext.text.span import Sample, Span

if TYPE_CHECKING:
    from reeltext.text.reading.stretches import Stretch

FIRST_VERSION, VERSION = 1, 7
"""Of `read_timeline` and of `watch`. Raise the second when a video would give another timeline."""
STEP = 1.0
"""Seconds between samples, by default."""
_FRAMES_AHEAD = 4
_STRETCHES_AHEAD = 2


@dataclass(frozen=True)
class Timeline:
    """What one pass over a video found."""

    samples: list[Sample]
    spans: list[Span]


def read_timeline(
    frames: Iterable[tuple[float, Picture]],
    duration: float,
    engine: Engine,
    advance: Callable[[float], None] = lambda _samples: None,
) -> Timeline:
    """The first two builders' timeline, from samples alone, given with their ascending times."""
    from reeltext.text.reading.joining import join
    from reeltext.text.reading.reader import Reader
    from reeltext.text.reading.tracks import Tracker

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
    previous = None
    for time, frame in frames:
        yield time, frame, _change(previous, frame)
        previous = frame


def _change(previous: Picture | None, frame: Picture) -> float | None:
    from reeltext.text.reading.change import changed_share

    if previous is None or previous.shape != frame.shape:
        return 1.0
    return None if np.array_equal(previous, frame) else changed_share(previous, frame)


def watch(
    play: "Callable[[], AbstractContextManager[Iterable[Stretch]]]",
    size: tuple[int, int],
    duration: float,
    choice: EngineChoice,
    advance: Callable[[float], None] = lambda _samples: None,
) -> Timeline:
    """Read what `play` gives, starting over with any installed recogniser that reads more."""
    from reeltext.text.reading.watcher import Watcher
    from reeltext.text.roles import with_roles
    from reeltext.text.unread import LanguageSearch

    search = LanguageSearch()
    while True:
        watcher, language, previous, done = Watcher(choice.load(), duration), None, None, 0
        with play() as stretches, closing(ahead(stretches, _STRETCHES_AHEAD)) as coming:
            for stretch in coming:
                frame = stretch.frame
                unread = watcher.add(stretch, _change(previous, frame))
                if unread and watcher.unread.matter:
                    language = search.find(choice, frame, unread)
                if language:
                    break
                previous, done = frame, done + stretch.is_sample
                advance(stretch.is_sample)
        if not language:
            samples, spans = watcher.finish(named(choice.languages))
            return Timeline(samples, with_roles(spans, samples, size, timed=True))
        choice = choice.adding(language)
        advance(-done)


def read_video(path: Path, choice: EngineChoice | None = None, fps: float = 1 / STEP) -> Timeline:
    """Read a video file, with roles. The default engine is `rapidocr` in English."""
    from reeltext.text.reading.stretches import stretches
    from reeltext.text.unread import warning
    from reeltext.video.probe import probe

    probed = probe(path)
    if probed.damage:
        say(f"Only a part of {path} can be read: {probed.damage}.")
    duration, size = probed.duration, (probed.width, probed.height)
    with progress(f"Reading {path.name}", np.ceil(duration * fps)) as advance:
        read = watch(
            lambda: nullcontext(stretches(path, 1 / fps, duration, size)),
            size,
            duration,
            choice or EngineChoice(),
            advance,
        )
    if unread := [sample.time for sample in read.samples if sample.unread]:
        say(warning(str(path), unread[0], "--language"))
    return read
