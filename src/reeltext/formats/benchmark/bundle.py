"""What an exported benchmark holds, and its content hash."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel

from reeltext.evaluation.sweeps import asking
from reeltext.study import tables
from reeltext.study.records import Item, Split
from reeltext.study.settings import Settings

FORMAT = 1
DESCRIPTION = "benchmark.json"
_LATER_COLUMNS = {"kind", "role", "scene", "tags", "scoring"}


@dataclass(frozen=True, kw_only=True)
class PublishedVideo:
    """A video as an exported benchmark lists it."""

    id: str
    source: str
    """A URL, or a name under `videos/` for what was a local file."""
    domain: str
    subdomain: str | None
    split: Split
    start: float | None
    end: float | None
    sha256: str
    duration: float


VIDEOS = tables.Table("videos", PublishedVideo)


class Description(BaseModel):
    """`benchmark.json`."""

    format: int
    name: str
    version: str
    hash: str
    counts: dict[str, int]
    protocol: dict[str, Any]


@dataclass(frozen=True)
class Bundle:
    """A benchmark's videos and items."""

    videos: list[PublishedVideo]
    items: dict[str, list[Item]]
    """By table name."""

    def content_hash(self) -> str:
        """Over the items and the videos' bytes; not over row order, or where the videos lie."""
        rows = [["video", asdict(video) | {"source": "", "duration": 0}] for video in self.videos]
        rows += [[name, _hashed(item)] for name, items in self.items.items() for item in items]
        lines = sorted(json.dumps(row, sort_keys=True) for row in rows)
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _hashed(item: Item) -> dict[str, Any]:
    """A column that earlier exports lack counts only where it is set, so their hashes hold."""
    columns = asdict(item).items()
    return {name: cell for name, cell in columns if cell or name not in _LATER_COLUMNS}


def protocol_of(settings: Settings) -> dict[str, Any]:
    """The settings that decide what a model is asked."""
    return asking(settings) | (
        {"join": settings.join.model_dump()} if settings.join.minutes else {}
    )
