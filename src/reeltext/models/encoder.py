"""Sentence vectors from a small text encoder, for matching a paraphrase."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.local import weights
from reeltext.models.vectors import Vectors, cached_vectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH_TEXTS = 64
_MAX_TOKENS = 64


class Encoder:
    """A model of the sentence-transformers kind, pooled by the mean of its tokens."""

    def __init__(self, source: str, cache: Path) -> None:
        """`source` is a Hugging Face id or a folder. Nothing is fetched before the first text."""
        self._source = source
        self._cache = cache

    def embed(self, texts: Sequence[str]) -> Vectors:
        """[texts, width], of unit length. A list that was embedded before does not load torch."""
        entry = self._cache / "meanings" / f"{content_key(self._fingerprint, list(texts))}.npz"
        return cached_vectors(entry, lambda: self._encode_distinct(texts))

    def _encode_distinct(self, texts: Sequence[str]) -> Vectors:
        distinct, back = np.unique(texts, return_inverse=True)
        batches = (
            distinct[i : i + _BATCH_TEXTS].tolist() for i in range(0, len(distinct), _BATCH_TEXTS)
        )
        return np.concatenate([self._encode(batch) for batch in batches])[back]

    @cached_property
    def _fingerprint(self) -> str:
        return weights.fingerprint(self._source, None, self._cache / "hashes")

    def _encode(self, texts: list[str]) -> Vectors:
        import torch

        tokenizer, network = _load(weights.locate(self._source, None), self._fingerprint)
        inputs = tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(network.device)
        with torch.inference_mode():
            tokens = network(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        return torch.nn.functional.normalize(tokens.sum(1).float()).cpu().numpy()


@cache
def _load(folder: Path, _fingerprint: str) -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    from reeltext.models.local.hardware import choose

    logging.disable_progress_bar()
    try:
        # An adapter's card can name any encoder. Unless told, transformers offers to run its code.
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network = AutoModel.from_pretrained(folder, trust_remote_code=False, use_safetensors=True)
        return tokenizer, network.to(choose().device).eval()
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ReeltextError(f"{folder} is no text encoder ({cause}). Name another.") from error
