"""Finds videos that show the same footage, though re-encoded, trimmed, mirrored or reframed.

Pictures are compared by their DCT, as in a perceptual hash. A moving picture is known by its
outline, which changes little between two samples. One that holds still must match in detail too,
or all slides of one template would be copies of each other. Mirroring and cropping are linear, so
both are tried on the stored coefficients.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.fft import dct, dctn

from reeltext.models.vectors import Vectors, cached_vectors
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.video import supervised

_SAMPLE_SECONDS = 0.25
"""A moving camera's picture half a second later is already another."""
_SIDE_PIXELS = 128
_OUTLINE_BAND, _DETAIL_BAND = range(12), range(4, 48)
_MOVING_SIDE, _STILL_SIDE = 16, 60
"""The frequencies that are stored, which are enough for the band of the tightest crop."""
_OUTLINE_CROPS = (0.94, 0.88, 0.82)
_DETAIL_CROPS = tuple(percent / 100 for percent in range(98, 79, -2))
"""The shares of each side that a centre crop may keep. Detail needs the finer steps."""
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
    """A video's distinct pictures. A row is its count of samples, and its low frequencies."""

    moving: Vectors
    still: Vectors

    def outlines(self, crop: float) -> Vectors:
        moving = self.moving[:, 1:].reshape(-1, _MOVING_SIDE, _MOVING_SIDE)
        return np.vstack([_band(each, _OUTLINE_BAND, crop) for each in (moving, self.stills)])

    @property
    def stills(self) -> Vectors:
        return self.still[:, 1:].reshape(-1, _STILL_SIDE, _STILL_SIDE)

    def probes(self) -> "Signature":
        """A few of its pictures, drawn evenly by time, each with how often it was drawn."""
        ends = np.cumsum([*self.moving[:, 0], *self.still[:, 0]])
        total = int(ends[-1]) if len(ends) else 0
        count = min(total, _PROBES_PER_VIDEO)
        drawn = np.searchsorted(ends, (np.arange(count) + 0.5) * total / (count or 1))
        rows, counts = np.unique(drawn, return_counts=True)
        first = len(self.moving)
        moving, still = self.moving[rows[rows < first]], self.still[rows[rows >= first] - first]
        moving[:, 0], still[:, 0] = counts[: len(moving)], counts[len(moving) :]
        return Signature(moving, still)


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
    latest: dict[bool, Vectors] = {}
    for spectrum, is_still in _samples(frames):
        rows, side = (still, _STILL_SIDE) if is_still else (moving, _MOVING_SIDE)
        least = _MIN_REPEATED_DETAIL if is_still else _MIN_REPEATED_OUTLINE
        band = _band(spectrum, _DETAIL_BAND if is_still else _OUTLINE_BAND)
        if rows and np.vdot(latest[is_still], band) >= least:
            rows[-1][0] += 1
        else:
            rows.append(np.concatenate([[1], spectrum[:side, :side].ravel()], dtype=np.float32))
            latest[is_still] = band
    return Signature(
        np.array(moving, np.float32).reshape(-1, 1 + _MOVING_SIDE**2),
        np.array(still, np.float32).reshape(-1, 1 + _STILL_SIDE**2),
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
    pool = Signature(np.vstack([p.moving for p in probes]), np.vstack([p.still for p in probes]))
    lengths = [len(p.moving) for p in probes] + [len(p.still) for p in probes]
    owners = np.repeat([*range(len(sought))] * 2, lengths)
    counts = np.concatenate([pool.moving[:, 0], pool.still[:, 0]])
    totals = np.maximum(np.bincount(owners, counts, len(sought)), 1)
    for other, video in enumerate(searched):  # One whole signature is in memory at a time.
        found = _shown(_signature_of(study, video), pool)
        shares = np.bincount(owners, found * counts, len(sought)) / totals
        yield from ((int(one), other) for one in np.flatnonzero(shares >= _MIN_SHARED))


def _shown(video: Signature, probes: Signature) -> NDArray[np.bool_]:
    """Whether the video shows each of these pictures."""
    found = _best_match(probes.outlines, video.outlines, _OUTLINE_CROPS) >= _MIN_OUTLINE_MATCH
    still = np.flatnonzero(found[len(probes.moving) :])
    ours, theirs = (partial(_band, s, _DETAIL_BAND) for s in (probes.stills[still], video.stills))
    found[len(probes.moving) + still] = (
        _best_match(ours, theirs, _DETAIL_CROPS) >= _MIN_DETAIL_MATCH
    )
    return found


def _best_match(
    ours: Callable[[float], Vectors], theirs: Callable[[float], Vectors], crops: Sequence[float]
) -> Vectors:
    """Each of our pictures' highest similarity to one of theirs, if either side may be cropped."""
    our_whole, their_whole = ours(1), theirs(1)
    best = _best_either_way_round(our_whole, their_whole)
    for crop in crops:
        best = np.maximum(best, _best_either_way_round(ours(crop), their_whole))
        best = np.maximum(best, _best_either_way_round(our_whole, theirs(crop)))
    return best


def _best_either_way_round(ours: Vectors, theirs: Vectors) -> Vectors:
    """Mirroring a picture only changes the sign of its odd columns of frequencies."""
    even, odd = (
        np.tensordot(ours[..., first::2], theirs[..., first::2], ((1, 2), (1, 2)))
        for first in (0, 1)
    )
    return np.asarray((even + np.abs(odd)).max(1, initial=0), np.float32)


def _signature_of(study: StudyFolder, video: Video) -> Signature:
    @cache
    def computed() -> Signature:
        path = study.file_of(video).path
        with closing(supervised.stream_frames(path, _SAMPLE_SECONDS)) as frames:
            return signature(Image.fromarray(pixels) for _time, pixels in frames)

    folder = study.cache / "pictures"
    return Signature(
        cached_vectors(folder / f"{video.key}-moving-dct.npz", lambda: computed().moving),
        cached_vectors(folder / f"{video.key}-still-dct.npz", lambda: computed().still),
    )


def _samples(frames: Iterable[Image.Image]) -> Iterator[tuple[Vectors, bool]]:
    """Each frame's spectrum, and whether the frame before or after it is the same."""
    last, was_still, is_alone = None, False, True
    for spectrum in map(_spectrum, frames):
        if spectrum is None:
            continue
        if last is not None:
            likeness = np.vdot(_band(last, _DETAIL_BAND), _band(spectrum, _DETAIL_BAND))
            is_still, is_alone = bool(likeness >= _MIN_STILL_DETAIL), False
            yield last, was_still or is_still
            was_still = is_still
        last = spectrum
    if last is not None:
        yield last, was_still or is_alone


def _spectrum(frame: Image.Image) -> Vectors | None:
    """The low frequencies of a picture without its bars. None for a blank picture."""
    grey = frame.convert("L")
    picture = grey.crop(grey.point(lambda shade: shade > _MAX_BAR_SHADE).getbbox())
    small = np.asarray(picture.resize((_SIDE_PIXELS,) * 2, Image.Resampling.BOX), np.float32)
    if small.std() < 2:
        return None
    return np.asarray(dctn(small, norm="ortho")[:_STILL_SIDE, :_STILL_SIDE], np.float32)


def _band(spectra: Vectors, band: range, crop: float = 1) -> Vectors:
    """A square band of each spectrum, of unit length, after a centre crop of its picture."""
    cropping = _cropping(crop)[band.start : band.stop, : spectra.shape[-1]]
    # Low frequencies hold most of any picture's energy, so each is weighted by its frequency.
    weighted = cropping @ spectra @ cropping.T * np.hypot.outer(band, band).astype(np.float32)
    lengths = np.linalg.norm(weighted, axis=(-2, -1), keepdims=True)
    return np.asarray(weighted / np.maximum(lengths, 1e-6), np.float32)


@cache
def _cropping(crop: float) -> Vectors:
    """The matrix that takes a line's DCT to that of its middle part, stretched to full length."""
    places = 0.5 + crop * ((np.arange(_SIDE_PIXELS) + 0.5) / _SIDE_PIXELS - 0.5)
    waves = np.cos(np.pi * np.outer(places, range(_STILL_SIDE))) * np.sqrt(2 / _SIDE_PIXELS)
    waves[:, 0] /= np.sqrt(2)
    return np.asarray(dct(waves, axis=0, norm="ortho"), np.float32)
