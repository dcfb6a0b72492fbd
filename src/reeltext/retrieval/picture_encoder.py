"""Vectors in which a picture and its description lie close, from a SigLIP model."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice
from logging import ERROR, getLogger
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL.Image import Image

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.local import weights
from reeltext.models.vectors import Vectors, cached_vectors

_BATCH_PICTURES = 8
_TEXT_TOKENS = 64
"""SigLIP was trained on lower-case texts padded to this length, and does worse on others."""


class PictureEncoder(Protocol):
    """Embeds pictures and texts in one space."""

    @property
    def fingerprint(self) -> str: ...

    def pictures(self, pictures: Iterable[Image]) -> Vectors: ...

    def texts(self, texts: Sequence[str]) -> Vectors: ...


class SigLip:
    """A SigLIP model, by Hugging Face id or folder. Nothing is fetched before its first use."""

    def __init__(self, source: str, cache: Path) -> None:
        self._source = source
        self._cache = cache

    @cached_property
    def fingerprint(self) -> str:
        return weights.fingerprint(self._source, None, self._cache / "hashes")

    def pictures(self, pictures: Iterable[Image]) -> Vectors:
        processor, network = self._loaded
        waiting, vectors = iter(pictures), []
        while batch := list(islice(waiting, _BATCH_PICTURES)):
            pixels = processor(images=batch, return_tensors="pt")["pixel_values"]
            vectors.append(_pooled(network.vision_model, pixels.to(network.device, network.dtype)))
        return np.concatenate(vectors)

    def texts(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text. A list that was embedded before is read from the cache."""
        entry = self._cache / "meanings" / f"{content_key(self.fingerprint, list(texts))}.npz"
        return cached_vectors(entry, lambda: self._encode(texts))

    def _encode(self, texts: Sequence[str]) -> Vectors:
        processor, network = self._loaded
        tokens = processor(
            text=[text.lower() for text in texts],
            padding="max_length",
            truncation=True,
            max_length=_TEXT_TOKENS,
            return_tensors="pt",
        )
        return _pooled(network.text_model, tokens["input_ids"].to(network.device))

    @property
    def _loaded(self) -> tuple[Any, Any]:
        return _load(self._source, self.fingerprint)


def _pooled(tower: Any, inputs: Any) -> Vectors:
    """A tower's pooled output for each input, as unit vectors."""
    import torch

    with torch.inference_mode():
        return torch.nn.functional.normalize(tower(inputs).pooler_output.float()).cpu().numpy()


@cache
def _load(source: str, _fingerprint: str) -> tuple[Any, Any]:
    from transformers import AutoProcessor, SiglipModel
    from transformers.utils import logging

    from reeltext.models.local.hardware import choose

    folder, hardware = weights.locate(source, None), choose()
    if weights.read_json(folder / "config.json").get("model_type") != "siglip":
        raise ReeltextError(f"{source} is no SigLIP model of fixed resolution. Name another.")
    logging.disable_progress_bar()
    # SigLIP 2's own files have token ids that it never uses, and that draw a warning.
    getLogger("transformers.configuration_utils").setLevel(ERROR)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
    network: Any = SiglipModel.from_pretrained(folder, dtype=hardware.dtype, use_safetensors=True)
    return processor, network.to(hardware.device).eval()
