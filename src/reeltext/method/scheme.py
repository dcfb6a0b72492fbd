"""A model's position scheme, as plain data. Importing it does not import torch."""

import math
from dataclasses import dataclass
from typing import Literal

ItRope = Literal["even", "odd", "off"]
"""Which zero-based frequencies turn by the temporal position."""
Scaling = Literal["pi", "ntk", "yarn", "searched"]
"""The ways to stretch RoPE: three published ones, and NUPI's search."""


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """NUPI: slower rotations, for inputs that near or pass the trained context."""

    factors: tuple[float, ...]
    """Each frequency, highest first, is divided by its factor: the paper's λ is the reciprocal."""
    attention_scale: float = 1.0
    """The factor on both cos and sin."""
    above_tokens: int = 0
    """The stretch applies only to a prefix longer than this."""
    context: int = 0
    """The length that the factors were searched for."""

    def __post_init__(self) -> None:
        if not all(0 < number < math.inf for number in (*self.factors, self.attention_scale)):
            raise ValueError("factors and attention_scale must be positive numbers")


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """How a fine-tune rotates positions: its IT-RoPE, and its RoPE factors."""

    it_rope: ItRope = "off"
    stretch: Stretch | None = None

    def __post_init__(self) -> None:
        if self.it_rope not in {"even", "odd", "off"}:
            raise ValueError("it_rope must be even, odd or off")

    def stretch_for(self, prefix_tokens: int) -> Stretch | None:
        stretch = self.stretch
        return stretch if stretch and prefix_tokens > stretch.above_tokens else None


PLAIN = Scheme()
