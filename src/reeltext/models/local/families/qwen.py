"""Qwen2-VL, Qwen2.5-VL and Qwen3-VL: frames at their own resolution, with three-axis positions."""

from dataclasses import replace
from typing import Any

import torch
from PIL import Image
from transformers.models.qwen2_vl.image_processing_qwen2_vl import smart_resize

from reeltext.models.local.families.base import Adapter, Inputs, Network, Size, View


class Qwen2Vl(Adapter):
    """Qwen2-VL and Qwen2.5-VL. A video's frames are encoded in pairs, for half the tokens."""

    encodes_batches = True

    def view(self, size: Size, slices: int) -> View:
        images = self.processor.image_processor
        height, width = smart_resize(
            size[1],
            size[0],
            factor=images.patch_size * images.merge_size,
            min_pixels=images.size["shortest_edge"],
            max_pixels=images.size["longest_edge"],
        )
        return View(size, (width, height))

    def video_view(self, size: Size, slices: int, frame_seconds: float) -> View:
        step = self.processor.video_processor.temporal_patch_size
        view = self.view(size, slices)
        return replace(view, as_video=True, frame_seconds=frame_seconds, frames_a_step=step)

    def media(self, shots: list[list[Image.Image]], view: View) -> dict[str, Any]:
        if not view.as_video:
            return super().media(shots, view)
        # Sized here, or the processor's budget for a whole video would shrink a long one's text.
        sized = [[each.resize(view.seen, Image.Resampling.BICUBIC) for each in s] for s in shots]
        return super().media(sized, view) | {"do_resize": False, "cap_pixels_per_frame": False}

    def video_facts(self, frames: int, view: View) -> dict[str, Any]:
        return {"video_grid_thw": self._grid(-(-frames // view.frames_a_step), view)}

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        output = network.model.get_image_features(*patches_of(inputs, view))
        return torch.cat(list(output.pooler_output))

    def positions(self, network: Network, ids: torch.Tensor, view: View) -> torch.Tensor:
        slots = ids == (self.config.video_token_id if view.as_video else self.config.image_token_id)
        if view.frame_seconds:
            rows = int(self._grid(1, view).prod()) // self.processor.image_processor.merge_size**2
            grids = {
                "video_grid_thw": self._grid(int(slots.sum()) // rows, view),
                "second_per_grid_ts": torch.tensor([view.frame_seconds * view.frames_a_step]),
            }
        else:
            frames = int((ids == self.config.vision_start_token_id).sum())
            grids = {"image_grid_thw": self._grid(1, view).repeat(frames, 1)}
        kinds = slots.int()[None] * (2 if view.as_video else 1)
        positions: torch.Tensor = network.model.get_rope_index(
            ids[None], mm_token_type_ids=kinds, **grids
        )[0]
        return positions[:, 0]

    def _grid(self, steps: int, view: View) -> torch.Tensor:
        patch = self.processor.image_processor.patch_size
        return torch.tensor([[steps, view.seen[1] // patch, view.seen[0] // patch]])


class StampedQwen(Qwen2Vl):
    """The later Qwen models, which write the time before each pair of a video's frames."""

    def marker(self, view: View) -> str:
        if not view.as_video:
            return super().marker(view)
        # Each pair gets these marks of its own, in place of those around the video.
        start, end = self.processor.vision_start_token, self.processor.vision_end_token
        return f"{start}{self.placeholder(view)}{end}"


class Qwen3Vl(StampedQwen):
    """Qwen3-VL. Its first decoder layers also get features from inside the tower."""

    def encode(self, network: Network, inputs: Inputs, view: View) -> torch.Tensor:
        """The inner features are further columns, which `inject` takes apart again."""
        pixels, grid = patches_of(inputs, view)
        output = network.model.visual(pixels, grid_thw=grid)
        return torch.cat([output.pooler_output, *output.deepstack_features], dim=1)

    def inject(
        self, embeddings: torch.Tensor, slots: torch.Tensor, features: torch.Tensor
    ) -> dict[str, Any]:
        top, *deeper = features.split(embeddings.shape[1], dim=1)
        deepstack = {"visual_pos_masks": slots[None], "deepstack_visual_embeds": deeper}
        return super().inject(embeddings, slots, top) | deepstack


def patches_of(inputs: Inputs, view: View) -> tuple[torch.Tensor, torch.Tensor]:
    """The pixels and their grids. One tower takes both pictures and video."""
    if view.as_video:
        return inputs["pixel_values_videos"], inputs["video_grid_thw"]
    return inputs["pixel_values"], inputs["image_grid_thw"]


ADAPTERS = {"qwen2_vl": Qwen2Vl, "qwen2_5_vl": Qwen2Vl, "qwen3_vl": Qwen3Vl}
