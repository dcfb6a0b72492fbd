"""The report's pictures: made from the frames that models were sent, and stored once each."""

import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import read_cached, replacing, write_cached
from reeltext.models.frame_cache import CachedFrames, jpegs_at
from reeltext.models.protocol import FrameSource
from reeltext.text.span import Box
from reeltext.web.report.folder import FRAMES


class Thumbnail(NamedTuple):
    """A frame to picture, at the size that a model was given."""

    time: float
    side: int
    crop: Box | None = None

    @property
    def key(self) -> str:
        return f"{self.time}/{self.side}/{self.crop}"


def picture_file(name: str) -> str:
    return f"{FRAMES}/{name}.webp"


def take_pictures(
    video: FrameSource, shots: Collection[Thumbnail], report: Path, memos: Path, cache: Path
) -> dict[Thumbnail, str]:
    """The name of each shot's picture. Those of a video that has gone or broken are left out."""
    memo = memos / f"{video.key}.json"
    names: dict[str, str] = read_cached(memo) or {}
    passes: dict[tuple[int, bool, int], list[Thumbnail]] = defaultdict(list)
    repeats: Counter[tuple[float, int, bool]] = Counter()
    for shot in sorted(shots, key=lambda shot: shot.time):
        if shot.key not in names or not (report / picture_file(names[shot.key])).exists():
            names.pop(shot.key, None)
            # A view holds one crop for each time, so a frame's other crops take further passes.
            kind = (shot.side, bool(shot.crop))
            repeats[shot.time, *kind] += 1
            passes[*kind, repeats[shot.time, *kind]].append(shot)
    for (side, _cropped, _repeat), wanted in passes.items():
        times = tuple(shot.time for shot in wanted)
        crops = tuple(shot.crop for shot in wanted if shot.crop)
        pixels = View(video=video, times=times, crops=crops, max_side=side).pixels
        assert pixels is not None
        with suppress(ReeltextError):
            jpegs = jpegs_at(CachedFrames(pixels, cache), times, side)
            for shot, jpeg in zip(wanted, jpegs, strict=True):
                names[shot.key] = _store(jpeg, report)
    if passes:
        write_cached(memo, names)
    return {shot: names[shot.key] for shot in shots if shot.key in names}


def _store(jpeg: bytes, report: Path) -> str:
    name = hashlib.sha256(jpeg).hexdigest()[:14]
    if not (path := report / picture_file(name)).exists():
        with replacing(path) as scratch:
            Image.open(io.BytesIO(jpeg)).save(scratch, "WEBP", quality=70, method=0)
    return name
