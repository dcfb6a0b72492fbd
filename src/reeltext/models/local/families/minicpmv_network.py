"""MiniCPM-V 2.6's network: SigLIP, a resampler and Qwen2, under the checkpoint's tensor names."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file
from torch import nn
from transformers import Qwen2Config, Qwen2ForCausalLM, SiglipVisionConfig
from transformers.models.siglip.modeling_siglip import SiglipEncoder

from reeltext.errors import ReeltextError

RESAMPLER_HEAD_SIZE = 128
VIEWS_AT_ONCE = 16


@dataclass(frozen=True)
class MiniCpmVConfig:
    """The sizes of MiniCPM-V's tower, resampler and decoder."""

    text_config: Qwen2Config
    vision_config: SiglipVisionConfig
    queries: int
    """The tokens that each view becomes."""
    slice_side: int

    @classmethod
    def from_published(cls, config: dict[str, Any]) -> Self:
        """In config.json, Qwen2's settings lie at the top level, among the model's own."""
        foreign = {"model_type", "architectures", "auto_map", "vision_config", "slice_config"}

        def settings(part: dict[str, Any]) -> dict[str, Any]:
            known = {key: value for key, value in part.items() if key not in foreign}
            return known | {"attn_implementation": "sdpa"}

        text, vision = settings(config), settings(config["vision_config"])
        if config.get("drop_vision_last_layer", True):
            vision["num_hidden_layers"] -= 1
        return cls(
            Qwen2Config(**text),
            SiglipVisionConfig(**vision),
            config.get("query_num", 64),
            config.get("slice_config", {}).get("scale_resolution", 448),
        )


class PatchEmbeddings(nn.Module):
    """Stretches a square table of learned positions over a grid of any shape."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.side = config.image_size // config.patch_size
        self.patch_embedding = nn.Conv2d(
            3, config.hidden_size, config.patch_size, config.patch_size
        )
        self.position_embedding = nn.Embedding(self.side**2, config.hidden_size)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """[views, 3, height, width] to [views, rows, columns, width]."""
        patches: torch.Tensor = self.patch_embedding(pixels).permute(0, 2, 3, 1)
        rows, columns = (self._cells(count).to(pixels.device) for count in patches.shape[1:3])
        places: torch.Tensor = self.position_embedding(rows[:, None] * self.side + columns)
        return patches + places

    def _cells(self, patches: int) -> torch.Tensor:
        # Whole numbers would be exact, but the weights were trained on float32's rounding.
        step = torch.tensor(1 / patches, dtype=torch.float32).item()
        edges = torch.arange(1 / self.side, 1.0, 1 / self.side)
        return torch.bucketize(torch.arange(0, 1 - 1e-6, step), edges, right=True)


class Tower(nn.Module):
    """MiniCPM-V's SigLIP vision tower."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.embeddings = PatchEmbeddings(config)
        self.encoder = SiglipEncoder(config)
        self.post_layernorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        grid = self.embeddings(pixels)
        states = self.encoder(inputs_embeds=grid.flatten(1, 2)).last_hidden_state
        patches: torch.Tensor = self.post_layernorm(states)
        return patches.view(grid.shape)


