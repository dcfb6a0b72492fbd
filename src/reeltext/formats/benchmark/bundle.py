"""What an exported benchmark holds, and its content hash."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import BaseModel

from reeltext.evaluation.long_videos import clips_by_video
from reeltext.study import tables
from reeltext.study.benchmarks import given_cells
from reeltext.study.records import Item, JoinedClip, JoinedQuestion, Split

FORMAT = 2
DESCRIPTION = "benchmark.json"
_HASHED_IF_SET_IN_FORMAT_1 = {"kind", "role", "scene", "tags", "scoring"}


@dataclass(frozen=True, kw_only=True)
class PublishedVideo:
    """A video as an exported benchmark lists it."""

    id: str
    source: str
    """A URL, or a name under `videos/` for a video that has no public one."""
    domain: str
    subdomain: str | None
    split: Split
    start: float | None
    end: float | None
    sha256: str
    duration: float


VIDEOS = tables.Table("videos", PublishedVideo)


class Description(BaseModel):
    """The contents of an exported benchmark's `benchmark.json`."""

    format: int
    name: str
    version: str
    hash: str
    counts: dict[str, int]
    protocol: dict[str, Any]


@dataclass(frozen=True)
class Bundle:
    """A benchmark's videos, items and protocol."""

    videos: list[PublishedVideo]
    items: dict[str, list[Item]]
    """By table name."""
    protocol: dict[str, Any]
    clips: Sequence[JoinedClip] = ()
    """Those of the joined videos, in their order of play."""
    wordings: Sequence[JoinedQuestion] = ()

    def content_hash(self) -> str:
        """Covers the items, the videos' bytes, the joins and the protocol, but no URL."""
        rows: list[list[Any]] = [
            [name, given_cells(item)] for name, own in self.items.items() for item in own
        ]
        rows += [["joined", *group] for group in clips_by_video(self.clips).items()]
        rows += [["wording", given_cells(wording)] for wording in self.wordings]
        return _hash_of([*self._video_rows(), *rows, ["protocol", self.protocol]])

    def format_1_hash(self, columns: Mapping[str, Collection[str]]) -> str:
        """The hash of an export in format 1, whose files have these columns, by table."""

        def cells(table: str, item: Item) -> dict[str, Any]:
            return {
                name: cell
                for name, cell in asdict(item).items()
                if name in {*columns[table], "reviewer"}
                and (cell or name not in _HASHED_IF_SET_IN_FORMAT_1)
            }

        rows = [[name, cells(name, item)] for name, own in self.items.items() for item in own]
        return _hash_of([*self._video_rows(), *rows])

    def _video_rows(self) -> list[list[Any]]:
        return [["video", asdict(video) | {"source": "", "duration": 0}] for video in self.videos]


def _hash_of(rows: Iterable[object]) -> str:
    lines = sorted(json.dumps(row, sort_keys=True) for row in rows)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
