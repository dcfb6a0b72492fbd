"""Gemma 3: each frame is one square, whose tokens all see each other."""

from typing import Any

import torch
from PIL import Image

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class Gemma3(Adapter):
    """Gemma 3: each frame is one square image, whose tokens attend both ways."""

    shot_padding = "\n\n"
    encodes_batches = True
    end_of_turn = "<end_of_turn>"
    causal = False

    @property
    def packs_exactly(self) -> bool:
        """Its layers pass their sliding window to the attention function, which the row obeys."""
        return True

    def view(self, size: Size, slices: int) -> View:
        side = self.config.vision_config.image_size
        return View(size, (side, side))

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        return super().media(shots, view) | {"do_pan_and_scan": False}

    def marker(self, view: View) -> str:
        return str(self.tokenizer.boi_token)

    def placeholder(self, view: View) -> str:
        return str(self.tokenizer.image_token)

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        output = network.model.get_image_features(inputs["pixel_values"])
        return torch.cat(list(output.pooler_output))


ADAPTERS = {"gemma3": Gemma3}
