"""Fits requests to a model's limits. Input is never cut silently."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.protocol import Group, Model, Prompt
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import CommonSpec, HostedSpec, LocalSpec


@dataclass(frozen=True)
class Batch:
    """Prompts that share the view that the model really gets."""

    view: View
    prompts: tuple[Prompt, ...]
    fit: str

    @property
    def group(self) -> Group:
        return Group(prefix_of(self.view), self.prompts)


def as_model_sees(view: View, spec: CommonSpec) -> View:
    if spec.blind:
        return view.without_frames()
    size, slices = spec.frame_size or view.max_side, spec.slices or view.slices
    if isinstance(spec, HostedSpec):  # A service tiles frames as it likes.
        size, slices = min(size, spec.limits.image_side or size), 1
    same = (size, slices) == (view.max_side, view.slices)
    return view if same else replace(view, max_side=size, slices=slices)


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
    """Changes with whatever makes a model answer one request otherwise, such as an edited file.

    None if that cannot be told without a download or a missing module.
    """
    spec = entry.spec
    with suppress(ReeltextError):
        if not (isinstance(spec, LocalSpec) and entry.lacks()):
            seen = [spec.blind, spec.frame_size, spec.slices]
            return content_key(entry.fingerprint(), seen, fitting_rules(spec))
    return None


def fit_to_model(
    view: View, prompts: Sequence[Prompt], model: Model, spec: CommonSpec
) -> list[Batch]:
    """Apply the spec's `overflow` rule. A batch whose fit is `overflow` must not be asked."""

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
