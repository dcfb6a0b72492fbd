"""SmolVLM and SmolVLM2: square tiles, and the whole frame squeezed into one more."""

import math
from typing import Any

import torch
from PIL import Image

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class SmolVlm(Adapter):
    """Frames go in as images: the video processor would resample them and write its own times."""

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

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        # One resize, where the processor would first enlarge every frame to 2,048 pixels.
        images = [image.resize(view.seen, Image.Resampling.LANCZOS) for (image,) in shots]
        return {"images": [images], "do_resize": False, "do_image_splitting": view.grid != (1, 1)}

    def compile_tower(self, network: Network) -> None:
        from reeltext.models.local.openvino_tower import CompiledEncoder

        tower = network.model.vision_model
        tower.encoder = CompiledEncoder(tower.encoder.layers, tower.config, network.dtype)

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        # Tiles are never padded, so they need no mask. One at a time is fastest on a CPU.
        tiles = inputs["pixel_values"][0].split(1)
        patches = [network.model.vision_model(tile).last_hidden_state for tile in tiles]
        features: torch.Tensor = network.model.connector(torch.cat(patches))
        return features.flatten(0, 1)


ADAPTERS = {"smolvlm": SmolVlm}
