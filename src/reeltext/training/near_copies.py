"""Finds videos that show the same footage, though re-encoded, resized, trimmed or framed anew."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.fft import dctn

from reeltext.models.vectors import Vectors, cached_vectors
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.video import supervised

_STEP = 0.25
"""In seconds. A moving camera's picture half a second later is already another."""
_SIDE, _FREQUENCIES = 64, 12
_BAR = 24
"""Rows and columns at the edge that are nowhere brighter than this are no part of the picture."""
_ALIKE, _REPEATED = 0.85, 0.98
_PROBES = 32
_SHARED = 0.3
"""A video is a near-copy of one that shows this share of its pictures."""


def near_copies(study: StudyFolder, videos: Sequence[Video]) -> list[list[Video]]:
    """Every video in exactly one group. Cuts of one file, and a copy's own copies, go together."""
    signatures = []
    with progress("Looking for near-copies", len(videos)) as advance:
        for video in videos:
            signatures.append(_signature_of(study, video))
            advance(1)
    groups = DisjointSet(range(len(videos)))
    first_cut: dict[str, int] = {}
    for place, video in enumerate(videos):
        groups.merge(place, first_cut.setdefault(video.source_hash, place))
    for one, other in overlapping(signatures):
        groups.merge(one, other)
    return [[videos[place] for place in sorted(group)] for group in groups.subsets()]


def overlapping(signatures: Sequence[Vectors]) -> Iterator[tuple[int, int]]:
    """Pairs of which the second shows much of the first. Only a few of the first's are sought."""
    probes = [rows[:: -(-len(rows) // _PROBES) or 1] for rows in signatures]
    owners = np.repeat(np.arange(len(probes)), [len(rows) for rows in probes])
    sought, counts = np.concatenate(probes), np.bincount(owners, minlength=len(probes))
    for other, rows in enumerate(signatures):
        found = (sought @ rows.T).max(axis=1, initial=0) >= _ALIKE
        shares = np.bincount(owners, found, len(probes)) / np.maximum(counts, 1)
        yield from ((int(one), other) for one in np.flatnonzero(shares >= _SHARED) if one != other)


def signature(frames: Iterator[Image.Image]) -> Vectors:
    """A row for each frame that shows something, and differs from the one before."""
    rows: list[Vectors] = []
    for frame in frames:
        row = _low_frequencies(frame.convert("L"))
        if row is not None and not (rows and rows[-1] @ row >= _REPEATED):
            rows.append(row)
    return np.array(rows, dtype=np.float32).reshape(-1, _FREQUENCIES**2)


def _signature_of(study: StudyFolder, video: Video) -> Vectors:
    def compute() -> Vectors:
        with closing(supervised.stream_frames(study.file_of(video).path, _STEP)) as frames:
            return signature(Image.fromarray(pixels) for _time, pixels in frames)

    return cached_vectors(study.cache / "pictures" / f"{video.key}-signature.npz", compute)


def _low_frequencies(grey: Image.Image) -> Vectors | None:
    """A perceptual hash, left as numbers. Detail is weighted up, or all slides would look alike."""
    picture = grey.crop(grey.point(lambda shade: shade > _BAR).getbbox())
    small = np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BOX), dtype=np.float32)
    if small.std() < 2:
        return None
    weights = np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES)))
    row = (dctn(small, norm="ortho")[:_FREQUENCIES, :_FREQUENCIES] * weights).ravel()
    return np.asarray(row / np.linalg.norm(row), dtype=np.float32)
