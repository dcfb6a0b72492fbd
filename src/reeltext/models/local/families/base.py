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
from transformers.video_utils import VideoMetadata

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
_TICKS_A_SECOND = 1000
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
    """Whether a run of frames goes to the processor as one video."""
    frame_seconds: float | None = None
    """How long each frame of a video lasts, if the model is told."""
    frames_a_step: int = 1
    """How many neighbouring frames of a video are encoded as one."""
    most_tiles: int | None = None
    """If set, the processor cuts the tiles itself, and is told to cut no more than this."""


def video_metadata(frames: int, view: View) -> VideoMetadata:
    """What tells a processor the time of each frame."""
    ticks = (view.frame_seconds or 1.0) * _TICKS_A_SECOND
    total = round(frames * ticks)
    return VideoMetadata(
        total_num_frames=total,
        fps=_TICKS_A_SECOND,
        duration=total / _TICKS_A_SECOND,
        frames_indices=[round(number * ticks) for number in range(frames)],
    )


def messages(contents: Sequence[object], system: object = None) -> list[dict[str, object]]:
    roles = cycle(("user", "assistant"))
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, *({"role": next(roles), "content": content} for content in contents)]


class Family:
    """Any transformers model that takes images and text. This is enough for the plain path."""

    thinking: bool | None = False
    """Whether the chat template is told to think. None leaves that to the template."""
    effort: str | None = None
    """How hard it is told to think, if its template has such levels."""
    system_prompt: str | None = None
    suits_openvino = False
    """Whether `compile_tower` works, and so is what a CPU does by default."""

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
        return View(size, size, most_tiles=slices)

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        """Like `view`, for frames that go through the model's own video input."""
        if not hasattr(self.processor, "video_processor"):
            raise self._no_video()
        return View(size, size, as_video=True, frame_seconds=frame_seconds, most_tiles=slices)

    def _no_video(self) -> ReeltextError:
        return ReeltextError(f'{self.folder} has no video input here. Remove input = "video".')

    def render(self, turn: Turn, view: View) -> str:
        """The chat up to the start of the reply, with one placeholder a shot."""
        shot = {"type": "video" if view.as_video else "image"}
        content = [{"type": "text", "text": p} if isinstance(p, str) else shot for p in turn]
        return self.apply_template(content)

    def render_texts(self, *texts: str) -> str:
        """A chat of text alone, from the user and the assistant in turn, up to the next reply."""
        return self.apply_template(*([{"type": "text", "text": text}] for text in texts))

    def apply_template(self, *contents: object) -> str:
        system = self.system_prompt and [{"type": "text", "text": self.system_prompt}]
        chat = messages(contents, system)
        told = {"enable_thinking": self.thinking, "reasoning_effort": self.effort}
        switches = {key: told[key] for key in told if told[key] is not None and self.reads(key)}
        text = str(
            self.processor.apply_chat_template(
                chat, add_generation_prompt=True, tokenize=False, **switches
            )
        )
        # Some templates open a thought whatever they are told. An empty one is how to say no.
        if self.thinking is False and (opened := _OPEN_THOUGHT.search(text)):
            return f"{text.rstrip()}\n\n</{opened[1]}>\n\n"
        return text

    def reads(self, variable: str) -> bool:
        """Whether the chat template has a use for this variable."""
        return variable in str(self.processor.chat_template)

    def defuse(self, text: str) -> str:
        """Text that stays text inside a chat: a zero-width space breaks each special token."""
        # SmolVLM's processor looks for "<video>", which its tokenizer does not know.
        for name in [*self.tokenizer.get_added_vocab(), "<video>"]:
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
        if not view.as_video:
            return {"images": [[image for (image,) in shots]], **self._tiling(view)}
        clocks = [video_metadata(len(shot), view) for shot in shots]
        videos = {"videos": shots, "video_metadata": clocks, "do_sample_frames": False}
        return videos | self._tiling(view)

    def _tiling(self, view: View) -> dict[str, Any]:
        """The arguments by which this processor's tiles are limited, under its name for them."""
        if view.most_tiles is None:
            return {}
        limits = {"max_slice_nums": view.most_tiles}
        if view.most_tiles == 1:
            limits |= {"do_image_splitting": False, "crop_to_patches": False}
        part = self.processor.video_processor if view.as_video else self.processor.image_processor
        return {name: limit for name, limit in limits.items() if hasattr(part, name)}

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
    causal = True
    """If not, the tokens of a frame also see those that follow them in it."""
    two_way_only_in_window = False
    """Whether they do so only in layers with a sliding window, and only within that window."""
    encodes_batches = False
    """Whether `encode` also takes several frames, and gives their rows one after another."""
    end_of_turn: str | None = None
    """The token that ends a reply, if that is not the tokenizer's end of text."""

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

    def view(self, size: Size, slices: int) -> View:
        return View(size, size)

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        raise self._no_video()

    def video_text(self, frames: int, view: View) -> str:
        """What the processor writes for a video that has `frame_seconds`. Needs no pixels."""
        facts = {"video_metadata": [video_metadata(frames, view)], **self.video_facts(frames, view)}
        return str(self.processor.replace_video_token(facts, 0))

    def video_facts(self, frames: int, view: View) -> dict[str, Any]:
        """What else `video_text` needs of the video processor's output."""
        return {}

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

    def token_inputs(
        self, network: Network, ids: torch.Tensor, slots: torch.Tensor
    ) -> dict[str, Any]:
        """Further inputs that the decoder needs for [tokens] ids, of which `slots` are frames."""
        return {}

    def logits(self, network: Network, states: torch.Tensor) -> torch.Tensor:
        """[tokens, vocabulary], from the decoder's last states."""
        logits: torch.Tensor = network.get_output_embeddings()(states)
        return logits
