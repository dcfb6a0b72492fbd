"""What an agent can learn of one window of a video: its outline, and the results of searches."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pydantic import JsonValue

from reeltext.retrieval.candidates import first_apart
from reeltext.retrieval.evidence import EvidenceIndex
from reeltext.retrieval.query import Query, words_of
from reeltext.text.boxes import height
from reeltext.text.likeness import letters
from reeltext.text.span import Span, Window

MAX_STRETCHES = 60
MAX_HITS = 8
MAX_TEXT_CHARACTERS = 120
"""Of one stretch of the outline, and of one hit."""
_MIN_STRETCH_SECONDS = 2.0
_MIN_OCR_CONFIDENCE = 0.8
_END_MARGIN_SECONDS = 0.05


@dataclass(frozen=True)
class VideoTools:
    """The searches over one window. Nothing outside it can be found or seen."""

    index: EvidenceIndex
    window: Window
    """Its end is no later than the video's."""

    def outline(self) -> JsonValue:
        """The window's bounds, and for each stretch of it the largest text that is new there."""
        start, end = self.window
        seconds = max(_MIN_STRETCH_SECONDS, (end - start) / MAX_STRETCHES)
        by_stretch: dict[int, list[Span]] = {}
        seen = set[str]()
        for text in self.index.blocks.during(self.window):
            if text.confidence >= _MIN_OCR_CONFIDENCE and (key := letters(text.text)) not in seen:
                seen.add(key)
                place = math.floor((self.within(text.time) - start) / seconds)
                by_stretch.setdefault(place, []).append(text)
        stretches: dict[str, JsonValue] = {
            f"{start + place * seconds:.0f} s": _shortened(
                " | ".join(text.text for text in sorted(texts, key=_prominence, reverse=True))
            )
            for place, texts in sorted(by_stretch.items())
        }
        return {"from": round(start, 1), "to": round(end, 1), "text": stretches}

    def search_text(self, query: str) -> list[JsonValue]:
        """The texts that best match some words, each once, with when and where it shows."""
        words = Query((query,), tuple(words_of(query))) if letters(query) else Query(())
        hits: dict[str, JsonValue] = {}
        for match in self.index.blocks.rank(words, self.window):
            hits.setdefault(letters(match.span.text), self._hit(match.span, query))
            if len(hits) == MAX_HITS:
                break
        return list(hits.values())

    def search_pictures(self, description: str) -> list[float]:
        """The times whose pictures best fit a description. Empty with no picture encoder."""
        if not (pictures := self.index.pictures):
            return []
        first, times = pictures.place(self.window[0]), pictures.times
        ranked = np.argsort(-pictures.match(description), kind="stable")
        inside = (times[row] for row in ranked if row >= first and times[row] < self.window[1])
        return self._apart(inside)

    def likeliest(self, question: str) -> list[float]:
        """The times that the ranking puts first for a question."""
        return self._apart(each.time for each in self.index.rank(question, self.window))

    def within(self, time: float) -> float:
        """The nearest time in the window."""
        start, end = self.window
        return round(max(start, min(time, end - _END_MARGIN_SECONDS)), 2)

    def _apart(self, ranked: Iterable[float]) -> list[float]:
        return [self.within(time) for time in first_apart(ranked, MAX_HITS)]

    def _hit(self, text: Span, query: str) -> JsonValue:
        sides = self.index.video.size * 2
        # A long block is cut around the words that were sought.
        found = (text.text.casefold().find(word) for word in words_of(query))
        begin = max(0, max(found, default=0) - MAX_TEXT_CHARACTERS // 2)
        return {
            "text": _shortened(text.text[begin:]),
            "from": round(max(text.start, self.window[0]), 1),
            "to": round(min(text.end, self.window[1]), 1),
            "clearest": self.within(text.time),
            "region": [round(100 * edge / n) for edge, n in zip(text.box, sides, strict=True)],
        }


def _prominence(text: Span) -> float:
    lines = len(getattr(text, "lines", ())) or 1
    return height(text.box) / lines * min(len(letters(text.text)), 8)


def _shortened(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT_CHARACTERS]
