"""The timeline of a rendered video, from its truth and with no OCR."""

import math
from collections.abc import Callable, Iterable

from reeltext.text.engine import Picture
from reeltext.text.span import Sample, Span
from reeltext.text.timeline import STEP, Timeline
from reeltext.video.render import Truth


def exact_timeline(
    frames: Iterable[tuple[float, Picture]], truth: Truth, advance: Callable[[float], None]
) -> Timeline:
    """The truth's lines as spans. The frames give only the samples' change scores."""
    from reeltext.text.reading.change import changed_share

    samples, previous = [], None
    for time, frame in frames:
        change = 1.0 if previous is None else changed_share(previous, frame)
        samples.append(Sample(time=time, change=change, read=False))
        previous = frame
        advance(1)
    return Timeline(samples, exact_spans(truth))


def exact_spans(truth: Truth) -> list[Span]:
    """The spans, with their true starts and ends. A line that no sample shows is left out."""
    spans = []
    for line in truth.lines:
        time = math.ceil(line.start / STEP) * STEP
        if time < line.end:
            spans.append(
                Span(
                    text=line.text,
                    start=line.start,
                    end=line.end,
                    time=time,
                    box=truth.box_at(line, time),
                    confidence=1.0,
                    moving=line.speed != 0,
                )
            )
    return sorted(spans, key=lambda span: (span.start, span.box[1], span.box[0]))
