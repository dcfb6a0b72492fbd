"""Runs a training sample through the decoder in one pass, from cached frame features."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch
from torch.nn.functional import cross_entropy

from reeltext.errors import ReeltextError
from reeltext.method.it_rope import rotating
from reeltext.method.scheme import Scheme
from reeltext.models.local.attention import attending_with
from reeltext.models.local.checkpoint import Checkpoint
from reeltext.models.local.families.base import Adapter, Network
from reeltext.models.local.features import FeatureCache
from reeltext.models.local.hardware import is_out_of_memory
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.masks import SHARED, Mask
from reeltext.models.local.prefilled import decoder_inputs, rows_by_frame, two_way_frames
from reeltext.models.local.recurrent import reading_by_owner
from reeltext.training.loss.attention import Observer, RowAttention, row_attention
from reeltext.training.loss.sample import TokenizedSample


class SupervisedLoss:
    """The cross-entropy of a sample's replies, and its gradient."""

    def __init__(self, family: Adapter, network: Network, features: FeatureCache) -> None:
        self.network = network
        self._family = family
        self._decoder = network.get_decoder()
        self._features = features

    @classmethod
    def of(cls, model: Checkpoint, loaded: Loaded) -> Self:
        return cls(model.chat_tokenizer.family, loaded.network, model.engine(loaded).features)

    def recompute_activations(self) -> None:
        """Gradient checkpointing: keep only each layer's input, at the cost of a second pass."""
        renamed = getattr(self._decoder, "activation_checkpointing_enable", None)
        (renamed or self._decoder.gradient_checkpointing_enable)({"use_reentrant": False})
        self._decoder.train()

    @torch.no_grad()
    def loss(
        self, sample: TokenizedSample, scheme: Scheme, observer: Observer | None = None
    ) -> float:
        """The sum over the sample's labelled tokens."""
        with self._running(sample, scheme):
            return float(self._loss(sample, observer))

    def backward(self, sample: TokenizedSample, scheme: Scheme, weight: float) -> float:
        """Add the gradient of `weight` × the summed loss, and return that product."""
        with self._running(sample, scheme):  # Recomputed layers need the same attention.
            loss = self._loss(sample, None) * weight
            loss.backward()
        return loss.item()

    @contextmanager
    def _running(self, sample: TokenizedSample, scheme: Scheme) -> Iterator[None]:
        try:
            with (
                rotating(self._decoder, scheme, sample.layout.frames),
                attending_with(row_attention, self._decoder.config),
                reading_by_owner(self._decoder, _owners(sample), lambda _layer: {}),
            ):
                yield
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
            raise ReeltextError(
                f"Out of memory on an input of {sample.length} tokens. Use fewer frames, or train "
                "with gradient_checkpointing = true."
            ) from None

    def _loss(self, sample: TokenizedSample, observer: Observer | None) -> torch.Tensor:
        prefix = torch.tensor(sample.layout.ids, dtype=torch.long)
        ids, labelled, places = torch.tensor(
            [
                (token, written, place)
                for chat in sample.chats
                for place, (token, written) in enumerate(chat)
            ]
        ).T
        first = self._family.positions(self.network, prefix, sample.layout.view)
        places = places + (int(first.max()) + 1 if len(prefix) else 0)
        positions = torch.cat([first, places.expand(*first.shape[:-1], -1)], dim=-1)

        inputs = self._embed(sample, torch.cat([prefix, ids]))
        like = inputs["inputs_embeds"]
        positions = positions.to(like.device)
        owners, two_way = (
            positions.new_tensor(_owners(sample)),
            two_way_frames(self._family, sample.layout),
        )
        mask = Mask(owners, torch.atleast_2d(positions)[0], two_way)
        states = self._decoder(
            **inputs,
            position_ids=positions.unsqueeze(-2),
            use_cache=False,
            row=RowAttention(mask, like, observer),
        ).last_hidden_state[0]
        logits = self._family.logits(self.network, states[predicting(sample)])
        return cross_entropy(logits.float(), ids[labelled.bool()].to(like.device), reduction="sum")

    @torch.no_grad()
    def _embed(self, sample: TokenizedSample, ids: torch.Tensor) -> dict[str, Any]:
        layout = sample.layout
        frames = list(rows_by_frame(layout, self._features.stream(sample.prefix, layout.view)))
        slots = ids == layout.placeholder
        slots[len(layout.ids) :] = False
        features = torch.cat(frames) if frames else None
        return decoder_inputs(self._family, self.network, ids, slots, features)


def _owners(sample: TokenizedSample) -> list[int]:
    """For each token of the row, the number of its chat, or `SHARED`."""
    chats = [number for number, chat in enumerate(sample.chats) for _token in chat]
    return [SHARED] * len(sample.layout.ids) + chats


def predicting(sample: TokenizedSample) -> torch.Tensor:
    """The places in the row whose next token has a label. Only they need logits."""
    labelled = torch.tensor([written for chat in sample.chats for _, written in chat])
    return len(sample.layout.ids) + labelled.nonzero()[:, 0] - 1
