"""Chooses the frames for a question on when a quoted line appears.

It sees only the question's words, the timeline and a window, and never the item's true time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from reeltext.asking.request import View
from reeltext.models.spec import Guidance
from reeltext.retrieval.passage import crop_around, named_lines, pointed_lines
from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import Match, TextIndex
from reeltext.text.span import WHOLE, Box, Span, Window

_MIN_MATCH_SCORE = 0.35
"""Under this, the best match is more likely chance than the text in question."""
_RIVAL_GAP_PER_DOUBT, _MIN_RIVAL_GAP = 0.3, 0.02
"""How far below the best a rival may score: this share of (1 - best), plus this much."""


@dataclass(frozen=True)
class QuoteGuide:
    """Shows the lines of one video that hold a question's words, each as it first appears."""

    index: TextIndex
    settings: Guidance

    def view(self, view: View, question: str, window: Window = WHOLE) -> View:
        """`view` with the best frames in place of its own; unchanged where no text matches."""
        picks = sorted(self.picks(view, question, window).items())
        if not picks:
            return view
        times, crops = zip(*picks, strict=True)
        return replace(view, times=times, crops=crops)

    def picks(self, view: View, question: str, window: Window = WHOLE) -> dict[float, Box]:
        """Each chosen time with its crop, the best first."""
        assert view.video is not None
        query, size = Query.of_question(question), view.video.size
        matches = self.index.rank(query, window)
        best = next(matches, None)
        if best is None or best.score < _MIN_MATCH_SCORE:
            return {}
        # The worse the best match, the more of its rivals are shown.
        rival = best.score - _RIVAL_GAP_PER_DOUBT * (1 - best.score) - _MIN_RIVAL_GAP
        picks: dict[float, Box] = {}
        for match, time in self._moments(chain([best], matches), window, picks):
            enough = self.settings.frames if match.score >= rival else self.settings.least_frames
            if len(picks) >= enough:
                break
            picks[time] = self._crop(query, match.span, time, size)
        for time in view.times:
            if len(picks) < self.settings.least_frames and self._is_apart(time, picks):
                picks[time] = crop_around([(0, 0, *size)], size)
        return picks

    def _moments(
        self, matches: Iterator[Match], window: Window, picks: dict[float, Box]
    ) -> Iterator[tuple[Match, float]]:
        """Each match with the time to show it, unless a picked frame shows it or is too near."""
        for match in matches:
            span = match.span
            # A moving line's box holds only at its own time.
            time = span.time if span.moving else span.start
            if not window[0] <= time < window[1]:
                time = max(span.start, window[0])
            shown = any(span.start <= picked < span.end for picked in picks)
            if not shown and self._is_apart(time, picks):
                yield match, time

    def _is_apart(self, time: float, picks: dict[float, Box]) -> bool:
        return all(abs(time - picked) > self.settings.gap_seconds for picked in picks)

    def _crop(self, query: Query, line: Span, time: float, size: tuple[int, int]) -> Box:
        """The box around a line, with the neighbours that the question quotes or points to."""
        if line.moving and time != line.time:
            return crop_around([(0, 0, *size)], size)
        lines = [other for other in self.index.at(time) if not other.moving or other.time == time]
        shown = named_lines(query, line, lines)
        if len(shown) == 1:  # A rival is cropped like the best, so that shape gives nothing away.
            shown += pointed_lines(query, line, lines)
        return crop_around([span.box for span in shown], size)
