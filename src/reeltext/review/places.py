"""Where a text appears in a video, by its timeline."""

from functools import cached_property

import polars as pl

from reeltext.study.folder import StudyFolder
from reeltext.study.records import VideoSpan
from reeltext.study.tables import TEXT_SPANS

WORD_EDGE = r"[\W\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
"""What may stand beside a whole word. These scripts put no space between words."""


class Places:
    """Finds a text among the spans of a study's videos."""

    def __init__(self, study: StudyFolder) -> None:
        self._study = study

    @cached_property
    def _spans(self) -> dict[tuple[str], pl.DataFrame]:
        return self._study.frame(TEXT_SPANS).partition_by("video_id", as_dict=True)

    def of(self, video_id: str, text: str) -> pl.DataFrame:
        """The spans that hold `text` as whole words, whatever the case and spacing, by time."""
        spans = self._spans.get((video_id,))
        if spans is None or not text.split():
            return TEXT_SPANS.frame([])
        words = r"\s*".join(map(pl.escape_regex, text[:500].split()))
        pattern = f"(?i)(?:^|{WORD_EDGE}){words}(?:$|{WORD_EDGE})"
        return spans.filter(pl.col("text").str.contains(pattern)).sort("start")

    def at(self, video_id: str, text: str, time: float) -> VideoSpan | None:
        showing = self.of(video_id, text).filter(pl.col("start") <= time, pl.col("end") > time)
        return next(iter(TEXT_SPANS.rows(showing.head(1))), None)
