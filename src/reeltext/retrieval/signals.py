"""The ranking's signals: weak signs that a text answers a question, each from about 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from numpy.typing import ArrayLike

from reeltext.retrieval.answer_span import answer_span
from reeltext.retrieval.cues import Cues, Pattern
from reeltext.retrieval.passage import answering_lines, pointed_lines, unnamed_words
from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import Scores, TextIndex
from reeltext.text import boxes
from reeltext.text.blocks import Block
from reeltext.text.forms import TIME
from reeltext.text.likeness import folded, letters
from reeltext.text.span import Box, Span, TextRole, Window

OVERLAYS: set[TextRole] = {"watermark", "clock", "scoreboard", "ticker", "interface"}
_NAME = regex.compile(r"(?<=\s)\p{Lu}[\w.]+(?: \p{Lu}[\w.]+)*")
_SEQUENTIAL_ROLES: set[TextRole] = {"subtitle", "title", "ticker"}
"""The roles whose texts follow one another, so that a viewer can count them."""
_MAX_ANCHORS = 8
"""An anchor is a text that the question names. The answer is sought around the best of them."""
_DESCRIBING_WORDS_WEIGHT = 0.2
_MIN_ECHOED_SCORE = 0.1
_USUAL_HEIGHT_SHARE = 0.04
"""The height of an ordinary line, as a share of the frame's short side."""


