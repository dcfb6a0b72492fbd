"""A study's timelines and picture indexes, ready to be searched."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from reeltext.evaluation.long_videos import LongVideo, long_videos
from reeltext.ingest.timeline import timeline_file, timeline_of
from reeltext.models.encoder import MULTILINGUAL, Encoder
from reeltext.models.spec import Guidance
from reeltext.retrieval.evidence import EvidenceIndex
from reeltext.retrieval.frames import QuoteGuide
from reeltext.retrieval.fused import FusedGuide
from reeltext.retrieval.picture_encoder import SigLip
from reeltext.retrieval.picture_index import PictureIndex, index_pictures
from reeltext.retrieval.text_search import Embed, TextIndex
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.tables import FRAMES, TEXT_SPANS
from reeltext.text.roles import with_roles
from reeltext.text.span import Sample, Span


class Guides:
    """The indexes of one domain's videos, loaded one video at a time."""

    def __init__(
        self,
        study: StudyFolder,
        domain: str,
        *,
        with_models: bool = True,
        joined: dict[str, LongVideo] | None = None,
    ) -> None:
        """`joined` takes the place of the study's own long videos."""
        self._study = study
        self._domain = domain
        self._with_models = with_models and bool(study.settings.questions.picture_encoder)
        if joined is not None:
            self._joined = joined
        self.index = lru_cache(maxsize=1)(self._index)
        self.evidence = lru_cache(maxsize=2)(self._evidence)

    def of(self, video: Video, settings: Guidance) -> FusedGuide:
        evidence = partial(self.evidence, video, settings.encoder)
        return FusedGuide(QuoteGuide(self.index(video), settings), evidence)

    def has_read(self, video: Video) -> bool:
        """Whether the text of the video, or of every clip of a joined one, has been read."""
        long = self._long(video)
        return all(self._is_read(clip) for clip in (long.clips if long else [video]))

    def pictures(self, video: Video) -> PictureIndex | None:
        """The video's picture index, built on first use; None if the encoder is turned off."""
        if not self._with_models:
            return None
        if long := self._long(video):
            return self._joined_pictures(long)
        if not (samples := self._samples(video)):
            return None
        file, cache = self._study.file_of(video), self._study.cache
        return index_pictures(file, samples, video.duration, self._picture_encoder, cache)

    def _index(self, video: Video, encoder: str | None = None) -> TextIndex:
        embed = embedding(encoder, self._study.root, self._study.cache)
        if long := self._long(video):
            names = (clip.video_id for clip in long.clips)
            return TextIndex([long.place_span(s, n) for n in names for s in self._of(n)], embed)
        if video.build:
            return TextIndex(self._of(video.video_id), embed)
        # An imported set's video is read only once something needs its text.
        if not (read := timeline_of(self._study, video)):
            return TextIndex([], embed)
        return TextIndex(with_roles(read.spans, read.samples, (video.width, video.height)), embed)

    def _evidence(self, video: Video, encoder: str | None = None) -> EvidenceIndex:
        study, long = self._study, self._long(video)
        encoder = encoder or (MULTILINGUAL if self._with_models else None)
        return EvidenceIndex(
            long.pixels if long else study.file_of(video),
            self.index(video).spans,
            study.cache,
            self.pictures(video),
            embedding(encoder, study.root, study.cache),
        )

    def _joined_pictures(self, long: LongVideo) -> PictureIndex | None:
        own = zip(map(self.pictures, long.clips), long.pixels.cuts, strict=False)
        if not (placed := [(index, offset) for index, offset in own if index]):
            return None
        return replace(
            placed[0][0],
            video=long.pixels,
            times=[offset + time for index, offset in placed for time in index.times],
            duration=long.pixels.cuts[-1],
            vectors=np.concatenate([index.vectors for index, _ in placed]),
        )

    def _long(self, video: Video) -> LongVideo | None:
        long = self._joined.get(video.video_id)
        return long if long and long.pixels.key == video.key else None

    def _of(self, video_id: str) -> Sequence[Span]:
        return TEXT_SPANS.rows(self._spans.filter(video_id=video_id))

    def _is_read(self, video: Video) -> bool:
        return (
            video.video_id in self._read
            if video.build
            else timeline_file(self._study, video).exists()
        )

    def _samples(self, video: Video) -> Sequence[Sample]:
        if video.build:
            return FRAMES.rows(self._frames.filter(video_id=video.video_id))
        read = timeline_of(self._study, video)
        return read.samples if read else []

    @cached_property
    def _picture_encoder(self) -> SigLip:
        name = self._study.settings.questions.picture_encoder
        assert name
        return SigLip(_folder_or_id(self._study.root, name), self._study.cache)

    @cached_property
    def _joined(self) -> dict[str, LongVideo]:
        return long_videos(self._study, self._domain)

    @cached_property
    def _spans(self) -> pl.DataFrame:
        return self._study.frame(TEXT_SPANS, domain=self._domain)

    @cached_property
    def _read(self) -> set[str]:
        return set(self._frames["video_id"])

    @cached_property
    def _frames(self) -> pl.DataFrame:
        return self._study.frame(FRAMES, domain=self._domain)


def embedding(encoder: str | None, root: Path, cache: Path) -> Embed | None:
    """The embedding function of `encoder`: a Hugging Face id, or a folder relative to `root`."""
    return None if encoder is None else Encoder(_folder_or_id(root, encoder), cache).embed


def _folder_or_id(root: Path, name: str) -> str:
    folder = root / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name
