"""A video's frames, decoded once and kept on disk for all the rounds of requests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from reeltext.asking.request import Request
from reeltext.files import replacing
from reeltext.models.protocol import FrameSource


@dataclass(frozen=True)
class KeptFrames:
    """A source of frames that reads each from a JPEG file, which it writes on first use."""

    video: FrameSource
    folder: Path

    @property
    def key(self) -> str:
        return self.video.key

    @property
    def size(self) -> tuple[int, int]:
        return self.video.size

    def keep(self, times: Iterable[float]) -> None:
        """Decode those that are missing in one pass, which is quicker than seeking to each."""
        if missing := sorted({time for time in times if not self._file(time).exists()}):
            for time, frame in zip(missing, self.video.frames_at(missing), strict=True):
                with replacing(self._file(time)) as scratch:
                    frame.save(scratch, "JPEG", quality=95, subsampling=0)

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        self.keep(times)
        for time in times:
            with Image.open(self._file(time)) as frame:
                if max_side:
                    frame.thumbnail((max_side, max_side), Image.Resampling.LANCZOS)
                yield frame.convert("RGB")

    def _file(self, time: float) -> Path:
        return self.folder / self.key / f"{time:.3f}.jpg"


def keep_frames_of(requests: Iterable[Request]) -> None:
    """Decode all that a round of requests will show, in one pass over each video."""
    times: dict[KeptFrames, list[float]] = defaultdict(list)
    for view in (request.view for request in requests):
        if isinstance(view.video, KeptFrames) and view.layout:
            times[view.video] += (tile.time for page in view.layout.pages for tile in page)
    for frames, wanted in times.items():
        frames.keep(wanted)
