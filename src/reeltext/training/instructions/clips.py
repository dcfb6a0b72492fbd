"""Divides a video into clips of random length. No file is written."""

import random
from dataclasses import dataclass

from reeltext.study.records import Video
from reeltext.study.settings import Settings


@dataclass(frozen=True)
class Clip:
    """A stretch of a training video."""

    start: float
    end: float


def random_clips(video: Video, settings: Settings) -> list[Clip]:
    """Clips that follow one another, within `clip_seconds`. A shorter video is one clip.

    A rest too short to be a clip goes to the last one, as far as that has room.
    """
    shortest, longest = settings.instructions.clip_seconds
    draw = random.Random(f"{settings.seed}/{video.key}/clips")
    clips: list[Clip] = []
    start = 0.0
    while True:
        end = start + draw.randint(shortest, longest)
        if video.duration - end < shortest:
            return [*clips, Clip(start, min(video.duration, start + longest))]
        clips.append(Clip(start, end))
        start = end
