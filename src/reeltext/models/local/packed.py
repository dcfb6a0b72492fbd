"""The packed engine: encode each frame once, prefill once, and answer many prompts together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

import torch
from PIL import Image

from reeltext.models.eviction import Bound
from reeltext.models.local.attention import attending_with, tower_attention
from reeltext.models.local.failures import UNREADABLE, attempt
from reeltext.models.local.families.base import View
from reeltext.models.local.features import FeatureCache
from reeltext.models.local.layout import ChatTokenizer, Layout
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.packs import PACK_TOKENS, Ending, plan_packs
from reeltext.models.local.prefilled import Prefilled
from reeltext.models.protocol import Answer, Group, Prefix

_MOST_FRAMES, _MOST_PIXELS = 32, 2**22
"""What one batch for a GPU's vision tower may hold."""


class PackedEngine:
    """Answers each group's prompts together, over one copy of its prefix."""

    def __init__(
        self,
        loaded: Loaded,
        chat_tokenizer: ChatTokenizer,
        features: Path,
        bound: Bound | None = None,
    ) -> None:
        self._loaded = loaded
        self._chat_tokenizer = chat_tokenizer
        self._family = chat_tokenizer.family
        self.features = FeatureCache(
            features, self._encode, loaded.hardware.dtype, bound, self._batch_size
        )
        self._last: tuple[object, Prefilled] | None = None

    def answer(
        self, groups: Iterable[Group], pack_tokens: int = PACK_TOKENS
    ) -> Iterator[dict[str, Answer]]:
        for group in groups:
            if group.prompts:
                yield from self._answer_group(group, pack_tokens)

    def _answer_group(self, group: Group, pack_tokens: int) -> Iterator[dict[str, Answer]]:
        started = self._clock()
        layout = self._chat_tokenizer.lay_out(group)
        engine = self._loaded.engine("packed", group.prefix)
        prefilled = attempt(partial(self._prefill, group.prefix, layout), *UNREADABLE)
        if isinstance(prefilled, Answer):
            yield {prompt.key: replace(prefilled, engine=engine) for prompt in group.prompts}
            return
        prefix_share = (self._clock() - started) / len(group.prompts)

        endings = [
            Ending(prompt.key, ids, prompt.max_tokens, prompt.temperature)
            for prompt, ids in zip(group.prompts, layout.endings, strict=True)
        ]
        packs = list(plan_packs(endings, pack_tokens))
        while packs:
            pack, started = packs.pop(0), perf_counter()
            replies = attempt(partial(prefilled.generate, pack, self._loaded.stop_ids))
            if not isinstance(replies, Answer):
                seconds = prefix_share + (perf_counter() - started) / len(pack)
                yield {
                    ending.key: replace(
                        self._loaded.read_reply(reply, len(layout.ids) + len(ending.ids)),
                        seconds=seconds,
                        view_size=layout.view.seen if group.prefix.times else None,
                        engine=engine,
                    )
                    for ending, reply in zip(pack, replies, strict=True)
                }
            elif half := len(pack) // 2:
                packs[:0] = [pack[:half], pack[half:]]
            else:
                yield {pack[0].key: replace(replies, engine=engine)}

    def _clock(self) -> float:
        """Seconds of the model's own work, so that a run's do not depend on the runs before it.

        Encoding counts even where the cache spared it. Decoding, which all models share, does not.
        """
        return perf_counter() + self.features.spared_seconds - self.features.decoding_seconds

    def _prefill(self, prefix: Prefix, layout: Layout) -> Prefilled:
        key = (prefix.video and prefix.video.key, prefix.times, layout.view, layout.ids)
        if self._last is None or self._last[0] != key:
            self._last = None  # Frees the old keys and values before the new ones are made.
            features, loaded = self.features.stream(prefix, layout.view), self._loaded
            prefilled = Prefilled(self._family, loaded.network, layout, features, loaded.scheme)
            self._last = key, prefilled
        return self._last[1]

    def _batch_size(self, view: View) -> int:
        """One on a CPU, where that is the fastest, and rounding then depends on no other frame."""
        if self._loaded.hardware.device.type == "cpu" or not self._family.encodes_batches:
            return 1
        return max(1, min(_MOST_FRAMES, _MOST_PIXELS // (view.seen[0] * view.seen[1])))

    @torch.inference_mode()
    def _encode(self, shots: list[list[Image.Image]], view: View) -> Sequence[torch.Tensor]:
        network, hardware = self._loaded.network, self._loaded.hardware
        inputs = self._family.process(self._family.marker(view) * len(shots), shots, view)
        inputs = inputs.to(device=hardware.device, dtype=hardware.dtype)
        with attending_with(tower_attention, network.config.vision_config):
            return self._family.encode(network, inputs, view).cpu().chunk(len(shots))
