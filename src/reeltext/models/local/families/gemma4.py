"""Gemma 4: a frame keeps its shape, and is resized to one of five budgets of tokens."""

from dataclasses import replace
from typing import Any

import torch
from PIL import Image
from transformers.models.gemma4.image_processing_gemma4 import get_aspect_ratio_preserving_size

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View

_BUDGETS = (70, 140, 280, 560, 1120)


class Gemma4(Adapter):
    """Gemma 4 with a vision tower."""

    encodes_batches = True
    packs_exactly = True  # The row obeys its sliding window.
    two_way_only_in_window = True
    end_of_turn = "<turn|>"

    @property
    def causal(self) -> bool:  # type: ignore[override]
        return bool(self.config.text_config.use_bidirectional_attention != "vision")

    def view(self, size: Size, slices: int) -> View:
        images = self.processor.image_processor
        pooling = images.pooling_kernel_size
        patches = self._budget(size) * pooling**2
        height, width = get_aspect_ratio_preserving_size(
            size[1], size[0], images.patch_size, patches, pooling
        )
        return View(size, (width, height))

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        return replace(self.view(size, slices), as_video=True, frame_seconds=frame_seconds)

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        return super().media(shots, view) | {"max_soft_tokens": self._budget(view.given)}

    def video_facts(self, frames: int, view: View) -> dict[str, Any]:
        return {"num_soft_tokens_per_video": [view.seen[0] * view.seen[1] // self._token_pixels]}

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        pixels = inputs["pixel_values_videos" if view.as_video else "pixel_values"]
        places = inputs["video_position_ids" if view.as_video else "image_position_ids"]
        # The frames have one size, so dropping the padding leaves nothing to mask.
        real = int((places[0, :, 0] >= 0).sum())
        output = network.model.get_image_features(pixels[:, :real], places[:, :real])
        return torch.cat(list(output.pooler_output))

    def token_inputs(
        self, network: Network, ids: torch.Tensor, slots: torch.Tensor
    ) -> dict[str, Any]:
        """The small models embed each token once more for every layer, and a frame as padding."""
        text = self.config.text_config
        if not getattr(text, "hidden_size_per_layer_input", 0):
            return {}
        padded = ids.masked_fill(slots, text.pad_token_id)[None]
        return {"per_layer_inputs": network.get_decoder().get_per_layer_inputs(padded)}

    def logits(self, network: Network, states: torch.Tensor) -> torch.Tensor:
        logits, cap = (
            super().logits(network, states),
            self.config.text_config.final_logit_softcapping,
        )
        return (logits / cap).tanh() * cap if cap else logits

    def _budget(self, size: Size) -> int:
        """The smallest budget that has room for all of a frame's pixels, or else the largest."""
        needed = size[0] * size[1] / self._token_pixels
        return next((tokens for tokens in _BUDGETS if tokens >= needed), _BUDGETS[-1])

    @property
    def _token_pixels(self) -> int:
        images = self.processor.image_processor
        return int(images.patch_size * images.pooling_kernel_size) ** 2


class Gemma4Unified(Gemma4):
    """Gemma 4 without a tower: its decoder reads the patches itself, both ways in every layer."""

    two_way_only_in_window = False


ADAPTERS = {"gemma4": Gemma4, "gemma4_unified": Gemma4Unified}
