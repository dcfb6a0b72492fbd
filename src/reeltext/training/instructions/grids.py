"""Evenly spaced frames of a video, which are shown as a video of their own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from reeltext.asking.request import View
from reeltext.study.records import Video
from reeltext.study.settings import Settings
from reeltext.tasks.sampling import GRID_SECONDS, uniform_times
from reeltext.video.file import VideoFile
from reeltext.video.joined import JoinedVideo

_MIN_SHUFFLED_FRAMES = 3
_SHUFFLED_STEP_SECONDS = (2.0, 10.0)
"""The range of the time between two shuffled frames. A long video raises its upper end."""

Window = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    """Clips of one video, played in turn, and the frames that are shown of them."""

    clips: tuple[Window, ...]
    """One stretch of the video, or a clip that starts at each frame of a shuffled grid."""
    times: tuple[float, ...]
    """The frames' times in the video."""
    shown_times: tuple[float, ...]
    """Their times on the grid's own clock, which starts at 0."""

    @classmethod
    def of_stretch(cls, start: float, end: float, times: Sequence[float]) -> "Grid":
        return cls(((start, end),), tuple(times), tuple(round(t - start, 1) for t in times))

    @property
    def is_shuffled(self) -> bool:
        return len(self.clips) > 1

    @property
    def duration(self) -> float:
        return round(sum(end - start for start, end in self.clips), 1)

    def passed_before(self, frame: int) -> list[Window]:
        """The parts of the video that have been shown up to the frame before this one."""
        earlier = self.times[:frame]
        if self.is_shuffled:
            return [(time, time) for time in dict.fromkeys(earlier)]
        return [(self.clips[0][0], time) for time in earlier[-1:]]

    def shown_time(self, time: float, frame: int) -> float:
        """A time in the video on the grid's clock, kept within the clip of a frame."""
        start, end = self.clips[frame if self.is_shuffled else 0]
        return round(self.shown_times[frame] + min(max(time, start), end) - self.times[frame], 1)

    def view(self, file: VideoFile, settings: Settings) -> View:
        return View(
            video=JoinedVideo(tuple((file, start, end) for start, end in self.clips)),
            times=self.shown_times,
            max_side=settings.frames.size,
            slices=settings.frames.slices,
            time_prompt=settings.grounding.time_prompt,
            duration=self.duration,
        )


def random_stretch(video: Video, most_frames: int, draw: Random) -> Grid | None:
    """A grid of any place, spacing and number of frames; none of a video too short for two.

    All such frames lie on one lattice, so one that several grids share is encoded once.
    """
    is_long = video.duration >= 2 * most_frames * GRID_SECONDS
    # In a long video, closer frames would leave it unsure which of two first shows a line.
    tick, min_stride = (GRID_SECONDS, 2) if is_long else (1.0, 1)
    ticks = math.ceil(video.duration / tick)
    if ticks < 2:
        return None
    frames = min(ticks, draw.randint(max(2, most_frames // 2), most_frames))
    stride = int(_log_uniform(min_stride, ticks // frames + 1, draw))
    first = draw.randrange(ticks - (frames - 1) * stride)
    times = [(first + place * stride) * tick for place in range(frames)]
    # Starting early gives times with tenths, which those of an evaluation mostly have.
    early = draw.choice([0, draw.randrange(round(10 * stride * tick))]) / 10
    start = round(max(0.0, times[0] - early), 1)
    return Grid.of_stretch(start, min(video.duration, start + frames * stride * tick), times)


def random_shuffle(
    video: Video, moments: Sequence[float], most_frames: int, draw: Random
) -> Grid | None:
    """Some of the moments in a random order, each held for one frame or more; none of just one.

    Every frame then shows text, and a few frames, each encoded once, give any number of grids.
    """
    if len(moments) < 2:
        return None
    frames = round(_log_uniform(min(_MIN_SHUFFLED_FRAMES, most_frames), most_frames, draw))
    chosen = draw.sample(moments, min(len(moments), draw.randint(max(2, frames // 2), frames)))
    cuts = [0, *sorted(draw.sample(range(1, frames), len(chosen) - 1)), frames]
    times = [time for time, held in zip(chosen, pairwise(cuts), strict=True) for _ in range(*held)]
    shortest, longest = _SHUFFLED_STEP_SECONDS
    step = _log_uniform(shortest, max(longest, video.duration / frames), draw)
    step = round(step, draw.choice([0, 1]))
    return Grid(
        tuple((time, round(time + step, 1)) for time in times),
        tuple(times),
        tuple(round(place * step, 1) for place in range(frames)),
    )


def tiled_grids(video: Video, frames: int, step: float) -> Iterator[Grid]:
    """Grids of one size that cover a video; one of the whole video if that is shorter.

    The last overlaps the one before it, and shares its frames there.
    """
    length = min(frames * step, video.duration)
    last = (video.duration - length) // step * step
    for start in sorted({min(place * length, last) for place in range(int(last // length) + 2)}):
        times = [round(start + each, 1) for each in uniform_times(0, length, frames)]
        yield Grid.of_stretch(start, start + length, times)


def _log_uniform(low: float, high: float, draw: Random) -> float:
    return float(low * (high / low) ** draw.random())
