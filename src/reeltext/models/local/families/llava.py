"""LLaVA-NeXT-Video and LLaVA-OneVision: pooled video frames, or tiled images where allowed."""

from typing import Any

import torch
from PIL import Image
from transformers.image_processing_utils import select_best_resolution

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, Turn, View


class Llava(Adapter):
    """A LLaVA video model: pooled frames, or tiled images where slices allow."""

    encodes_batches = True

    @property
    def context(self) -> int:
        """Under linear RoPE scaling, these configs still state the base model's length."""
        decoder = self.config.text_config
        rope = decoder.rope_parameters
        factor = rope["factor"] if rope.get("rope_type") == "linear" else 1
        return int(decoder.max_position_embeddings * factor)

    def view(self, size: Size, slices: int) -> View:
        tile = self.config.vision_config.image_size
        given = size
        # The model picks its grid from the frame's size, so a smaller frame is how to get fewer.
        while slices > 1 and max(given) > tile:
            height, width = select_best_resolution(given[::-1], self.config.image_grid_pinpoints)
            grid = (width // tile, height // tile)
            if grid[0] * grid[1] <= slices:
                return View(given, (width, height), grid)
            given = (max(1, given[0] * 19 // 20), max(1, given[1] * 19 // 20))
        return View(size, (tile, tile), as_video=True)

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        """Its processor writes no times."""
        return self.view(size, 1)

    def render(self, turn: Turn, view: View) -> str:
        # Written in place, as the template writes them: it would move them all before the text.
        shot = f"{self.placeholder(view)}\n"
        text = "".join(part if isinstance(part, str) else shot for part in turn)
        return self.apply_template([{"type": "text", "text": text}])

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        if not view.as_video:
            # A flat list: OneVision does not tile images that are grouped as one sample.
            return {"images": [image for (image,) in shots]}
        # Squeezed to a square, since LLaVA-NeXT-Video would crop away the text at the sides.
        videos = [
            [image.resize(view.seen, Image.Resampling.BICUBIC) for image in shot] for shot in shots
        ]
        return {"videos": videos, "do_sample_frames": False}

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        if view.as_video:
            output = network.model.get_video_features(inputs["pixel_values_videos"])
        else:
            output = network.model.get_image_features(inputs["pixel_values"], inputs["image_sizes"])
        # OneVision ends each video with one more row, which only a shot's last frame uses.
        return torch.cat([features.flatten(0, -2) for features in output.pooler_output])


ADAPTERS = {"llava_next_video": Llava, "llava_onevision": Llava}
