"""A prefix run through the decoder once, and the decoding of packs on top of it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

import torch

from reeltext.method.it_rope import rotating
from reeltext.method.scheme import Scheme
from reeltext.models.local.failures import require_finite
from reeltext.models.local.families.base import Adapter, Network
from reeltext.models.local.layout import Layout
from reeltext.models.local.masks import SHARED, TwoWayFrames, chunks
from reeltext.models.local.packs import Ending
from reeltext.models.local.row import Row
from reeltext.models.local.sampler import Sampler

CHUNK, GPU_CHUNK = 512, 2048
"""The most tokens in one forward pass, which keeps activations the same size at any length."""


class Prefilled:
    """The keys and values of one prefix, on which packs of prompts are decoded."""

    @torch.inference_mode()
    def __init__(
        self,
        family: Adapter,
        network: Network,
        layout: Layout,
        features: Iterator[torch.Tensor],
        scheme: Scheme,
    ) -> None:
        """`features` gives each frame's rows in turn, and is read only as they are needed."""
        self._family = family
        self._network = network
        self._chunk = CHUNK if network.get_input_embeddings().weight.is_cpu else GPU_CHUNK
        self._rotating = partial(rotating, network.get_decoder(), scheme, layout.frames)
        ids = torch.tensor(layout.ids, dtype=torch.long)
        positions = family.positions(network, ids, layout.view)
        slots = ids == layout.placeholder
        frames = rows_by_frame(layout, features)
        two_way = two_way_frames(family, layout)
        self._row = Row(network, two_way)
        self._row.reserve(len(layout.ids))

        waiting: list[torch.Tensor] = []
        for chunk in chunks(len(ids), self._chunk, two_way):
            rows = None
            if count := int(slots[chunk].sum()):
                while sum(map(len, waiting)) < count:
                    waiting.append(next(frames))
                rows = torch.cat(waiting)
                rows, waiting = rows[:count], [rows[count:]]
            inputs = decoder_inputs(family, network, ids[chunk], slots[chunk], rows)
            with self._rotating():
                self._row.extend(inputs, positions[..., chunk], torch.full_like(ids[chunk], SHARED))
        self._length = len(ids)
        self._next_position = int(positions.max()) + 1 if len(ids) else 0

    @torch.inference_mode()
    def generate(self, pack: Sequence[Ending], stop_ids: Collection[int]) -> list[list[int]]:
        """Each prompt's reply, with its stop token if it reached one.

        Every prompt's positions start again at the prefix's end, as if it were alone.
        """
        self._row.rewind()
        self._row.reserve(self._length + sum(ending.room for ending in pack))
        replies: list[list[int]] = [[] for _ in pack]
        next_positions = [self._next_position] * len(pack)
        unread = {owner: ending.ids for owner, ending in enumerate(pack)}
        samplers = {i: Sampler(e.key, e.temperature) for i, e in enumerate(pack) if e.temperature}
        with self._rotating():
            while unread:
                tokens = self._step(unread, next_positions, samplers)
                for owner, token in zip(list(unread), tokens, strict=True):
                    next_positions[owner] += len(unread[owner])
                    replies[owner].append(token)
                    unread[owner] = [token]
                    if token in stop_ids or len(replies[owner]) >= pack[owner].max_tokens:
                        del unread[owner]
        return replies

    def _step(
        self, unread: dict[int, list[int]], next_positions: list[int], samplers: dict[int, Sampler]
    ) -> list[int]:
        """Read each owner's tokens, and pick the one that follows its last."""
        ids, positions, owners, is_last = torch.tensor(
            [
                (token, next_positions[owner] + offset, owner, offset == len(tokens) - 1)
                for owner, tokens in unread.items()
                for offset, token in enumerate(tokens)
            ]
        ).T
        states = []
        no_slots = torch.zeros_like(ids, dtype=torch.bool)
        for chunk in chunks(len(ids), self._chunk):
            inputs = decoder_inputs(self._family, self._network, ids[chunk], no_slots[chunk], None)
            output = self._row.extend(inputs, positions[chunk], owners[chunk])
            states.append(output[is_last[chunk].bool()])
        logits = self._family.logits(self._network, torch.cat(states))
        best = logits.max(dim=-1)
        require_finite(best.values)
        return [
            samplers[owner].draw(logits[row]) if owner in samplers else token
            for row, (owner, token) in enumerate(zip(unread, best.indices.tolist(), strict=True))
        ]


def decoder_inputs(
    family: Adapter,
    network: Network,
    ids: torch.Tensor,
    slots: torch.Tensor,
    features: torch.Tensor | None,
) -> dict[str, Any]:
    """The decoder's inputs for [tokens] ids, with the rows of `features` in their `slots`."""
    table = network.get_input_embeddings()
    device = table.weight.device
    ids, slots = ids.to(device), slots.to(device)
    embeddings, more = table(ids).detach(), family.token_inputs(network, ids, slots)
    if features is None:
        return {"inputs_embeds": embeddings[None]} | more
    return family.inject(embeddings, slots, features.to(device)) | more


def two_way_frames(family: Adapter, layout: Layout) -> TwoWayFrames | None:
    if family.causal:
        return None
    slots = torch.tensor(layout.ids, dtype=torch.long) == layout.placeholder
    return TwoWayFrames((~slots).cumsum(0).add(1) * slots, family.two_way_only_in_window)


def rows_by_frame(layout: Layout, features: Iterator[torch.Tensor]) -> Iterator[torch.Tensor]:
    """Each frame's features, less spare rows such as one that only a video's last frame uses."""
    tokens = zip(layout.ids, layout.frames, strict=True)
    counts = Counter(frame for token, frame in tokens if token == layout.placeholder)
    return (rows[:count] for rows, count in zip(features, counts.values(), strict=True))
