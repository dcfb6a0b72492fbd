"""The pictures behind a stored prediction."""

from collections.abc import Iterator

from PIL.Image import Image

from reeltext.asking.request import View
from reeltext.models.protocol import FrameSource
from reeltext.tasks.rows import Prediction


def pictures_seen(
    row: Prediction, video: FrameSource, max_side: int | None = None
) -> Iterator[Image]:
    """One picture for each of `row.times`, cropped as the model had it, shrunk to `max_side`.

    `video` is `study.file_of(...)` of the row's video. Two rows of one video show the same
    picture wherever they agree on the time and on the crop.
    """
    given = row.max_side or max(video.size)
    pixels = View(video=video, times=row.times, crops=row.crops, max_side=given).pixels
    return pixels.frames_at(row.times, min(max_side or given, given)) if pixels else iter(())
