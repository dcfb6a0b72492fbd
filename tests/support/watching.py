"""Reading frames that were never encoded, closely or coarsely."""

from contextlib import nullcontext

from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.reading.coarse import moments_of
from reeltext.text.reading.intervals import intervals_of
from reeltext.text.reading.scanning import scan
from reeltext.text.reading.stretches import Stretch
from reeltext.text.timeline import run_scan, timeline_from
from reeltext.video.lazy_frames import LazyFrame


def read_frames(frames, duration, size, choice=None, step=1.0, coarse=False):
    """The timeline of (time, picture) pairs. A coarse scan takes two for each step."""
    choice = choice or EngineChoice()
    stretch = Stretch(start=0, end=duration, size=size, step=step, choice=choice, coarse=coarse)

    def play():
        lazy = (LazyFrame.of(time, frame) for time, frame in frames)
        return nullcontext(moments_of(lazy) if coarse else intervals_of(lazy, step, duration))

    return timeline_from([run_scan(scan(stretch, play), lambda _samples: None)], size)


def story(timeline):
    return [(span.text, span.start, span.end) for span in timeline.spans]
