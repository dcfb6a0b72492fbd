"""Decide which prompts are answered together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

PACK_TOKENS = 4096
"""Bounds a pack's memory, and the work that a killed run loses."""


@dataclass(frozen=True)
class Ending:
    """A prompt, as the tokens that follow the prefix."""

    key: str
    ids: list[int]
    max_tokens: int
    temperature: float = 0.0

    @property
    def room(self) -> int:
        return len(self.ids) + self.max_tokens


def plan_packs(endings: Sequence[Ending], limit: int = PACK_TOKENS) -> Iterator[list[Ending]]:
    """Fill packs in order. A prompt over the limit gets a pack to itself.

    A pack depends on nothing before it and nothing about the machine, so a run that resumes after
    some packs forms the others just as before, and rounds just as before.
    """
    pack: list[Ending] = []
    room = 0
    for ending in endings:
        if pack and room + ending.room > limit:
            yield pack
            pack, room = [], 0
        pack.append(ending)
        room += ending.room
    if pack:
        yield pack
