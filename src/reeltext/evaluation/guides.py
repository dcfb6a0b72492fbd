"""A study's timelines, ready to be searched."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import polars as pl

from reeltext.evaluation.long_videos import LongVideo, long_videos
from reeltext.ingest.timeline import timeline_of
from reeltext.models.encoder import Encoder
from reeltext.models.spec import Guidance
from reeltext.retrieval.frames import Guide
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.tables import TEXT_SPANS
from reeltext.text.search import Embed, TextIndex
from reeltext.text.span import Span


class Guides:
    """One domain's. Only the video in hand is held as objects."""

    def __init__(self, study: StudyFolder, domain: str) -> None:
        self._study = study
        self._domain = domain
        self.index = lru_cache(maxsize=1)(self._index)

    def of(self, video: Video, settings: Guidance) -> Guide:
        return Guide(self.index(video, settings.encoder), settings)

    def _index(self, video: Video, encoder: str | None = None) -> TextIndex:
        embed = embedding(encoder, self._study.root, self._study.cache)
        if (long := self._joined.get(video.video_id)) and long.pixels.key == video.key:
            names = (clip.video_id for clip in long.clips)
            return TextIndex([long.place_span(s, n) for n in names for s in self._of(n)], embed)
        if video.build:
            return TextIndex(self._of(video.video_id), embed)
        # An imported set's video is read only once something needs its text.
        timeline = timeline_of(self._study, video)
        return TextIndex(timeline.spans if timeline else [], embed)

    def _of(self, video_id: str) -> Sequence[Span]:
        return TEXT_SPANS.rows(self._spans.filter(video_id=video_id))

    @cached_property
    def _joined(self) -> dict[str, LongVideo]:
        return long_videos(self._study, self._domain)

    @cached_property
    def _spans(self) -> pl.DataFrame:
        return self._study.frame(TEXT_SPANS, domain=self._domain)


def embedding(encoder: str | None, root: Path, cache: Path) -> Embed | None:
    """`encoder` is a Hugging Face id, or a folder relative to `root`."""
    if encoder is None:
        return None
    folder = root / Path(encoder).expanduser()
    return Encoder(str(folder) if folder.is_dir() else encoder, cache).embed
