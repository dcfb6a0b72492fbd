"""MiniCPM-V 2.6, without its remote code: the slicing and the prompt format."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import BatchFeature, PreTrainedTokenizerFast

from reeltext.errors import ReeltextError
from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, Turn, View, messages
from reeltext.models.local.families.minicpmv_network import MiniCpmVConfig, MiniCpmVNetwork
from reeltext.models.local.weights import read_json

PLACEHOLDER = "<unk>"


class MiniCpmV(Adapter):
    """A frame is an overview and, if large, a grid of slices. As for video, it has no image id."""

    encodes_batches = True

    @cached_property
    def config(self) -> MiniCpmVConfig:
        published = read_json(self.folder / "config.json")
        if (version := published.get("version")) != 2.6:
            raise ReeltextError(
                f"{self.folder} is MiniCPM-V {version}, and only 2.6 is built in; "
                'serve it, and use provider = "openai-compatible".'
            )
        return MiniCpmVConfig.from_published(published)

    @cached_property
    def tokenizer(self) -> Any:
        return PreTrainedTokenizerFast.from_pretrained(self.folder, local_files_only=True)

    @property
    def context(self) -> int:
        return self.config.text_config.max_position_embeddings

    def placeholder(self, view: View) -> str:
        return PLACEHOLDER

    def view(self, size: Size, slices: int) -> View:
        width, height = size
        wanted = min(math.ceil(width * height / self.config.slice_side**2), slices)
        if wanted <= 1:
            return View(size, self._fit(size))
        grids = [
            (columns, count // columns)
            for count in range(max(2, wanted - 1), min(slices, wanted + 1) + 1)
            for columns in range(1, count + 1)
            if count % columns == 0
        ]
        shape = math.log(width / height)
        columns, rows = min(grids, key=lambda grid: abs(shape - math.log(grid[0] / grid[1])))
        across, down = self._fit((max(1, round(width / columns)), max(1, round(height / rows))))
        return View(size, (across * columns, down * rows), (columns, rows))

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        """Its makers give a video as its frames, in just this way."""
        return self.view(size, slices)

    def reads(self, variable: str) -> bool:
        return False

    def render(self, turn: Turn, view: View) -> str:
        return self.render_texts("\n".join(p if isinstance(p, str) else PLACEHOLDER for p in turn))

    def render_texts(self, *texts: str) -> str:
        chat = messages(texts, self.system_prompt)
        text = self.tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return str(text)

    def process(self, text: str, shots: list[list[Image.Image]], view: View) -> Inputs:
        columns, rows = view.grid
        slots = PLACEHOLDER * self.config.queries
        markup = f"<image>{slots}</image>"
        inputs = {}
        if images := [image for (image,) in shots]:
            inputs["overviews"] = _pixels(images, self._fit(view.given))
        if view.grid != (1, 1):
            markup += "\n".join([f"<slice>{slots}</slice>" * columns] * rows)
            cells = _pixels(images, view.seen).unflatten(3, (columns, -1)).unflatten(2, (rows, -1))
            inputs["slices"] = cells.permute(0, 2, 4, 1, 3, 5).flatten(1, 2)
        ids = self.tokenizer([text.replace(PLACEHOLDER, markup)], return_tensors="pt").input_ids
        return BatchFeature({"input_ids": ids, **inputs})

    def load(self, dtype: torch.dtype) -> Network:
        placeholder = self.tokenizer.convert_tokens_to_ids(PLACEHOLDER)
        return MiniCpmVNetwork.from_folder(self.folder, self.config, placeholder, dtype)

    def stop_ids(self, network: Network) -> list[int]:
        return list(self.tokenizer.convert_tokens_to_ids(["<|im_end|>", "<|endoftext|>"]))

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        features: torch.Tensor = network.encode(inputs["overviews"], inputs.get("slices"))
        return features

    def _fit(self, size: Size) -> Size:
        """The same shape at the area of one slice, in whole patches, rounded as the makers do."""
        aspect = size[0] / size[1]
        height = int(self.config.slice_side / math.sqrt(aspect))
        patch = self.config.vision_config.patch_size
        assert isinstance(patch, int)
        across, down = (max(1, round(side / patch)) for side in (int(height * aspect), height))
        return across * patch, down * patch


def _pixels(images: list[Image.Image], size: Size) -> torch.Tensor:
    """[images, 3, height, width], from -1 to 1."""
    resized = np.array([image.resize(size, Image.Resampling.BICUBIC) for image in images])
    return torch.from_numpy(resized).permute(0, 3, 1, 2) / 255 * 2 - 1


ADAPTERS = {"minicpmv": MiniCpmV}
