"""Frame features on disk, keyed by the pixels and the weights that made them."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from PIL import Image

from reeltext.files import content_key, replacing
from reeltext.models.eviction import Bound
from reeltext.models.local.families.base import View
from reeltext.models.local.frames import decode
from reeltext.models.protocol import Edit, Prefix

_DAMAGED = (EOFError, KeyError, OSError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)

Step = tuple[float, ...]
"""The times of the frames that are encoded as one: a single frame, or a pair of a video's."""


@dataclass(frozen=True)
class _Decoded:
    """A step's frames, and the seconds that decoding them took."""

    step: Step
    images: list[Image.Image]
    seconds: float


class FeatureCache:
    """Features in two look-ups: a video and a time name pixels, and those name their features.

    The first spares decoding, and the second spares encoding a picture seen before.
    """

    def __init__(
        self,
        folder: Path,
        encode: Callable[[list[list[Image.Image]], View], Sequence[torch.Tensor]],
        dtype: torch.dtype,
        bound: Bound | None = None,
        batch_size: Callable[[View], int] = lambda _view: 1,
    ) -> None:
        """`folder` is for one model at one precision. `encode` takes a batch of steps' frames."""
        self._folder = folder
        self._encode = encode
        self._dtype = dtype
        self._bound = bound
        self._batch_size = batch_size
        self._counted: set[Path] = set()
        self.spared_seconds = 0.0
        """The encoding that earlier runs did for this one, each frame counted once."""
        self.decoding_seconds = 0.0
        """The time spent waiting for pixels."""

    def stream(self, prefix: Prefix, view: View) -> Iterator[torch.Tensor]:
        """Each step's [rows, width] features, in the prefix's order, one in memory at a time."""
        times, size = prefix.times, view.frames_a_step
        steps = [tuple(times[start : start + size]) for start in range(0, len(times), size)]
        missing = [step for step in sorted(set(steps)) if self._recall(prefix, step, view) is None]
        waiting = _decoded(prefix, missing, view)
        while missing and (batch := list(islice(waiting, self._batch_size(view)))):
            self._store(prefix, view, batch)
        for number, step in enumerate(steps, 1):
            features = self._recall(prefix, step, view)
            if features is None:  # The cache may be deleted at any moment.
                (features,) = self._store(prefix, view, list(_decoded(prefix, [step], view)))
            # Not sooner, or a prefix over the bound would evict itself before it is read.
            if self._bound and number == len(steps):
                self._bound.enforce()
            yield features

    def _recall(self, prefix: Prefix, step: Step, view: View) -> torch.Tensor | None:
        try:
            pixels = (note := self._note(prefix, step, view)).read_text()
        except (OSError, ValueError):
            return None
        features = self._read(entry := self._entry(pixels, view))
        with suppress(OSError):  # Eviction goes by these times.
            os.utime(note)
            os.utime(entry)
        return features

    def _store(self, prefix: Prefix, view: View, batch: list[_Decoded]) -> list[torch.Tensor]:
        """The features of a batch of steps. Those of pixels never seen before are made and kept."""
        hashes = [
            hashlib.sha256(b"".join(image.tobytes() for image in each.images)).hexdigest()
            for each in batch
        ]
        new = {pixels: each.images for pixels, each in zip(hashes, batch, strict=True)}
        features = {}
        for pixels in list(new):
            if (known := self._read(self._entry(pixels, view))) is not None:
                features[pixels] = known
                del new[pixels]
        if new:
            started = perf_counter()
            encoded = self._encode(list(new.values()), view)
            seconds = (perf_counter() - started) / len(new)
            for pixels, rows in zip(new, encoded, strict=True):
                features[pixels] = rows.to("cpu", self._dtype).contiguous()
                self._write(self._entry(pixels, view), features[pixels], seconds)
        for pixels, each in zip(hashes, batch, strict=True):
            self.decoding_seconds += each.seconds
            with replacing(self._note(prefix, each.step, view), synced=False) as scratch:
                scratch.write_text(pixels)  # If damaged, it names no entry.
        return [features[pixels] for pixels in hashes]

    def _write(self, entry: Path, features: torch.Tensor, seconds: float) -> None:
        self._counted.add(entry)
        # NumPy has no bfloat16, but its archives have the checksum that torch's files lack.
        with replacing(entry, synced=False) as scratch, scratch.open("wb") as file:
            np.savez(file, features=features.view(torch.uint8).numpy(), seconds=seconds)
            if self._bound:
                self._bound.note(file.tell())

    def _read(self, entry: Path) -> torch.Tensor | None:
        try:
            # NumPy's own reader would parse the array's header before its checksum is known.
            with zipfile.ZipFile(entry) as archive:
                stored = archive.read("features.npy")
                if "seconds.npy" in archive.namelist():
                    self._count(entry, float(np.load(io.BytesIO(archive.read("seconds.npy")))))
        except _DAMAGED:
            return None
        return torch.from_numpy(np.load(io.BytesIO(stored))).view(self._dtype)

    def _count(self, file: Path, seconds: float) -> None:
        if file not in self._counted:
            self._counted.add(file)
            self.spared_seconds += seconds

    def _note(self, prefix: Prefix, step: Step, view: View) -> Path:
        video = prefix.video
        assert video is not None
        if isinstance(video, Edit):
            key = content_key(*map(video.frame_key, step), view.given)
        else:
            key = content_key(video.key, *map(float, step), view.given)
        return self._folder / key[:2] / f"{key}.txt"

    def _entry(self, pixels: str, view: View) -> Path:
        key = content_key(pixels, [view.given, view.seen, view.grid, view.as_video])
        return self._folder / key[:2] / f"{key}.npz"


def _decoded(prefix: Prefix, steps: list[Step], view: View) -> Iterator[_Decoded]:
    """Ascending steps, in one pass over the video."""
    images = decode(prefix, [time for step in steps for time in step], view)
    for step in steps:
        started = perf_counter()
        frames = [next(images) for _time in step]
        yield _Decoded(step, frames, perf_counter() - started)
    next(images, None)  # Lets the decoder finish.
