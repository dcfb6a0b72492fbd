"""SmolVLM and SmolVLM2: square tiles, and the whole frame squeezed into one more."""

import math
from dataclasses import replace
from typing import Any

import torch
from PIL import Image

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class SmolVlm(Adapter):
    """SmolVLM. In a video, each frame is one square, after its time in words."""

    encodes_batches = True

    @property
    def suits_openvino(self) -> bool:  # type: ignore[override]
        return bool(self.config.vision_config.hidden_act == "gelu_pytorch_tanh")

    @property
    def tile(self) -> int:
        return int(self.processor.image_processor.max_image_size["longest_edge"])

    def view(self, size: Size, slices: int) -> View:
        most = self.processor.image_processor.size["longest_edge"]
        for across in range(math.ceil(min(max(size), most) / self.tile), 1, -1):
            columns, rows = (math.ceil(across * side / max(size)) for side in size)
            if columns * rows <= slices:
                return View(size, (columns * self.tile, rows * self.tile), (columns, rows))
        return View(size, (self.tile, self.tile))

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        return replace(self.view(size, 1), as_video=True, frame_seconds=frame_seconds)

    def marker(self, view: View) -> str:
        return super().placeholder(view)

    def placeholder(self, view: View) -> str:
        return str(self.processor.image_token)

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        # One resize, where the processor would first enlarge every frame to 2,048 pixels.
        sized = [[each.resize(view.seen, Image.Resampling.LANCZOS) for each in s] for s in shots]
        tiling = {} if view.as_video else {"do_image_splitting": view.grid != (1, 1)}
        return super().media(sized, view) | {"do_resize": False} | tiling

    def compile_tower(self, network: Network) -> None:
        from reeltext.models.local.openvino_tower import CompiledEncoder

        tower = network.model.vision_model
        tower.encoder = CompiledEncoder(tower.encoder.layers, tower.config, network.dtype)

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        # Tiles are never padded, so they need no mask. One at a time is fastest on a CPU.
        tiles = inputs["pixel_values"].flatten(0, 1)
        batches = tiles.split(1) if tiles.is_cpu else [tiles]
        patches = [network.model.vision_model(batch).last_hidden_state for batch in batches]
        features: torch.Tensor = network.model.connector(torch.cat(patches))
        return features.flatten(0, 1)


ADAPTERS = {"smolvlm": SmolVlm}
