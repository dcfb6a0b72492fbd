"""What the engines need to know of an architecture. Only `load` reads weights."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, TypeAlias

import torch
from PIL import Image
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from reeltext.errors import ReeltextError
from reeltext.metrics.answers import ANSWER_TAG
from reeltext.metrics.reasoning import TAG
from reeltext.models.protocol import Frame

Size: TypeAlias = tuple[int, int]
Shot: TypeAlias = tuple[Frame, ...]
"""The frames that one placeholder stands for: an image, or a run of frames given as a video."""
Turn: TypeAlias = Sequence[Shot | str]
Network: TypeAlias = Any
"""A loaded transformers model. The architectures share no type that names their parts."""
Inputs: TypeAlias = Any
"""A processor's output: tensors by name, for a batch of one."""

NO_REMOTE_CODE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_OPEN_THOUGHT = re.compile(r"<((?:seed:)?think(?:ing)?)>\s*\Z")


@dataclass(frozen=True)
class View:
    """How each frame of a prefix is shown. Sizes are (width, height)."""

    given: Size
    """What the processor is handed."""
    seen: Size
    """What the vision tower gets, over all tiles."""
    grid: Size = (1, 1)
    as_video: bool = False


def messages(contents: Sequence[object], system: object = None) -> list[dict[str, object]]:
    roles = cycle(("user", "assistant"))
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, *({"role": next(roles), "content": content} for content in contents)]


