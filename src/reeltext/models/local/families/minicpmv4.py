"""MiniCPM-V 4.6: an overview of each frame and a grid of slices, on Qwen3.5's decoder."""

from dataclasses import replace
from typing import Any

import torch
from PIL import Image

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class MiniCpmV4(Adapter):
    """MiniCPM-V 4.6. As in its own video input, frames are not numbered."""

    encodes_batches = True

    def view(self, size: Size, slices: int) -> View:
        images, (width, height) = self.processor.image_processor, size
        sizing = (images.scale_resolution, images.patch_size, images.downsample_mode)
        grid = images.get_sliced_grid((height, width), slices, images.scale_resolution)
        if grid is None or not images.slice_mode:
            height, width = images.find_best_resize((height, width), *sizing, allow_upscale=True)
            return View(size, (width, height), most_tiles=1)
        height, width = images.get_refine_size((height, width), grid, *sizing, allow_upscale=True)
        return View(size, (width, height), (grid[1], grid[0]), most_tiles=slices)

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        """Its processor writes no times."""
        return replace(self.view(size, slices), as_video=True)

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        return super().media(shots, view) | {"use_image_id": False}

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        kind = "_videos" if view.as_video else ""
        pixels, sizes = inputs[f"pixel_values{kind}"], inputs[f"target_sizes{kind}"]
        return torch.cat(list(network.model.get_image_features(pixels, sizes).pooler_output))


ADAPTERS = {"minicpmv4_6": MiniCpmV4}
