"""A video that needs no decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from PIL import Image

from reeltext.files import content_key

_CELLS = (8, 6)


@dataclass(frozen=True)
class Blotches:
    """Coarse random colours, different at every time, and all but free to draw."""

    seed: int
    size: tuple[int, int] = (768, 432)

    @property
    def key(self) -> str:
        return content_key("blotches", self.seed, self.size)

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        scale = min(1.0, (max_side or max(self.size)) / max(self.size))
        size = round(self.size[0] * scale), round(self.size[1] * scale)
        for time in times:
            colours = Random(f"{self.seed}/{float(time)}").randbytes(3 * _CELLS[0] * _CELLS[1])
            yield Image.frombytes("RGB", _CELLS, colours).resize(size, Image.Resampling.NEAREST)
