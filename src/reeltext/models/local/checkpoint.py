"""A model's files, opened: all that `LocalModel` does once torch is imported."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path

from jinja2 import TemplateError

from reeltext.errors import ReeltextError
from reeltext.method.it_rope import require_one_axis, rotating
from reeltext.method.scheme import PLAIN
from reeltext.models.eviction import Bound
from reeltext.models.local.failures import explaining_failures
from reeltext.models.local.families import family_of, require_runnable
from reeltext.models.local.families.base import Adapter
from reeltext.models.local.hardware import choose
from reeltext.models.local.identity import checkpoint_key
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.local.loaded import Loaded, load
from reeltext.models.local.packed import PackedEngine
from reeltext.models.local.packs import PACK_TOKENS
from reeltext.models.local.plain import answer_plainly, count_plainly
from reeltext.models.local.remembering import remembering_features
from reeltext.models.local.tuning import Tuning
from reeltext.models.local.weights import tower_key, weights_key
from reeltext.models.protocol import Answer, Group, Prefix, Prompt

_THOUGHTS_A_PACK = 4


class Checkpoint:
    """A model's config, tokenizer and processor, and the engine that suits it."""

    def __init__(
        self,
        folder: Path,
        device: str,
        precision: str,
        cache: Path,
        tuning: Tuning | None = None,
        *,
        thinking: str = "off",
        cache_bytes: float = inf,
        system_prompt: str | None = None,
    ) -> None:
        self._tuning = tuning
        self._cache = cache
        require_runnable(folder, str(folder))
        self.family = family = family_of(folder)
        self._bound = Bound(cache / "features", cache_bytes)
        with explaining_failures(folder):
            self.context = family.context
            if not hasattr(family, "tokenizer"):
                raise ValueError("it has no processor for images")
            self.hardware = choose(device, precision, suits_openvino=family.suits_openvino)
            self._set_thinking(thinking)
            if system_prompt:
                self._set_system_prompt(system_prompt)
            self._chat_tokenizer = None
            if isinstance(family, Adapter) and family.packs_exactly:
                self._chat_tokenizer = ChatTokenizer(family)
            # A missing chat template should stop the run here, with its cause.
            self.input_tokens(Group(Prefix(None, (), 0), (Prompt("", "", 1),)))
        if tuning:
            self._check(tuning)
            if stretch := tuning.scheme.stretch:
                self.context = max(self.context or 0, stretch.context)

    @property
    def chat_tokenizer(self) -> ChatTokenizer:
        """The tokenizer for training.

        Raises for a model on the plain path, which cannot be tuned.
        """
        if self._chat_tokenizer is None:
            raise ReeltextError(
                f"{self.family.folder} runs on the plain path, which cannot be tuned. "
                "Choose a model of a family that packs."
            )
        return self._chat_tokenizer

    def input_tokens(self, group: Group) -> list[int]:
        if self._chat_tokenizer is None:
            return count_plainly(self.family, group)
        layout = self._chat_tokenizer.lay_out(group)
        return [len(layout.ids) + len(ending) for ending in layout.endings]

    def load(self) -> Loaded:
        added = self._tuning and self._tuning.key(self._cache / "hashes")
        told = (self.family.thinking, self.family.effort, self.family.system_prompt)
        return load(
            self.family, f"{self._fingerprint()}/{added}/{told}", self.hardware, self._tuning
        )

    def packed_engine(self) -> PackedEngine | None:
        """The model's packed engine; None if it runs on the plain path."""
        return self.engine(self.load()) if self._chat_tokenizer else None

    def answer(self, groups: Iterable[Group], room: int = 0) -> Iterator[dict[str, Answer]]:
        """Answer the groups. `room` is the part of each reply limit that is for thinking."""
        loaded, engine = self.load(), self.packed_engine()
        for group in groups:
            if engine and self._packs(group, loaded):
                yield from engine.answer([group], PACK_TOKENS + _THOUGHTS_A_PACK * room)
            else:
                with remembering_features(loaded.network):
                    yield from answer_plainly(loaded, [group])

    def _packs(self, group: Group, loaded: Loaded) -> bool:
        assert isinstance(self.family, Adapter)
        if self.family.packs_past_context or loaded.scheme != PLAIN:
            return True
        counts = zip(self.input_tokens(group), group.prompts, strict=True)
        return all(tokens + p.max_tokens <= (self.family.context or inf) for tokens, p in counts)

    def answer_plainly(self, group: Group) -> list[dict[str, Answer]]:
        """Through `generate`, under the same position scheme, to check the packed engine."""
        assert self._chat_tokenizer is not None
        loaded, frames = self.load(), self._chat_tokenizer.lay_out(group).frames
        with rotating(loaded.network.get_decoder(), loaded.scheme, frames):
            return list(answer_plainly(loaded, [group]))

    def engine(self, loaded: Loaded) -> PackedEngine:
        tower = tower_key(self._fingerprint(), self.hardware.kind, self.hardware.precision)
        assert self._chat_tokenizer is not None
        return PackedEngine(
            loaded, self._chat_tokenizer, self._cache / "features" / tower, self._bound
        )

    def _set_thinking(self, level: str) -> None:
        """Have the chat template say `level`, or refuse a level that could not reach the model."""
        family = self.family
        if level in {"off", "auto"}:
            family.thinking = None if level == "auto" else False
            return
        unthinking, family.thinking = family.render_texts("?"), True
        # Qwen3.8's template calls its highest level `xhigh`.
        efforts = [level, "xhigh"] if level == "high" else [level]
        for effort in efforts if family.reads("reasoning_effort") else [None]:
            family.effort = effort
            with suppress(TemplateError):
                if family.render_texts("?") != unthinking:
                    return
        raise ReeltextError(
            f'The chat template in {family.folder} cannot ask for thinking = "{level}". '
            'Set it to "auto", which only leaves room for a thought, or to "off".'
        )

    def _set_system_prompt(self, text: str) -> None:
        self.family.system_prompt = text = self.family.defuse(text)
        with suppress(TemplateError, TypeError):
            if text.strip() in self.family.render_texts("?"):
                return
        raise ReeltextError(
            f"The chat template in {self.family.folder} takes no system prompt. "
            "Remove system_prompt, and put its text in the task's prompt."
        )

    def _check(self, tuning: Tuning) -> None:
        if weights_key(self.family.folder, self._cache / "hashes") != tuning.base_weights:
            raise ReeltextError(
                f"The adapter {tuning.folder} was tuned from other weights than those in "
                f"{self.family.folder}. Name the model and revision of its reeltext.json."
            )
        if tuning.scheme != PLAIN:
            require_one_axis(self.chat_tokenizer.family.config.text_config)

    def _fingerprint(self) -> str:
        return checkpoint_key(self.family.folder, self._cache / "hashes")
