"""A timeline as its samples show it. The generators reason sample by sample."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from reeltext.text.span import Sample, Span, Window


@dataclass(frozen=True)
class OffGrid:
    """What the frames between the samples add."""

    glimpses: Sequence[Span] = ()
    """The lines that no sample shows. None is asked about, since no model would be shown it."""
    times: dict[int, Window] = field(default_factory=dict)
    """The true start and end of each span on the grid, by its `id`."""

    def sharpened(self, window: Window, lines: Iterable[Span]) -> Window:
        """A window on the grid, with each end moved to the frame of the `lines` that set it."""
        known = [(line, self.times[id(line)]) for line in lines if id(line) in self.times]
        starts = (start for line, (start, _end) in known if line.start == window[0])
        ends = (end for line, (_start, end) in known if line.end == window[1])
        return max(starts, default=window[0]), min(ends, default=window[1])


def on_grid(
    spans: Sequence[Span], samples: Sequence[Sample], duration: float
) -> tuple[list[Span], OffGrid]:
    """Spans from the first sample that shows them, to the first that does not."""
    grid = [*(sample.time for sample in samples), duration]
    snapped, glimpses, times = [], [], {}
    for span in spans:
        first, stop = (min(bisect_left(grid, t), len(samples)) for t in (span.start, span.end))
        if first == stop:
            glimpses.append(span)
            continue
        # The last frame is read too, and may be the clearest.
        time = span.time if span.moving else min(span.time, grid[stop - 1])
        snapped.append(replace(span, start=grid[first], end=grid[stop], time=time))
        times[id(snapped[-1])] = span.start, span.end
    snapped.sort(key=lambda span: (span.start, span.box[1], span.box[0]))
    return snapped, OffGrid(glimpses, times)