class Family:
    """Any transformers model that takes images and text. Enough for the plain path."""

    thinking: bool | None = False
    """Whether the chat template is told to think. None leaves that to the template."""
    system_prompt: str | None = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def config(self) -> Any:
        return AutoConfig.from_pretrained(self.folder, **NO_REMOTE_CODE)

    @cached_property
    def processor(self) -> Any:
        return AutoProcessor.from_pretrained(self.folder, **NO_REMOTE_CODE)

    @property
    def tokenizer(self) -> Any:
        return self.processor.tokenizer

    @property
    def context(self) -> int | None:
        return getattr(self.config.get_text_config(), "max_position_embeddings", None)

    def view(self, size: Size, slices: int) -> View:
        """How to show a frame of this size in at most `slices` tiles."""
        return View(size, size)

    def render(self, turn: Turn, view: View) -> str:
        """The chat up to the start of the reply, with one placeholder a shot."""
        content = [
            {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
            for part in turn
        ]
        return self.apply_template(content)

    def render_texts(self, *texts: str) -> str:
        """A chat of text alone, from the user and the assistant in turn, up to the next reply."""
        return self.apply_template(*([{"type": "text", "text": text}] for text in texts))

    def apply_template(self, *contents: object) -> str:
        system = self.system_prompt and [{"type": "text", "text": self.system_prompt}]
        chat = messages(contents, system)
        switch = {} if self.thinking is None else {"enable_thinking": self.thinking}
        text = str(
            self.processor.apply_chat_template(
                chat,
                add_generation_prompt=True,
                tokenize=False,
                **(switch if self._switches else {}),
            )
        )
        # Some templates open a thought whatever they are told. An empty one is how to say no.
        if self.thinking is False and (opened := _OPEN_THOUGHT.search(text)):
            return f"{text.rstrip()}\n\n</{opened[1]}>\n\n"
        return text

    @cached_property
    def _switches(self) -> bool:
        return "enable_thinking" in str(self.processor.chat_template)

    def defuse(self, text: str) -> str:
        """Text that stays text inside a chat: a zero-width space breaks each special token."""
        for name in self.tokenizer.get_added_vocab():
            if name in text and name.strip():
                text = text.replace(name, f"{name[0]}\u200b{name[1:]}")
        return text

    def words_of(self, ids: list[int]) -> str:
        """A reply's text, with the marks of its reasoning and its answer, special or not."""
        kept = [token for token in ids if token not in self._silent_ids]
        text = self.tokenizer.decode(kept, clean_up_tokenization_spaces=False)
        return self._opened_thought + str(text).strip()

    @cached_property
    def _opened_thought(self) -> str:
        opened = _OPEN_THOUGHT.search(self.render_texts("?"))
        return f"<{opened[1]}>" if opened else ""

    @cached_property
    def _silent_ids(self) -> set[int]:
        added = self.tokenizer.added_tokens_decoder.items()
        return {
            number
            for number, token in added
            # Gemma's opening mark is a token and then this word.
            if token.special
            and not (TAG.match(f"{token.content}thought") or ANSWER_TAG.match(token.content))
        }

    def process(self, text: str, shots: list[list[Image.Image]], view: View) -> Inputs:
        """Run the processor on a rendered chat and its frames."""
        return self.processor(
            text=[text],
            add_special_tokens=not self.starts_itself(text),
            return_tensors="pt",
            **(self.media(shots, view) if shots else {}),
        )

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        """The processor's arguments for these frames."""
        return {"images": [[image for shot in shots for image in shot]]}

    def starts_itself(self, text: str) -> bool:
        """Whether the template wrote the start token, so that the tokenizer must not add one."""
        return bool(self.tokenizer.bos_token) and text.startswith(self.tokenizer.bos_token)

    def load(self, dtype: torch.dtype) -> Network:
        result: Any = AutoModelForImageTextToText.from_pretrained(
            self.folder, dtype=dtype, output_loading_info=True, **NO_REMOTE_CODE
        )
        network, report = result
        if missing := sorted(report["missing_keys"]):
            # transformers would fill them with random numbers and carry on.
            raise ReeltextError(
                f"{self.folder} lacks {len(missing)} tensors, such as {missing[0]}; "
                "fetch the model again."
            )
        return network

    def compile_tower(self, network: Network) -> None:
        """Have OpenVINO run the network's vision tower."""
        raise ReeltextError(f'OpenVINO cannot run the tower of {self.folder}. Use device = "cpu".')

    def stop_ids(self, network: Network) -> list[int]:
        named = network.generation_config.eos_token_id
        ids = [*(named if isinstance(named, list) else [named]), self.tokenizer.eos_token_id]
        return sorted({token_id for token_id in ids if token_id is not None})


class Adapter(Family, ABC):
    """An architecture that the packed engine can run."""

    shot_padding = ""
    """Text that the processor writes on both sides of a shot, to merge with its neighbours."""
    trims_texts = False
    """Whether the chat template strips the white space around each text."""
    causal = True
    """If not, the tokens of a frame also see those that follow them in it."""

    @property
    def packs_exactly(self) -> bool:
        """Not if the decoder has a sliding window, or rotates by the length of the whole input."""
        decoder = self.config.text_config
        by_length = decoder.rope_parameters.get("rope_type") in {"dynamic", "longrope"}
        return not by_length and not getattr(decoder, "sliding_window", None)

    @property
    def packs_past_context(self) -> bool:
        """If not, an input that is longer than the context takes the plain path."""
        return True

    def marker(self, view: View) -> str:
        """What the chat template writes for a shot."""
        return self.placeholder(view)

    def placeholder(self, view: View) -> str:
        """The token that stands for a shot in the chat, and then for each row of its features."""
        return str(self.processor.video_token if view.as_video else self.processor.image_token)

    @abstractmethod
    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        """One frame's features, [rows, width], from what `process` made of that frame alone."""

    def positions(self, network: Network, ids: torch.Tensor, view: View) -> torch.Tensor:
        """The prefix's rotary positions: [tokens], or [axes, tokens]."""
        return torch.arange(len(ids))

    def inject(
        self, embeddings: torch.Tensor, slots: torch.Tensor, features: torch.Tensor
    ) -> dict[str, Any]:
        """The decoder's inputs, given [tokens, hidden] embeddings and the features of `slots`."""
        embeddings[slots] = features
        return {"inputs_embeds": embeddings[None]}
