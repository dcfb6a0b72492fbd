"""Finds videos that show the same footage, though re-encoded, resized, trimmed or letterboxed.

Pictures are compared by their DCT, as in a perceptual hash. A moving picture is known by its
outline, which changes little between two samples. One that holds still must match in detail too,
or all slides of one template would be copies of each other.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.fft import dctn

from reeltext.models.vectors import Vectors, cached_vectors
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.video import supervised

_SAMPLE_SECONDS = 0.25
"""A moving camera's picture half a second later is already another."""
_SIDE_PIXELS = 128
_OUTLINE_BAND, _DETAIL_BAND = np.s_[:12, :12], np.s_[4:48, 4:48]
_OUTLINE_SIZE, _DETAIL_SIZE = 12**2, 44**2
_MAX_BAR_SHADE = 24
"""Rows and columns at the edge that are nowhere brighter than this are no part of the picture."""
# Cosine similarities.
_MIN_OUTLINE_MATCH, _MIN_DETAIL_MATCH = 0.85, 0.72
_MIN_STILL_DETAIL = 0.9
_MIN_REPEATED_OUTLINE, _MIN_REPEATED_DETAIL = 0.98, 0.95
_PROBES_PER_VIDEO = 32
_MIN_SHARED = 0.3
"""A video is a near-copy of one that shows this share of its running time."""


@dataclass(frozen=True)
class Signature:
    """A video's distinct pictures. A row is its count of samples, its outline, and any detail."""

    moving: Vectors
    still: Vectors

    @property
    def outlines(self) -> Vectors:
        return np.vstack([self.moving[:, 1:], self.still[:, 1 : 1 + _OUTLINE_SIZE]])

    @property
    def details(self) -> Vectors:
        return self.still[:, 1 + _OUTLINE_SIZE :]

    def probes(self) -> tuple[Vectors, Vectors]:
        """Outlines and details of a few pictures, drawn evenly by time. Moving ones have zeros."""
        ends = np.cumsum([*self.moving[:, 0], *self.still[:, 0]])
        total = int(ends[-1]) if len(ends) else 0
        count = min(total, _PROBES_PER_VIDEO)
        rows = np.searchsorted(ends, (np.arange(count) + 0.5) * total / (count or 1))
        details = np.zeros((count, _DETAIL_SIZE), np.float32)
        is_still = rows >= len(self.moving)
        details[is_still] = self.details[rows[is_still] - len(self.moving)]
        return self.outlines[rows], details


def near_copies(study: StudyFolder, videos: Sequence[Video]) -> list[list[Video]]:
    """Every video in exactly one group. Cuts of one file, and a copy's own copies, go together."""
    groups = DisjointSet(range(len(videos)))
    first_cut: dict[str, int] = {}
    for place, video in enumerate(videos):
        groups.merge(place, first_cut.setdefault(video.source_hash, place))
    for one, other in _contained(study, videos, videos):
        groups.merge(one, other)
    return [[videos[place] for place in sorted(group)] for group in groups.subsets()]


def near_copies_between(
    study: StudyFolder, ours: Sequence[Video], theirs: Sequence[Video]
) -> set[tuple[Video, Video]]:
    """The pairs of one video from each list of which either shows much of the other."""
    pairs = {(ours[one], theirs[other]) for one, other in _contained(study, ours, theirs)}
    return pairs | {(ours[one], theirs[other]) for other, one in _contained(study, theirs, ours)}


def signature(frames: Iterable[Image.Image]) -> Signature:
    """The signature of a video's frames, sampled evenly. Blank frames are left out."""
    moving: list[Vectors] = []
    still: list[Vectors] = []
    for outline, detail, is_still in _samples(frames):
        rows, row = (still, [outline, detail]) if is_still else (moving, [outline])
        least = _MIN_REPEATED_DETAIL if is_still else _MIN_REPEATED_OUTLINE
        if rows and rows[-1][-len(row[-1]) :] @ row[-1] >= least:
            rows[-1][0] += 1
        else:
            rows.append(np.concatenate([[1], *row], dtype=np.float32))
    return Signature(
        np.array(moving, np.float32).reshape(-1, 1 + _OUTLINE_SIZE),
        np.array(still, np.float32).reshape(-1, 1 + _OUTLINE_SIZE + _DETAIL_SIZE),
    )


def _contained(
    study: StudyFolder, sought: Sequence[Video], searched: Sequence[Video]
) -> Iterator[tuple[int, int]]:
    """Places in the two lists of each pair whose second video shows much of the first."""
    if not sought or not searched:
        return
    probes = []
    with progress("Looking for near-copies", len(sought)) as advance:
        for video in sought:
            probes.append(_signature_of(study, video).probes())
            advance(1)
    outlines, details = (np.concatenate(part) for part in zip(*probes, strict=True))
    counts = [len(own) for own, _details in probes]
    owners = np.repeat(np.arange(len(sought)), counts)
    for other, video in enumerate(searched):  # One whole signature is in memory at a time.
        found = _shown(_signature_of(study, video), outlines, details)
        shares = np.bincount(owners, found, len(sought)) / np.maximum(counts, 1)
        yield from ((int(one), other) for one in np.flatnonzero(shares >= _MIN_SHARED))


def _shown(video: Signature, outlines: Vectors, details: Vectors) -> NDArray[np.bool_]:
    """Whether the video shows each of these pictures."""
    found: NDArray[np.bool_] = (outlines @ video.outlines.T).max(1, initial=0) >= _MIN_OUTLINE_MATCH
    still = [place for place in np.flatnonzero(found) if details[place].any()]
    found[still] = (details[still] @ video.details.T).max(1, initial=0) >= _MIN_DETAIL_MATCH
    return found


def _signature_of(study: StudyFolder, video: Video) -> Signature:
    @cache
    def computed() -> Signature:
        path = study.file_of(video).path
        with closing(supervised.stream_frames(path, _SAMPLE_SECONDS)) as frames:
            return signature(Image.fromarray(pixels) for _time, pixels in frames)

    folder = study.cache / "pictures"
    return Signature(
        cached_vectors(folder / f"{video.key}-moving.npz", lambda: computed().moving),
        cached_vectors(folder / f"{video.key}-still.npz", lambda: computed().still),
    )


def _samples(frames: Iterable[Image.Image]) -> Iterator[tuple[Vectors, Vectors, bool]]:
    """Each frame's outline and detail, and whether the frame before or after it is the same."""
    last, was_still, is_alone = None, False, True
    for bands in filter(None, map(_bands, frames)):
        if last is not None:
            is_still, is_alone = bool(last[1] @ bands[1] >= _MIN_STILL_DETAIL), False
            yield *last, was_still or is_still
            was_still = is_still
        last = bands
    if last is not None:
        yield *last, was_still or is_alone


def _bands(frame: Image.Image) -> tuple[Vectors, Vectors] | None:
    """A picture's outline and detail, as unit vectors. None for a blank picture."""
    grey = frame.convert("L")
    picture = grey.crop(grey.point(lambda shade: shade > _MAX_BAR_SHADE).getbbox())
    small = np.asarray(picture.resize((_SIDE_PIXELS,) * 2, Image.Resampling.BOX), np.float32)
    if small.std() < 2:
        return None
    # Low frequencies hold most of any picture's energy, so each is weighted by its frequency.
    spectrum = dctn(small, norm="ortho") * np.hypot(*np.indices(small.shape))
    return _unit(spectrum[_OUTLINE_BAND]), _unit(spectrum[_DETAIL_BAND])


def _unit(band: Vectors) -> Vectors:
    return np.asarray(band.ravel() / (np.linalg.norm(band) or 1), np.float32)
