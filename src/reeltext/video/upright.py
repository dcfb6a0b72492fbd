"""Turning stored frames into the pictures that a player shows."""

from dataclasses import dataclass, field, replace
from typing import Self

import av
import av.filter
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray

from reeltext.video.facts import Size
from reeltext.video.hdr import tone_mapped
from reeltext.video.track import Decoded

Pixels = NDArray[np.uint8]
"""RGB, of shape (height, width, 3)."""

# By their numbers in H.273. FFmpeg's scaler refuses the others, such as YCgCo and ICtCp. Their
# first plane is still the brightness, so under BT.2020 the text is kept and only hues may shift.
CONVERTIBLE_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}
_BT2020 = 9


@dataclass(frozen=True)
class Upright:
    """A video's geometry: the canvas that its frames are fitted into, and how that is turned."""

    stored_size: Size
    """Width and height with square pixels, before any turn."""
    transpose: bool
    flip_x: bool
    flip_y: bool
    _scaler: VideoReformatter = field(default_factory=VideoReformatter, compare=False)

    @classmethod
    def of(cls, first: Decoded) -> Self:
        matrix = first.frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(first.size, False, False, False)
        # A stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(first.size, True, c < 0, b < 0)
        return cls(first.size, False, a < 0, d < 0)

    @property
    def size(self) -> Size:
        return self.turned(self.stored_size)

    def turned(self, size: Size) -> Size:
        return size[::-1] if self.transpose else size

    def on_canvas(self, size: Size) -> Self:
        return replace(self, stored_size=self.turned(size))

    def pixels(
        self, shown: Decoded, coming: Decoded | None = None, max_side: int | None = None
    ) -> Pixels:
        """A frame of another shape than the canvas is fitted between black bars.

        `coming` is the frame after it, which tells what moves in an interlaced one.
        """
        frame = shown.frame
        if frame.colorspace not in CONVERTIBLE_MATRICES:
            frame.colorspace = _BT2020
        if frame.interlaced_frame:
            frame = _deinterlaced(frame, (coming or shown).frame)
        shrink = min(1.0, max_side / max(self.stored_size)) if max_side else 1.0
        width, height = (max(1, round(side * shrink)) for side in self.stored_size)
        own = (frame.width * shown.pixel_aspect, frame.height)
        fit = min(self.stored_size[0] / own[0], self.stored_size[1] / own[1]) * shrink
        inner_width, inner_height = (
            outer if outer - side * fit < 2 else max(1, round(side * fit))
            for side, outer in zip(own, (width, height), strict=True)
        )
        scaled = self._scaler.reformat(
            frame, inner_width, inner_height, "rgb24", interpolation=Interpolation.BICUBIC
        )
        pixels = tone_mapped(np.asarray(scaled.to_ndarray(), np.uint8), shown.frame.color_trc)
        if (inner_width, inner_height) != (width, height):
            bars = [
                (gap // 2, gap - gap // 2) for gap in (height - inner_height, width - inner_width)
            ]
            pixels = np.pad(pixels, [*bars, (0, 0)])
        if self.transpose:
            pixels = pixels.transpose(1, 0, 2)
        return np.ascontiguousarray(
            pixels[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]
        )


def _deinterlaced(frame: av.VideoFrame, coming: av.VideoFrame) -> av.VideoFrame:
    """The first field, completed from the second where nothing moves.

    The next frame also stands in for the previous one, which a jump may not have decoded. So
    the result does not depend on how the frame was reached.
    """
    shape = (frame.width, frame.height, frame.format.name)
    if (coming.width, coming.height, coming.format.name) != shape:
        coming = frame
    coming.colorspace = frame.colorspace
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base="1/25",
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    # With no other frame to compare, the field is completed from itself.
    name, mode = ("estdif", "frame") if coming is frame else ("bwdif", "send_frame")
    graph.link_nodes(source, graph.add(name, mode=mode), graph.add("buffersink"))
    graph.configure()
    for each in (coming, frame, coming):
        graph.vpush(each)
    graph.vpull()
    return graph.vpull()