class Resampler(nn.Module):
    """Learned queries attend once to a view's patches, whose keys carry their place in the grid."""

    def __init__(self, queries: int, patch_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.empty(queries, width))
        self.kv_proj = nn.Linear(patch_width, width, bias=False)
        self.attn = nn.MultiheadAttention(width, width // RESAMPLER_HEAD_SIZE, batch_first=True)
        self.ln_q, self.ln_kv, self.ln_post = (nn.LayerNorm(width, eps=1e-6) for _ in range(3))
        self.proj = nn.Parameter(torch.empty(width, width))

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        """[views, rows, columns, patch width] to [views, queries, width]."""
        values = self.ln_kv(self.kv_proj(patches))
        _views, rows, columns, width = values.shape
        keys = values + _grid_waves(rows, columns, width, values.device).to(values.dtype)
        queries = self.ln_q(self.query).expand(len(values), -1, -1)
        mixed, _ = self.attn(queries, keys.flatten(1, 2), values.flatten(1, 2), need_weights=False)
        tokens: torch.Tensor = self.ln_post(mixed) @ self.proj
        return tokens


def _grid_waves(rows: int, columns: int, width: int, device: torch.device) -> torch.Tensor:
    """[rows, columns, width]: sines and cosines of the column, then of the row."""
    count = partial(torch.arange, device=device)
    rates = 10_000 ** -(count(width // 4) / (width // 4))
    row, column = torch.meshgrid(count(rows), count(columns), indexing="ij")
    across, down = column[..., None] * rates, row[..., None] * rates
    return torch.cat([across.sin(), across.cos(), down.sin(), down.cos()], dim=-1)


class MiniCpmVNetwork(nn.Module):
    """Has the few methods of a transformers model that the engines call."""

    def __init__(self, config: MiniCpmVConfig, placeholder: int) -> None:
        super().__init__()
        self.config = config
        self.placeholder = placeholder
        self.llm: Any = Qwen2ForCausalLM(config.text_config)
        self.vpm = Tower(config.vision_config)
        self.resampler = Resampler(
            config.queries, config.vision_config.hidden_size, config.text_config.hidden_size
        )

    @classmethod
    def unfilled(cls, config: MiniCpmVConfig, placeholder: int) -> Self:
        """With the names and shapes of its tensors, and no memory for them."""
        with torch.device("meta"):
            return cls(config, placeholder)

    @classmethod
    def from_folder(
        cls, folder: Path, config: MiniCpmVConfig, placeholder: int, dtype: torch.dtype
    ) -> Self:
        """Strict: a tensor that is missing, unused or of the wrong shape is an error."""
        network = cls.unfilled(config, placeholder)
        tensors = {
            name: tensor.to(dtype)
            for shard in sorted(folder.glob("model*.safetensors"))
            for name, tensor in load_file(shard).items()
        }
        expected = network.state_dict()
        shared = tensors.keys() & expected.keys()
        faults = {
            "missing": expected.keys() - shared,
            "unused": tensors.keys() - shared,
            "misshapen": {name for name in shared if tensors[name].shape != expected[name].shape},
        }
        for fault, names in faults.items():
            if names:
                raise ReeltextError(
                    f"{folder} has {fault} tensors ({len(names)}, such as {min(names)}); "
                    "it must be an unquantized MiniCPM-V 2.6."
                )
        return network.fill(tensors)

    def fill(self, tensors: dict[str, torch.Tensor]) -> Self:
        self.load_state_dict(tensors, assign=True)
        # The rotary frequencies are computed, not stored, so they are still on the meta device.
        decoder = self.get_decoder()
        decoder.rotary_emb = type(decoder.rotary_emb)(self.config.text_config)
        return self

    def get_decoder(self) -> Any:
        return self.llm.model

    def get_input_embeddings(self) -> Any:
        return self.llm.get_input_embeddings()

    def get_output_embeddings(self) -> Any:
        return self.llm.get_output_embeddings()

    def encode(self, overviews: torch.Tensor, slices: torch.Tensor | None) -> torch.Tensor:
        """[frames, 3, h, w] and [frames, slices, 3, h, w] to [tokens, width], frame by frame."""
        tokens = self._encode_views(overviews)[:, None]
        if slices is not None:
            sliced = self._encode_views(slices.flatten(0, 1)).unflatten(0, slices.shape[:2])
            tokens = torch.cat([tokens, sliced], dim=1)
        return tokens.flatten(0, 2)

    def forward(
        self,
        input_ids: torch.Tensor,
        overviews: torch.Tensor | None = None,
        slices: torch.Tensor | None = None,
        **options: Any,
    ) -> Any:
        return self.llm(inputs_embeds=self._embed(input_ids, overviews, slices), **options)

    def generate(
        self,
        input_ids: torch.Tensor,
        overviews: torch.Tensor | None = None,
        slices: torch.Tensor | None = None,
        **options: Any,
    ) -> Any:
        embeddings, mask = self._embed(input_ids, overviews, slices), torch.ones_like(input_ids)
        return self.llm.generate(
            input_ids, inputs_embeds=embeddings, attention_mask=mask, **options
        )

    def _encode_views(self, views: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.resampler(self.vpm(batch)) for batch in views.split(VIEWS_AT_ONCE)])

    def _embed(
        self, input_ids: torch.Tensor, overviews: torch.Tensor | None, slices: torch.Tensor | None
    ) -> torch.Tensor:
        embeddings: torch.Tensor = self.get_input_embeddings()(input_ids)
        if overviews is not None:
            embeddings[input_ids == self.placeholder] = self.encode(overviews, slices)
        return embeddings
