"""Fits requests to a model's limits. Input is never cut silently."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf
from pathlib import Path

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.frame_cache import CachedFrames
from reeltext.models.protocol import Answer, FrameSource, Group, Model, Prompt
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import CommonSpec, HostedSpec, LocalSpec

_MAX_CLIP_FPS = 24
"""Gemini takes no more."""
_ROUNDING_SECONDS = 0.101


@dataclass(frozen=True)
class Batch:
    """Prompts that share the view that the model really gets."""

    view: View
    prompts: tuple[Prompt, ...]
    fit: str
    frames: FrameSource | None = None
    """Where the view's pixels are read from, if not from its video."""

    @property
    def group(self) -> Group:
        prefix = prefix_of(self.view)
        return Group(replace(prefix, video=self.frames or prefix.video), self.prompts)


def through_frame_cache(batches: Sequence[Batch], cache: Path) -> list[Batch]:
    """The batches, reading their frames through the cache, which is told what they all want."""
    sources: dict[tuple[str, int], CachedFrames] = {}
    served = []
    for batch in batches:
        view, frames = batch.view, None
        if (pixels := view.pixels) and batch.fit != "overflow":
            frames = sources.setdefault((pixels.key, view.max_side), CachedFrames(pixels, cache))
            frames.planned.update(view.times)
        served.append(replace(batch, frames=frames))
    return served


def as_model_sees(view: View, spec: CommonSpec) -> View:
    """A view with the model's own settings applied: its frame size, and pictures or video."""
    if spec.blind:
        return view.without_frames()
    size, slices = spec.frame_size or view.max_side, spec.slices or view.slices
    if isinstance(spec, HostedSpec):  # A service tiles frames as it likes.
        size, slices = min(size, spec.limits.image_side or size), 1
    if spec.input == "video":
        view = _as_clip(view)
    same = (size, slices) == (view.max_side, view.slices)
    return view if same else replace(view, max_side=size, slices=slices)


def _as_clip(view: View) -> View:
    """The view as a video, if its frames are spread over a window. Any others stay pictures."""
    gaps = [later - earlier for earlier, later in pairwise(view.times)]
    # Thinning a grid leaves gaps of one step beside gaps of two.
    is_even = gaps and min(gaps) > 0 and max(gaps) <= 2 * min(gaps) + _ROUNDING_SECONDS
    if view.clip_seconds or view.crops or view.layout or not is_even:
        return view
    seconds = round(sum(gaps) / len(gaps) * len(view.times), 3)
    if view.duration and abs(seconds - view.duration) <= 2 * _ROUNDING_SECONDS:
        seconds = view.duration  # The times were rounded, and this was not.
    # No text can stand between a video's frames.
    time_prompt = "list" if view.time_prompt == "interleaved" else view.time_prompt
    clip = replace(view, clip_seconds=seconds, time_prompt=time_prompt)
    return clip.thinned(max(int(seconds * _MAX_CLIP_FPS), 1))


def within_frame_limit(view: View, spec: CommonSpec) -> bool:
    limits = (spec.max_frames, spec.limits.images if isinstance(spec, HostedSpec) else None)
    return all(limit is None or len(view.times) <= limit for limit in limits)


def fitting_rules(spec: CommonSpec) -> list[object]:
    """The settings that decide what becomes of a request that is too large."""
    rules: list[object] = [spec.overflow, spec.max_frames]
    if isinstance(spec, HostedSpec):
        rules += [spec.limits.model_dump(exclude_none=True), spec.tokens_per_image]
    return rules


def answerer_key(entry: RegisteredModel) -> str | None:
    """A key for all the settings that decide how a model answers a request.

    None if that cannot be told without a download or a missing module.
    """
    spec = entry.spec
    with suppress(ReeltextError):
        if not (isinstance(spec, LocalSpec) and entry.lacks()):
            seen: list[object] = [spec.blind, spec.frame_size, spec.slices]
            seen += [True] if spec.input == "video" else []
            seen += [spec.agent.model_dump()] if spec.agent else []
            return content_key(entry.fingerprint(), seen, fitting_rules(spec))
    return None


def fit_to_model(
    view: View,
    prompts: Sequence[Prompt],
    model: Model,
    spec: CommonSpec,
    most_frames: Mapping[str, int] | None = None,
) -> list[Batch]:
    """Apply the spec's `overflow` rule. A batch whose fit is `overflow` must not be asked.

    `most_frames` has, by key, the frames to keep for prompts that a server had no room for.
    """
    batches, most = [], most_frames or {}

    def limit(prompt: Prompt) -> float:
        return most.get(prompt.key, inf)

    for batch in _fit_to_known_limits(view, prompts, model, spec):
        for frames, alike in groupby(sorted(batch.prompts, key=limit), limit):
            if frames < len(batch.view.times):
                batches.append(Batch(view.thinned(int(frames)), tuple(alike), "thin"))
            else:
                batches.append(replace(batch, prompts=tuple(alike)))
    return batches


def frames_to_retry_with(batch: Batch, overflow: Answer, spec: CommonSpec) -> int | None:
    """How many frames to send after a model had no room, or None if it cannot be thinned."""
    sent = len(batch.view.times)
    if spec.overflow != "thin" or sent <= 1:
        return None
    return max(1, min(overflow.frames_that_fit or sent // 2, sent - 1))


def _fit_to_known_limits(
    view: View, prompts: Sequence[Prompt], model: Model, spec: CommonSpec
) -> list[Batch]:
    def fits(shown: View, asked: Sequence[Prompt]) -> bool:
        return within_frame_limit(shown, spec) and model.fits(Group(prefix_of(shown), tuple(asked)))

    if fits(view, prompts):
        return [Batch(view, tuple(prompts), "whole")]
    if spec.overflow == "extrapolate":
        return [Batch(view, tuple(prompts), "extrapolate")]
    least = view.thinned(1) if spec.overflow == "thin" else view
    possible = {prompt.key: prompt for prompt in prompts if fits(least, [prompt])}
    batches = [Batch(view, tuple(p for p in prompts if p.key not in possible), "overflow")]
    if asked := tuple(possible.values()):
        counts = range(1, len(view.times) + 1)
        most = bisect_left(counts, True, key=lambda count: not fits(view.thinned(count), asked))
        shown = view.thinned(most)
        batches.append(Batch(shown, asked, "whole" if shown == view else "thin"))
    return batches
