"""Lays a view out as frames and text, with the time prompt of TextVidBench §4.5."""

from collections.abc import Sequence
from itertools import pairwise

from reeltext.asking.request import View
from reeltext.models.protocol import Frame, Prefix

_INVITATION = "Please answer the following question based on this video."
_ROUNDING_SECONDS = 0.101  # Times are planned to a tenth of a second.


def prefix_of(view: View) -> Prefix:
    clip_seconds = view.clip_seconds if len(view.times) > 1 else None
    return Prefix(view.pixels, tuple(_parts(view)), view.max_side, view.slices, clip_seconds)


def _parts(view: View) -> list[Frame | str]:
    frames = [Frame(time) for time in view.times]
    if view.time_prompt == "none":
        return [*frames]
    length = f"The video has a total duration of {_seconds(view.duration)} seconds"
    if not frames:
        return [f"{length}. {_INVITATION}\n"]
    manner = "uniformly sampled" if _is_uniform(view.times) and not view.crops else "sampled"
    sampling = f"{length}, from which {len(frames)} frames were {manner}."
    if view.time_prompt == "interleaved":
        timed: list[Frame | str] = []
        for frame in frames:
            timed += [f"{_seconds(frame.time)}s:", frame]
        return [*timed, f"{sampling} {_INVITATION}\n"]
    listed = ", ".join(f"{_seconds(time)}s" for time in view.times)
    positions = f"The corresponding temporal positions of these frames are: {listed}."
    return [*frames, f"{sampling} {positions} {_INVITATION}\n"]


def _is_uniform(times: Sequence[float]) -> bool:
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return not gaps or max(gaps) - min(gaps) <= _ROUNDING_SECONDS


def _seconds(time: float) -> str:
    return f"{time:.1f}".removesuffix(".0")
