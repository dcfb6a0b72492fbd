"""Frame features on disk, keyed by the pixels and the weights that made them."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from PIL import Image

from reeltext.files import content_key, replacing
from reeltext.models.eviction import Bound
from reeltext.models.local.families.base import View
from reeltext.models.local.frames import decode
from reeltext.models.protocol import Prefix

_DAMAGED = (EOFError, KeyError, OSError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


class FeatureCache:
    """Two steps: a video and a time name some pixels, and the pixels name their features.

    The first step spares decoding, and the second spares encoding a picture seen before.
    """

    def __init__(
        self,
        folder: Path,
        encode: Callable[[Image.Image, View], torch.Tensor],
        dtype: torch.dtype,
        bound: Bound | None = None,
    ) -> None:
        """`folder` is for one model at one precision."""
        self._folder = folder
        self._encode = encode
        self._dtype = dtype
        self._bound = bound
        self._counted: set[Path] = set()
        self.spared_seconds = 0.0
        """The encoding that earlier runs did for this one, each frame counted once."""
        self.decoding_seconds = 0.0
        """The time spent waiting for pixels."""

    def stream(self, prefix: Prefix, view: View) -> Iterator[torch.Tensor]:
        """Each frame's [rows, width] features, in the prefix's order, one in memory at a time."""
        missing = [t for t in sorted(set(prefix.times)) if self._recall(prefix, t, view) is None]
        started = perf_counter()
        for time, image in zip(missing, decode(prefix, missing, view), strict=True):
            self.decoding_seconds += perf_counter() - started
            self._store(prefix, time, view, image)
            started = perf_counter()
        for left, time in zip(range(len(prefix.times), 0, -1), prefix.times, strict=True):
            features = self._recall(prefix, time, view)
            if features is None:  # The cache may be deleted at any moment.
                features = self._store(prefix, time, view, next(iter(decode(prefix, [time], view))))
            # Not sooner, or a prefix over the bound would evict itself before it is read.
            if self._bound and left == 1:
                self._bound.enforce()
            yield features

    def _recall(self, prefix: Prefix, time: float, view: View) -> torch.Tensor | None:
        try:
            pixels = (note := self._note(prefix, time, view)).read_text()
        except (OSError, ValueError):
            return None
        features = self._read(entry := self._entry(pixels, view))
        with suppress(OSError):  # Eviction goes by these times.
            os.utime(note)
            os.utime(entry)
        return features

    def _store(self, prefix: Prefix, time: float, view: View, image: Image.Image) -> torch.Tensor:
        pixels = hashlib.sha256(image.tobytes()).hexdigest()
        entry = self._entry(pixels, view)
        features = self._read(entry)
        if features is None:
            started = perf_counter()
            features = self._encode(image, view).to("cpu", self._dtype).contiguous()
            self._counted.add(entry)
            # NumPy has no bfloat16, but its archives have the checksum that torch's files lack.
            with replacing(entry, synced=False) as scratch, scratch.open("wb") as file:
                stored = features.view(torch.uint8).numpy()
                np.savez(file, features=stored, seconds=perf_counter() - started)
                if self._bound:
                    self._bound.note(file.tell())
        with replacing(self._note(prefix, time, view), synced=False) as scratch:
            scratch.write_text(pixels)  # If damaged, it names no entry.
        return features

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

    def _note(self, prefix: Prefix, time: float, view: View) -> Path:
        assert prefix.video is not None
        key = content_key(prefix.video.key, float(time), view.given)
        return self._folder / key[:2] / f"{key}.txt"

    def _entry(self, pixels: str, view: View) -> Path:
        key = content_key(pixels, astuple(view))
        return self._folder / key[:2] / f"{key}.npz"
