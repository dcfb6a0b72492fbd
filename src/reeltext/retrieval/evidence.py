"""Ranks the moments and texts of a video for any question, by a weighted sum of signals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from reeltext.models.protocol import FrameSource
from reeltext.models.vectors import Vectors
from reeltext.retrieval.candidates import NO_TEXT, Candidates
from reeltext.retrieval.colours import colour_shares
from reeltext.retrieval.cues import Cues
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.retrieval.signals import OVERLAYS, TextSignals
from reeltext.text.blocks import Block, join_lines
from reeltext.text.likeness import letters
from reeltext.text.query import Query
from reeltext.text.search import Embed, Scores, TextIndex
from reeltext.text.span import WHOLE, Span, Window

WEIGHTS = {
    # Of the moment.
    "picture": 120.0,
    "surroundings": 120.0,
    "named_there": 3.0,
    "meant_there": 2.0,
    # Of the text, against the question's words.
    "answers": 2.5,
    "beside": 1.5,
    "echo": 2.0,
    "meaning": 3.0,
    # Of the text, against the question's cues.
    "role": 1.5,
    "filmed": 0.5,
    "overlay": 2.0,
    "form": 3.0,
    "characters": 1.5,
    "colour": 4.0,
    "place": 0.7,
    # Of the text alone.
    "size": 0.5,
    "legible": 1.5,
    "length": 0.9,
    "clearest": 0.3,
}
"""Set by hand on half of the real clips. The first two are cosines, less the window's best."""
_BESIDE_OVERLAYS = 0.3
"""What the picture counts for when the question is on text that is laid over it."""
_AROUND = 15
"""In seconds. In a long video, the best picture near a text tells which part of it is meant."""
_UNRELATED = 0.3
_TIE = 1.0
"""Among candidates this close to the best, "first" and "last" decide."""
_MOST = 32


@dataclass(frozen=True)
class Evidence:
    """A moment, and the text in it that may answer a question."""

    time: float
    text: Block | None
    """None where the picture alone speaks for the moment."""
    score: float
    signals: Mapping[str, float]
    """Each one's value, before its weight. `likeness` is the picture's own cosine."""
    answer: str = ""
    """The part of its text that has the form asked for, or that the question does not give."""
    named: Block | None = None
    """The text of that moment that holds the most of what the question names."""


