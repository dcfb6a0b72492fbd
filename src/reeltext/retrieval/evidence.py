"""Ranks the moments and texts of a video for any question, by a weighted sum of signals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from reeltext.models.protocol import FrameSource
from reeltext.models.vectors import Vectors
from reeltext.retrieval.candidates import NO_TEXT, Candidates
from reeltext.retrieval.close_look import brokenness, surface_likeness
from reeltext.retrieval.colours import colour_shares
from reeltext.retrieval.cues import Cues, asking_part
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.retrieval.query import Query
from reeltext.retrieval.signals import OVERLAYS, TextSignals
from reeltext.retrieval.text_search import Embed, Scores, TextIndex
from reeltext.text.blocks import Block, join_lines
from reeltext.text.likeness import letters
from reeltext.text.span import WHOLE, Span, Window

WEIGHTS = {
    # Of the moment.
    "picture": 120.0,
    "surroundings": 120.0,
    "named_there": 3.0,
    "meant_there": 2.0,
    "at_the_time": 12.0,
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
    "turn": 5.0,
    "count": 2.0,
    "colour": 4.0,
    "surface": 40.0,
    "place": 0.7,
    # Of the text alone.
    "size": 0.5,
    "legible": 1.5,
    "length": 0.9,
    "broken": -1.0,
    "clearest": 0.3,
}
"""The weight of each signal, set by hand on the tuning half of the real clips.

The first two are large because their signals are small differences between cosines.
"""
_OVERLAY_PICTURE_WEIGHT = 0.3
"""The factor on the picture's signal when the question asks for an overlay, such as a clock."""
_SURROUNDING_SECONDS = 15
"""The best picture within this time of a text tells which part of a long video is meant."""
_MAX_UNRELATED_COSINE = 0.3
"""Up to this cosine, a text's meaning counts as unrelated to the question's."""
_MAX_TIE_GAP = 1.0
"""Among candidates whose score is this close to the best, "first" and "last" decide."""
_MAX_RESULTS = 32
_MAX_SURFACES, _MAX_SURFACE_GAP = 4, 2.5
"""How many texts, and how far below the best score, get the signal `surface`.

Each costs a pass of the picture encoder.
"""


@dataclass(frozen=True)
class Evidence:
    """A moment, and the text in it that may answer a question."""

    time: float
    text: Block | None
    """None where only the picture fits the question."""
    score: float
    signals: Mapping[str, float]
    """Each signal's value, before its weight. `likeness` is the picture's own cosine."""
    answer: str = ""
    """The part of its text that has the form asked for, or that the question does not give."""
    named: Block | None = None
    """The text of that moment that holds the most of what the question names."""


