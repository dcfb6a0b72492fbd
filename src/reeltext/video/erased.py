"""A frame with parts painted over, as a source of pixels with a content key of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from reeltext.files import content_key
from reeltext.video.file import VideoFile


@dataclass(frozen=True)
class Erased:
    """A video in which each box is filled in from its surroundings."""

    video: VideoFile
    boxes: tuple[tuple[float, float, float, float], ...]

    @property
    def key(self) -> str:
        """A content key. It begins with the video's, so that pruning keeps its stored answers."""
        return f"{self.video.key}-{content_key(self.boxes)}"

    @property
    def size(self) -> tuple[int, int]:
        return self.video.size

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        import cv2

        for frame in self.video.frames_at(times, max_side):
            mask = np.zeros((frame.height, frame.width), np.uint8)
            for box in self.boxes:
                left, top, right, bottom = (round(x * frame.width / self.size[0]) for x in box)
                mask[top:bottom, left:right] = 1
            yield Image.fromarray(cv2.inpaint(np.asarray(frame), mask, 3, cv2.INPAINT_TELEA))
