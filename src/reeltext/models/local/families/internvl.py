"""InternVL 3 and 3.5, in transformers' own format: square tiles, and a thumbnail of them all."""

from dataclasses import replace
from typing import Any

import torch
from PIL import Image
from transformers.models.got_ocr2.image_processing_got_ocr2 import get_optimal_tiled_canvas

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class InternVl(Adapter):
    """InternVL. In a video, each frame is one numbered square."""

    encodes_batches = True

    @property
    def packs_exactly(self) -> bool:
        """Its dynamic RoPE is fixed within the context."""
        return super().packs_exactly or not self.packs_past_context

    @property
    def packs_past_context(self) -> bool:
        return bool(self.config.text_config.rope_parameters.get("rope_type") != "dynamic")

    def view(self, size: Size, slices: int) -> View:
        images = self.processor.image_processor
        height, width = images.size["height"], images.size["width"]
        most = min(slices, images.max_patches)
        columns, rows = get_optimal_tiled_canvas(size[::-1], (height, width), 1, most)
        return View(size, (columns * width, rows * height), (columns, rows))

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        return replace(self.view(size, 1), as_video=True, frame_seconds=frame_seconds)

    def video_facts(self, frames: int, view: View) -> dict[str, Any]:
        return {"pixel_values_videos": torch.empty(1, frames)}

    def marker(self, view: View) -> str:
        return super().placeholder(view)

    def placeholder(self, view: View) -> str:
        return str(self.processor.image_token)

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        if view.as_video:
            # The video processor's default size is not one that the tower takes.
            size = {"width": view.seen[0], "height": view.seen[1]}
            return super().media(shots, view) | {"size": size}
        # Of the grids with this many tiles, the processor finds the same one best.
        tiles = view.grid[0] * view.grid[1]
        tiling = {"crop_to_patches": True, "min_patches": tiles, "max_patches": tiles}
        return super().media(shots, view) | tiling

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        output = network.model.get_image_features(inputs["pixel_values"])
        return torch.cat(list(output.pooler_output))


ADAPTERS = {"internvl": InternVl}