@dataclass(frozen=True, eq=False)
class EvidenceIndex:
    """One video's texts and pictures, ready to be ranked against questions.

    Without `pictures` or `embed`, the signals that need them count for nothing.
    """

    video: FrameSource
    spans: Sequence[Span]
    cache: Path
    pictures: PictureIndex | None = None
    embed: Embed | None = None

    @cached_property
    def blocks(self) -> TextIndex:
        return TextIndex([replace(b, role=b.lines[0].role) for b in join_lines(self.spans)])

    def rank(self, question: str, window: Window = WHOLE) -> list[Evidence]:
        """The evidence for a question, best first. The list is never empty.

        Each text comes once, at its best moment.
        """
        query = Query.of_question(question)
        texts = [text for text in self.blocks.during(window) if isinstance(text, Block)]
        cues = Cues.of(question, self.embed)
        asked = TextSignals(question, query, cues, self.blocks, texts, window, self.video.size)
        times = [*(self.pictures.times if self.pictures else ()), cues.second or 0.0]
        rows = Candidates.of(texts, times, window)
        signals = self._signals(asked, rows)
        self._look_closer(asked, rows, signals)
        scores = _with_order_bonus(_weighted_sum(signals), rows.times, cues)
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
        """The cheap signals by name, each with a value for every row."""
        texts = asked.texts
        signals = {name: rows.by_text(values) for name, values in asked.own().items()}
        signals["named_there"] = rows.by_moment(np.maximum(asked.named, asked.around_anchors[0]))
        if (second := asked.cues.second) is not None:
            signals["at_the_time"] = 1 / (1 + np.abs(rows.times - second))
        # An encoder finds a few letters alike to anything.
        meant = np.maximum(0, self._likeness(asked.question, texts) - _MAX_UNRELATED_COSINE) / (
            1 - _MAX_UNRELATED_COSINE
        )
        meant *= [min(1, len(letters(text.text)) / 8) for text in texts]
        signals["meaning"] = rows.by_text(meant * (1 - asked.echo))
        signals["meant_there"] = rows.by_moment(meant)
        # A moving text's box holds only at its own time.
        own = rows.by_text([text.time for text in texts]) == rows.times
        moving = rows.by_text([text.moving for text in texts])
        signals["clearest"] = np.where(own, rows.texts != NO_TEXT, -10 * moving)
        if self.pictures:
            signals |= _picture_signals(self.pictures, asked, rows, moving > 0)
        return signals

    def _look_closer(
        self, asked: TextSignals, rows: Candidates, signals: dict[str, Scores]
    ) -> None:
        """Adds the costly signals, each for the texts that are the likeliest so far."""

        def likeliest(reach: float = np.inf) -> list[int]:
            scores = _with_order_bonus(_weighted_sum(signals), rows.times, asked.cues)
            near = (row for row in _best_rows(rows, scores) if scores[row] >= scores.max() - reach)
            return [int(rows.texts[row]) for row in near if rows.texts[row] != NO_TEXT]

        def add(name: str, measure: Callable[[list[Block]], Scores], places: list[int]) -> None:
            values, places = np.zeros(len(asked.texts)), sorted(places)
            if places:
                values[places] = measure([asked.texts[place] for place in places])
            # A watermark on a blue sky is not what "the blue sign" means.
            signals[name] = rows.by_text(values) * (signals["overlay"] == 0)

        def coloured(texts: list[Block]) -> Scores:
            shares = colour_shares(self.video, texts, self.cache / "pictures")
            return np.asarray(np.sqrt(shares[:, asked.cues.colours].sum(axis=1)))

        add("broken", brokenness, likeliest())
        if asked.cues.colours:
            add("colour", coloured, likeliest())
        if self.pictures and asked.cues.describes and len(close := likeliest(_MAX_SURFACE_GAP)) > 1:
            subject = asking_part(asked.question)
            add("surface", partial(surface_likeness, self.pictures, subject), close[:_MAX_SURFACES])

    @cached_property
    def _meanings(self) -> tuple[Vectors, dict[int, int]]:
        """The sentence vectors of all blocks, and each block's row by its `id`."""
        assert self.embed is not None
        blocks = self.blocks.spans
        places = {id(block): place for place, block in enumerate(blocks)}
        return self.embed([block.text for block in blocks]), places


def _picture_signals(
    pictures: PictureIndex, asked: TextSignals, rows: Candidates, moving: NDArray[np.bool_]
) -> dict[str, Scores]:
    """How well the picture at each row, and the best around it, fit the question."""
    places = np.maximum(0, np.searchsorted(pictures.times, rows.times, side="right") - 1)
    likeness, roles = pictures.match(asked.question)[places].astype(float), asked.cues.roles
    around = _best_around(likeness, rows.times)
    # A moving text is shown in its own frame, but a question may describe any of its life.
    fit = np.where(moving, rows.best_of_text(likeness), likeness)
    share = _OVERLAY_PICTURE_WEIGHT if roles & OVERLAYS and "scene" not in roles else 1.0
    return {
        "likeness": likeness,
        "picture": share * (fit - fit.max()),
        "surroundings": around - around.max(),
    }


def _weighted_sum(signals: Mapping[str, Scores]) -> Scores:
    return np.asarray(sum(WEIGHTS.get(name, 0) * values for name, values in signals.items()))


def _best_around(values: Scores, times: NDArray[np.float64]) -> Scores:
    """For each row, the highest value within `_SURROUNDING_SECONDS` of it."""
    seconds = (times - times.min()).astype(int)
    best = np.full(seconds.max() + 1, -np.inf)
    np.maximum.at(best, seconds, values)
    return np.asarray(maximum_filter1d(best, 2 * _SURROUNDING_SECONDS + 1, mode="nearest")[seconds])


def _with_order_bonus(scores: Scores, times: NDArray[np.float64], cues: Cues) -> Scores:
    """The scores, with near ties broken by time if the question says "first" or "last"."""
    if not cues.marks & {"first", "last"}:
        return scores
    tied = scores >= scores.max() - _MAX_TIE_GAP
    lateness = (times - times[tied].min()) / (np.ptp(times[tied]) or 1)
    return np.asarray(
        scores + tied * 4 * _MAX_TIE_GAP * (lateness if "last" in cues.marks else 1 - lateness)
    )


def _best_rows(rows: Candidates, scores: Scores) -> NDArray[np.intp]:
    """The indices of the best rows, one for each text or textless moment. Earlier wins a tie."""
    order = np.lexsort((rows.times, -scores.round(6)))
    what = np.where(rows.texts == NO_TEXT, -1 - rows.moments, rows.texts)
    _, firsts = np.unique(what[order], return_index=True)
    return order[np.sort(firsts)[:_MAX_RESULTS]]
