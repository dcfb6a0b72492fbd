"""A transformers model behind the model protocol. Importing or making one does not import torch."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from reeltext.models.local.locating import locate_model
from reeltext.models.local.tuning import Tuning
from reeltext.models.protocol import Answer, Group, Usage

if TYPE_CHECKING:
    from reeltext.models.local.checkpoint import Checkpoint


class LocalModel:
    """A transformers checkpoint that answers on this machine."""

    def __init__(
        self,
        source: str,
        *,
        revision: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        cache: Path | None = None,
        tuning: Tuning | None = None,
        thinking: str = "off",
        reasoning_tokens: int = 0,
        cache_bytes: float = inf,
        system_prompt: str | None = None,
        temperature: float = 0.0,
    ) -> None:
        """`source` is a Hugging Face id or a folder.

        `features/` and `hashes/` are kept under `cache`; with none, they last as long as the model.
        `thinking` is `off`, `low`, `medium` or `high`, or `auto` for the chat template's default.
        """
        self.source = source
        self.revision = revision
        self.device = device
        self.precision = precision
        self.cache = cache
        self.tuning = tuning
        self.thinking = thinking
        self.reasoning_tokens = reasoning_tokens
        self.cache_bytes = cache_bytes
        self.system_prompt = system_prompt
        self.temperature = temperature

    @cached_property
    def checkpoint(self) -> "Checkpoint":
        """The config, tokenizer and processor. The weights wait for the first answer."""
        folder = locate_model(self.source, self.revision)

        from reeltext.models.local.checkpoint import Checkpoint
        from reeltext.models.local.hardware import warn_of_idle_gpu

        cache = self.cache
        if cache is None:
            cache = Path(tempfile.mkdtemp(prefix="reeltext-"))
            weakref.finalize(self, shutil.rmtree, cache, ignore_errors=True)
        if self.device == "auto":
            warn_of_idle_gpu()
        return Checkpoint(
            folder,
            self.device,
            self.precision,
            cache,
            self.tuning,
            thinking=self.thinking,
            cache_bytes=self.cache_bytes,
            system_prompt=self.system_prompt,
        )

    def fits(self, group: Group) -> bool:
        context = self.checkpoint.context
        return context is None or all(
            usage.input_tokens + usage.output_tokens <= context for usage in self.estimate(group)
        )

    def estimate(self, group: Group) -> list[Usage]:
        counts = zip(self.checkpoint.input_tokens(group), group.prompts, strict=True)
        room = self._room
        return [Usage(n, prompt.max_tokens + room, reasoning_tokens=room) for n, prompt in counts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        """Answer every prompt, even past the trained context: fitting is the runner's job."""
        pending = (self._as_decoded(group) for group in groups if group.prompts)
        if first := next(pending, None):
            yield from self.checkpoint.answer(chain([first], pending), self._room)

    @property
    def _room(self) -> int:
        """The tokens allowed for thinking, which are at most half of the context."""
        context = self.checkpoint.context
        return min(self.reasoning_tokens, context // 2) if context else self.reasoning_tokens

    def _as_decoded(self, group: Group) -> Group:
        """The group with this model's room to think and its temperature."""
        prompts = (
            replace(p, max_tokens=p.max_tokens + self._room, temperature=self.temperature)
            for p in group.prompts
        )
        return replace(group, prompts=tuple(prompts))
