"""Embedding vectors, kept in a cache."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reeltext.files import replacing

Vectors = NDArray[np.float32]
"""One row for each text or picture, of unit length."""


def cached_vectors(entry: Path, compute: Callable[[], Vectors]) -> Vectors:
    """The vectors in the file `entry`, which are computed first if it is missing or damaged."""
    damaged = (EOFError, KeyError, OSError, ValueError, zipfile.BadZipFile)
    with suppress(*damaged), entry.open("rb") as file, np.load(file) as archive:
        return np.asarray(archive["vectors"])
    vectors = compute()
    with replacing(entry) as scratch, scratch.open("wb") as new:
        np.savez(new, vectors=vectors)
    return vectors
