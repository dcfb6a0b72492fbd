"""Evenly spaced frames of a stretch of a video, which is shown as a video of its own."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from reeltext.asking.request import View
from reeltext.study.records import Video
from reeltext.study.settings import Settings
from reeltext.tasks.sampling import GRID_SECONDS, uniform_times
from reeltext.video.file import VideoFile
from reeltext.video.joined import JoinedVideo

_MIN_GRIDS = 2


@dataclass(frozen=True)
class Grid:
    """A stretch of a video and the times of its frames, all on that video's clock."""

    start: float
    end: float
    times: tuple[float, ...]

    def shifted(self, time: float) -> float:
        """A time on the stretch's own clock, which starts at 0."""
        return round(time - self.start, 1)

    def view(self, file: VideoFile, settings: Settings) -> View:
        return View(
            video=JoinedVideo(((file, self.start, self.end),)),
            times=tuple(map(self.shifted, self.times)),
            max_side=settings.frames.size,
            slices=settings.frames.slices,
            time_prompt=settings.grounding.time_prompt,
            duration=self.shifted(self.end),
        )


def random_grids(video: Video, settings: Settings) -> list[Grid]:
    """Distinct grids that differ in place, spacing and number of frames, by the video's length.

    All their frames lie on one lattice, so a frame that several of them share is encoded once.
    """
    wanted = math.ceil(settings.instructions.views_per_minute * video.duration / 60)
    draw = Random(f"{settings.seed}/{video.key}/grids")
    most_frames = max(2, settings.grounding.frames)
    is_long = video.duration >= 2 * most_frames * GRID_SECONDS
    # In a long video, closer frames would leave it unsure which of two first shows a line.
    tick, min_stride = (GRID_SECONDS, 2) if is_long else (1.0, 1)
    ticks = math.ceil(video.duration / tick)
    if ticks < 2:
        return []
    grids = []
    for _ in range(max(_MIN_GRIDS, wanted)):
        frames = min(ticks, draw.randint(max(2, most_frames // 2), most_frames))
        # Short and long stretches are equally likely on a logarithmic scale.
        stride = int(min_stride * ((ticks // frames + 1) / min_stride) ** draw.random())
        first = draw.randrange(ticks - (frames - 1) * stride)
        times = tuple((first + place * stride) * tick for place in range(frames))
        # Starting early gives times with tenths, which those of an evaluation mostly have.
        early = draw.choice([0, draw.randrange(round(10 * stride * tick))]) / 10
        start = round(max(0.0, times[0] - early), 1)
        grids.append(Grid(start, min(video.duration, start + frames * stride * tick), times))
    return list(dict.fromkeys(grids))


def tiled_grids(video: Video, frames: int, step: float) -> Iterator[Grid]:
    """Grids of one size that follow each other; one of the whole video if that is shorter."""
    length = min(frames * step, video.duration)
    for place in range(int(video.duration // length)):
        start = place * length
        offsets = uniform_times(0, length, frames)
        yield Grid(start, start + length, tuple(round(start + each, 1) for each in offsets))
