"""Which tokens of a packed row may attend to which."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch

SHARED = -1
"""The owner of the prefix's tokens."""


@dataclass(frozen=True)
class TwoWayFrames:
    """The frames of a prefix, for a family in which a frame's tokens also see those after them."""

    numbers: torch.Tensor
    """[prefix tokens]: equal within a frame, and 0 for text."""
    only_in_window: bool
    """If so, this holds only in layers with a sliding window, and only within that window."""


@dataclass(frozen=True)
class Mask:
    """A row's rule: a token sees the prefix and its owner's earlier tokens."""

    owners: torch.Tensor
    """[tokens]: the number of each one's prompt, or `SHARED`."""
    positions: torch.Tensor
    """[tokens]: what a sliding window is measured in."""
    two_way: TwoWayFrames | None = None

    def visible(self, queries: slice, window: int | None = None) -> torch.Tensor:
        """[queries, tokens up to the last query]. The queries must not end within a frame."""
        owners, positions = self.owners[: queries.stop], self.positions[: queries.stop]
        order = torch.arange(len(owners), device=owners.device)
        seen = (order <= order[queries, None]) & (
            (owners == SHARED) | (owners == owners[queries, None])
        )
        near = positions[queries, None] - positions < window if window else True
        if not self.two_way or (self.two_way.only_in_window and not window):
            return seen & near
        frames = torch.zeros_like(owners)
        frames[: len(self.two_way.numbers)] = self.two_way.numbers[: len(owners)]
        same_frame = (frames == frames[queries, None]) & (frames > 0)
        return (
            (seen | same_frame) & near if self.two_way.only_in_window else seen & near | same_frame
        )

    def is_causal(self, tokens: int, window: int | None) -> bool:
        """Whether each of the first `tokens`, all of the prefix, sees just those before it."""
        return not self.two_way and not (window and tokens > window)


def bias_of(visible: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    """What to add to attention's scores: 0 where a key is visible, and minus infinity elsewhere."""
    return like.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)


def chunks(
    tokens: int, size: int, two_way: TwoWayFrames | None = None, start: int = 0
) -> Iterator[slice]:
    """Stretches of `size` tokens. One runs on to the end of a frame whose tokens see each other."""
    while start < tokens:
        end = min(start + size, tokens)
        if two_way and end < len(two_way.numbers) and (frame := two_way.numbers[end - 1]):
            end += int((two_way.numbers[end:] == frame).sum())
        yield slice(start, end)
        start = end
