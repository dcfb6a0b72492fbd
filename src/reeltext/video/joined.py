"""Clips played one after another, as one source of frames. No file is written."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

from PIL import ImageOps
from PIL.Image import Image

from reeltext.files import content_key
from reeltext.video.file import VideoFile


@dataclass(frozen=True)
class JoinedVideo:
    """A source of frames that plays its clips in turn."""

    clips: tuple[tuple[VideoFile, float, float], ...]
    """Each clip's file, and its start and end on that file's clock."""

    @cached_property
    def key(self) -> str:
        return content_key(
            [(file.key, float(start), float(end)) for file, start, end in self.clips]
        )

    @cached_property
    def size(self) -> tuple[int, int]:
        """The smallest picture that holds every clip. The others are fitted between black bars."""
        widths, heights = zip(*(file.size for file, _, _ in self.clips), strict=True)
        return max(widths), max(heights)

    @cached_property
    def cuts(self) -> tuple[float, ...]:
        """When each clip begins on the joined clock, and last when the whole ends."""
        lengths = (end - start for _, start, end in self.clips)
        return tuple(round(cut, 6) for cut in accumulate(lengths, initial=0.0))

    def frames_at(self, times: Sequence[float], max_side: int | None = None) -> Iterator[Image]:
        """The RGB frame on show at each of the ascending `times`, shrunk to `max_side`."""
        shrink = min(1.0, max_side / max(self.size)) if max_side else 1.0
        width, height = (max(1, round(side * shrink)) for side in self.size)
        for place, inside in groupby(times, self._clip_at):
            file = self.clips[place][0]
            for frame in file.frames_at([self._own_time(time) for time in inside], max_side):
                yield ImageOps.pad(frame, (width, height))

    def frame_key(self, time: float) -> str:
        return content_key(self.clips[self._clip_at(time)][0].key, self._own_time(time), self.size)

    def _own_time(self, time: float) -> float:
        """A time of the joined clock on that of its clip's file."""
        place = self._clip_at(time)
        return float(round(self.clips[place][1] + time - self.cuts[place], 6))

    def _clip_at(self, time: float) -> int:
        return bisect_right(self.cuts, time, hi=len(self.clips)) - 1