@dataclass(frozen=True)
class TextSignals:
    """The signals of one question for the texts of one window. Each has a value for each text."""

    question: str
    query: Query
    cues: Cues
    index: TextIndex
    texts: Sequence[Block]
    window: Window
    size: tuple[int, int]

    def own(self) -> dict[str, ArrayLike]:
        """The signals that need nothing but the timeline."""
        roles, forms, texts = self.cues.roles, self.cues.forms, self.texts
        # What OCR was unsure of is often no text at all, whatever its role and size.
        sure = np.array([text.confidence for text in texts]) ** 3
        lengths = np.array([len(letters(text.text)) for text in texts])
        form = np.array([max(_fits(forms, text), default=0.0) for text in texts])
        characters = [np.mean(_fits(self.cues.characters, text) or 0.0) for text in texts]
        answers, beside = self.around_anchors
        return {
            "answers": answers,
            "beside": beside,
            "echo": -self.echo,
            "role": sure * [text.role in roles - {"scene"} for text in texts],
            "filmed": sure * [text.role == "scene" and "scene" in roles for text in texts],
            "overlay": -np.array([self._unasked_overlay(text) for text in texts]) * (form == 0),
            "form": form,
            "characters": sure * characters,
            "turn": self._in_turn(),
            "count": [self._has_the_count(text.text) for text in texts],
            "place": [self._position_fit(text) for text in texts],
            "size": sure * self._size_fit(),
            "legible": sure * np.minimum(1, (lengths + 1) / 4),
            "length": np.log2(np.clip(lengths, 4, 32) / 4) / 3 * (not forms),
        }

    def answer_in(self, place: int) -> str:
        """The part of a text that is likeliest to be the answer."""
        is_echoed = bool(self.named[place] >= _MIN_ECHOED_SCORE)
        return answer_span(self.texts[place], self.query, self.cues, is_echoed=is_echoed)

    @cached_property
    def named(self) -> Scores:
        """How fully each text holds what the question names. A name or time counts as quoted."""
        said = {word for phrase in self.cues.said for word in phrase.split()}
        names = (name for name in _NAME.findall(self.question) if name.casefold() not in said)
        words = tuple(word for word in self.query.unquoted if word not in said)
        quotes = (*(self.query.quotes or names), *TIME.findall(self.question))
        named = np.zeros(len(self.texts))
        for match in self.index.rank(Query(quotes, words), self.window):
            named[self._places[id(match.span)]] = match.score**2
        # In "the plate of the red bus", the words name a thing, though a text may hold them too.
        return named * _DESCRIBING_WORDS_WEIGHT if self.cues.describes and not quotes else named

    @cached_property
    def echo(self) -> Scores:
        """How much of each text only repeats the question, and so cannot be its answer."""
        echo = np.zeros(len(self.texts))
        for place in np.flatnonzero(self.named).tolist():
            text = self.texts[place]
            echo[place] = 1 - len(unnamed_words(self.query, text)) / max(1, len(text.text.split()))
        return np.square(echo)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {id(text): place for place, text in enumerate(self.texts)}

    @cached_property
    def around_anchors(self) -> tuple[Scores, Scores]:
        """For each text, how strongly an anchor points to it, and how near it lies to an anchor."""
        answers, beside = np.zeros((2, len(self.texts)))
        best = np.argsort(-self.named, kind="stable")[:_MAX_ANCHORS]
        for anchor, named in ((self.texts[i], self.named[i]) for i in best if self.named[i]):
            shown = [text for text in self.index.at(anchor.time) if id(text) in self._places]
            for answer in self._pointed_to(anchor, shown):
                place = self._places[id(answer)]
                answers[place] = max(answers[place], named)
            for text in shown:
                place = self._places[id(text)]
                beside[place] = max(beside[place], named * np.exp(-gap(anchor, text.box) / 3))
        return answers, beside

    def _pointed_to(self, anchor: Block, shown: Sequence[Span]) -> Sequence[Span]:
        """The text that would be the answer if the question names `anchor`. There may be none."""
        if neighbour := self._next_in_turn(anchor):
            return [neighbour]
        if self.query.says("under", "underneath", "below", "beneath", "above"):
            is_inside = any(pointed_lines(self.query, x, anchor.lines) for x in anchor.lines)
            is_inside &= bool(unnamed_words(self.query, anchor))
            # A moving text's box holds only at its own time.
            placed = [x for x in shown if x.time == anchor.time or not (x.moving or anchor.moving)]
            return [anchor] if is_inside else pointed_lines(self.query, anchor, placed)[:1]
        return answering_lines(self.query, anchor, shown)[:1]

    def _next_in_turn(self, anchor: Block) -> Block | None:
        """The next or previous text of the anchor's role, as in "the subtitle after …"."""
        step = self.query.says("after", "follows", "following") - self.query.says("before")
        if not step or anchor.role not in self.cues.roles & _SEQUENTIAL_ROLES:
            return None
        own = (text for text in self.texts[::step] if text.role == anchor.role)
        return next((text for text in own if step * (text.start - anchor.start) > 0), None)

    def _in_turn(self) -> list[bool]:
        """Whether each text is "the third" of the role that is named, or a list's item 3."""
        turn, roles = self.cues.turn, self.cues.roles & _SEQUENTIAL_ROLES
        if turn and roles:
            seen = list(dict.fromkeys(folded(x.text) for x in self.texts if x.role in roles))
            return [
                x.role in roles and [folded(x.text)] == seen[turn - 1 : turn] for x in self.texts
            ]
        item = regex.compile(rf"{turn}[.)]? +\p{{L}}")
        return [bool(turn and item.match(text.text)) for text in self.texts]

    def _has_the_count(self, text: str) -> bool:
        """Whether a text has as many words, or a number of as many digits, as the question says."""
        cues = self.cues
        if cues.digits:
            return cues.digits in map(len, regex.findall(r"\d+", text))
        return len(text.split()) == cues.words

    def _unasked_overlay(self, text: Block) -> float:
        """The penalty for an overlay, such as a watermark, that the question does not ask for."""
        if text.role not in OVERLAYS or text.role in self.cues.roles:
            return 0.0
        return 2.0 if text.role == "watermark" else float("scene" in self.cues.roles)

    def _position_fit(self, text: Block) -> float:
        """How well a text's position fits cues such as "top" and "left".

        It is negative against them.
        """
        across, down = (
            2 * at / side - 1 for at, side in zip(boxes.centre(text.box), self.size, strict=True)
        )
        corner = 2 * abs(across * down) - 0.5
        fits = {"top": -down, "bottom": down, "left": -across, "right": across, "corner": corner}
        return float(sum(fits.get(mark, 0.0) for mark in sorted(self.cues.marks)))

    def _size_fit(self) -> Scores:
        """How well each text's size fits the question. Larger is better unless it says "small"."""
        heights = np.array([text.line_height for text in self.texts]) / min(self.size)
        wanted = "large" in self.cues.marks or "title" in self.cues.roles
        sign = 2 if wanted else -1 if "small" in self.cues.marks else 1
        most = 6 if "large" in self.cues.marks else 3
        return np.asarray(sign * np.log2(np.clip(heights / _USUAL_HEIGHT_SHARE, 0.5, most)))


def gap(text: Block, box: Box) -> float:
    """The distance from a text to a box, in heights of the text's lines.

    Distance along a row counts a third, since a label often stands far from its value.
    """
    across = max(0.0, text.box[0] - box[2], box[0] - text.box[2])
    down = max(0.0, text.box[1] - box[3], box[1] - text.box[3])
    return float(np.hypot(across / 3, down)) / max(1.0, text.line_height)


def _fits(patterns: Sequence[Pattern], text: Block) -> list[float]:
    """For each pattern, 0 if the text lacks it, and up to 1 the more of the text it is."""
    found = (pattern.search(text.text) for pattern in patterns)
    return [0.7 + 0.3 * len(match[0]) / len(text.text) if match else 0.0 for match in found]