@dataclass(frozen=True, eq=False)
class EvidenceIndex:
    """All that is known of one video. Without `pictures` or `embed`, their signals are silent."""

    video: FrameSource
    spans: Sequence[Span]
    cache: Path
    pictures: PictureIndex | None = None
    embed: Embed | None = None

    @cached_property
    def blocks(self) -> TextIndex:
        return TextIndex([replace(b, role=b.lines[0].role) for b in join_lines(self.spans)])

    def rank(self, question: str, window: Window = WHOLE) -> list[Evidence]:
        """The best first, and never none. Each text comes once, at its best moment."""
        query = Query.of_question(question)
        texts = [text for text in self.blocks.during(window) if isinstance(text, Block)]
        cues = Cues.of(query, self.embed)
        asked = TextSignals(question, query, cues, self.blocks, texts, window, self.video.size)
        rows = Candidates.of(texts, self.pictures.times if self.pictures else (), window)
        signals = self._signals(asked, rows)
        if cues.colours and texts:
            signals["colour"] = self._coloured(asked, rows, _sum(signals))
        scores = _in_order(_sum(signals), rows.times, cues)
        found = []
        for row in _best_rows(rows, scores):
            there = rows.texts[(rows.moments == rows.moments[row]) & (rows.texts != NO_TEXT)]
            anchor = max(there, key=asked.named.__getitem__, default=NO_TEXT)
            place = int(rows.texts[row])
            found.append(
                Evidence(
                    float(rows.times[row]),
                    None if place == NO_TEXT else texts[place],
                    float(scores[row]),
                    {name: float(values[row]) for name, values in signals.items()},
                    "" if place == NO_TEXT else asked.answer_in(place),
                    texts[anchor] if anchor != NO_TEXT and asked.named[anchor] else None,
                )
            )
        return found

    def _likeness(self, text: str, among: Sequence[Span]) -> Scores:
        """The cosine of a text with each of these blocks; 0 without an encoder."""
        if not (self.embed and among):
            return np.zeros(len(among))
        vectors, places = self._meanings
        return np.asarray(vectors[[places[id(block)] for block in among]] @ self.embed([text])[0])

    def _signals(self, asked: TextSignals, rows: Candidates) -> dict[str, Scores]:
        texts = asked.texts
        signals = {name: rows.by_text(values) for name, values in asked.own().items()}
        signals["named_there"] = rows.by_moment(asked.named)
        # An encoder finds a few letters alike to anything.
        meant = np.maximum(0, self._likeness(asked.question, texts) - _UNRELATED) / (1 - _UNRELATED)
        meant *= [min(1, len(letters(text.text)) / 8) for text in texts]
        signals["meaning"] = rows.by_text(meant * (1 - asked.echo))
        signals["meant_there"] = rows.by_moment(meant)
        # A moving text's box holds only at its own time.
        own = rows.by_text([text.time for text in texts]) == rows.times
        elsewhere = -10 * rows.by_text([text.moving for text in texts])
        signals["clearest"] = np.where(own, rows.texts != NO_TEXT, elsewhere)
        if self.pictures:
            places = np.searchsorted(self.pictures.times, rows.times, side="right") - 1
            likeness = self.pictures.match(asked.question)[np.maximum(0, places)].astype(float)
            around = _best_around(likeness, rows.times)
            signals["surroundings"] = around - around.max()
            roles = asked.cues.roles
            share = _BESIDE_OVERLAYS if roles & OVERLAYS and "scene" not in roles else 1.0
            signals |= {"likeness": likeness, "picture": share * (likeness - likeness.max())}
        return signals

    def _coloured(self, asked: TextSignals, rows: Candidates, scores: Scores) -> Scores:
        """Only the likeliest texts are looked at, since their frames must be decoded."""
        places = sorted(rows.texts[row] for row in _best_rows(rows, scores))
        places = [place for place in places if place != NO_TEXT]
        shares = colour_shares(
            self.video, [asked.texts[p] for p in places], self.cache / "pictures"
        )
        coloured = np.zeros(len(asked.texts))
        coloured[places] = np.sqrt(shares[:, asked.cues.colours].sum(axis=1))
        return rows.by_text(coloured)

    @cached_property
    def _meanings(self) -> tuple[Vectors, dict[int, int]]:
        assert self.embed is not None
        blocks = self.blocks.spans
        places = {id(block): place for place, block in enumerate(blocks)}
        return self.embed([block.text for block in blocks]), places


def _sum(signals: Mapping[str, Scores]) -> Scores:
    return np.asarray(sum(WEIGHTS.get(name, 0) * values for name, values in signals.items()))


def _best_around(values: Scores, times: NDArray[np.float64]) -> Scores:
    """For each row, the highest value within `_AROUND` seconds of it."""
    seconds = (times - times.min()).astype(int)
    best = np.full(seconds.max() + 1, -np.inf)
    np.maximum.at(best, seconds, values)
    return np.asarray(maximum_filter1d(best, 2 * _AROUND + 1, mode="nearest")[seconds])


def _in_order(scores: Scores, times: NDArray[np.float64], cues: Cues) -> Scores:
    if not cues.marks & {"first", "last"}:
        return scores
    tied = scores >= scores.max() - _TIE
    lateness = (times - times[tied].min()) / (np.ptp(times[tied]) or 1)
    return np.asarray(
        scores + tied * 4 * _TIE * (lateness if "last" in cues.marks else 1 - lateness)
    )


def _best_rows(rows: Candidates, scores: Scores) -> NDArray[np.intp]:
    """The best row of each of the best texts, and of each bare moment. Of equals, the earliest."""
    order = np.lexsort((rows.times, -scores.round(6)))
    what = np.where(rows.texts == NO_TEXT, -1 - rows.moments, rows.texts)
    _, firsts = np.unique(what[order], return_index=True)
    return order[np.sort(firsts)[:_MOST]]
