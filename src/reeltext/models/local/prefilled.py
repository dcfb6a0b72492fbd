"""A prefix run through the decoder once, and the decoding of packs on top of it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import torch

from reeltext.method.it_rope import rotating
from reeltext.method.scheme import Scheme
from reeltext.models.local.failures import require_finite
from reeltext.models.local.families.base import Adapter, Network
from reeltext.models.local.layout import Layout
from reeltext.models.local.packs import Ending
from reeltext.models.local.row import SHARED, Row
from reeltext.models.local.sampler import Sampler

CHUNK = 512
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
        self._network = network
        self._rotating = partial(rotating, network.get_decoder(), scheme, layout.frames)
        ids = torch.tensor(layout.ids, dtype=torch.long)
        positions = family.positions(network, ids, layout.view)
        slots = ids == layout.placeholder
        frames = rows_by_frame(layout, features)
        blocks = None if family.causal else (~slots).cumsum(0).add(1) * slots
        self._row = Row(network, blocks)
        self._row.reserve(len(layout.ids))

        waiting: list[torch.Tensor] = []
        for chunk in _chunks(len(ids), blocks):
            embeddings = self._embed(ids[chunk])
            inputs = {"inputs_embeds": embeddings[None]}
            if count := int(slots[chunk].sum()):
                while sum(map(len, waiting)) < count:
                    waiting.append(next(frames))
                rows = torch.cat(waiting)
                waiting = [rows[count:]]
                device = embeddings.device
                inputs = family.inject(embeddings, slots[chunk].to(device), rows[:count].to(device))
            with self._rotating():
                self._row.extend(inputs, positions[..., chunk], torch.full_like(ids[chunk], SHARED))
        self._length = len(ids)
        self._next_position = int(positions.max()) + 1 if len(ids) else 0

    @torch.inference_mode()
    def generate(self, pack: Sequence[Ending], stop_ids: Collection[int]) -> list[list[int]]:
        """Each prompt's reply, with its stop token if it reached one.

        Every prompt's positions start again at the prefix's end, as if it were alone.
        """
        self._row.rewind(self._length)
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
        for chunk in _chunks(len(ids)):
            inputs = {"inputs_embeds": self._embed(ids[chunk])[None]}
            output = self._row.extend(inputs, positions[chunk], owners[chunk])
            states.append(output[is_last[chunk].bool()])
        logits = self._network.get_output_embeddings()(torch.cat(states))
        best = logits.max(dim=-1)
        require_finite(best.values)
        return [
            samplers[owner].draw(logits[row]) if owner in samplers else token
            for row, (owner, token) in enumerate(zip(unread, best.indices.tolist(), strict=True))
        ]

    def _embed(self, ids: torch.Tensor) -> torch.Tensor:
        table = self._network.get_input_embeddings()
        embeddings: torch.Tensor = table(ids.to(table.weight.device))
        return embeddings


def rows_by_frame(layout: Layout, features: Iterator[torch.Tensor]) -> Iterator[torch.Tensor]:
    """Each frame's features, less spare rows such as one that only a video's last frame uses."""
    tokens = zip(layout.ids, layout.frames, strict=True)
    counts = Counter(frame for token, frame in tokens if token == layout.placeholder)
    return (rows[:count] for rows, count in zip(features, counts.values(), strict=True))


def _chunks(tokens: int, blocks: torch.Tensor | None = None) -> Iterator[slice]:
    """A chunk runs on to the end of a block, whose tokens must be read together."""
    start = 0
    while start < tokens:
        end = start + CHUNK
        if blocks is not None and end < tokens and (block := blocks[end - 1]):
            end += int((blocks[end:] == block).sum())
        yield slice(start, end)
        start = end
