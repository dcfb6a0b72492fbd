"""Asks for the score at a time on a match's clock."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.generators.pages import as_block
from reeltext.questions.video_text import VideoText
from reeltext.text import forms
from reeltext.text.boxes import text_of
from reeltext.text.span import Span

_NAME = (
    r"(?<![\w.-])(?!(?:QTR|HALF|PERIOD|SETS?|GAMES?|SHOTS?|FOULS?|LAPS?|ROUND)\b)"
    r"[A-Z]{2,}(?: [A-Z]{2,})?(?![\w.-])"
)
_SIDE = re.compile(rf"({_NAME}) (\d{{1,3}})(?![\w:/.-]| \d{{1,2}}(?![\w:]))")
"""A side and its points, as in `BOS 54`. A second number would be a set or a game, as in tennis."""
_MATCH = re.compile(rf"{_NAME} (\d{{1,3}} ?[-–] ?\d{{1,3}}) {_NAME}")
"""Both sides around the score, as in `ARS 2 - 1 CHE`."""
_MIN_CLOCK_READINGS = 3
"""A time that changes less often may be the time of day, a record or a part of a name."""
_WHOLE_SCORE = ""


@dataclass(frozen=True)
class _Board:
    """A scoreboard in one sample."""

    time: float
    lines: list[Span]
    clock: str | None
    scores: dict[str, str]
    """By the side's name, or under `_WHOLE_SCORE`."""

    def line_with(self, words: str) -> Span | None:
        """The one line that holds these words whole."""
        pattern = re.compile(rf"(?<![\w:]){re.escape(words)}(?![\w:])")
        found = [line for line in self.lines if pattern.search(line.text)]
        return found[0] if len(found) == 1 else None


def score_drafts(text: VideoText) -> Iterator[Draft]:
    """A draft for each value that a score holds for three samples running."""
    boards = [_board_at(sample.time, text) for sample in text.samples]
    by_clock = defaultdict(list)
    for board in boards:
        by_clock[board.clock].append(board)
    if len(by_clock.keys() - {None}) < _MIN_CLOCK_READINGS:
        return
    asked: set[tuple[str, str]] = set()
    for before, board, after in zip(boards, boards[1:], boards[2:], strict=False):
        for side, score in board.scores.items():
            # The same time comes again in each period of a match, and a stopped clock stays.
            witnesses = (before, after, *by_clock[board.clock]) if board.clock else ()
            is_steady = witnesses and all(each.scores.get(side) == score for each in witnesses)
            if is_steady and (side, score) not in asked and (draft := _draft(board, side, text)):
                asked.add((side, score))
                yield draft


def _board_at(time: float, text: VideoText) -> _Board:
    lines = [x for x in text.at(time) if text.block_of(x).role in {"scoreboard", "clock"}]
    shown = text_of(lines)
    clocks, whole, sides = forms.TIME.findall(shown), _MATCH.findall(shown), _SIDE.findall(shown)
    scores = {_WHOLE_SCORE: whole[0]} if len(whole) == 1 else dict(sides if len(sides) == 2 else ())
    return _Board(time, lines, clocks[0] if len(clocks) == 1 else None, scores)


def _draft(board: _Board, side: str, text: VideoText) -> Draft | None:
    assert board.clock
    wanted = [board.scores[side], board.clock, *filter(None, [side])]
    lines = {words: line for words in wanted if (line := board.line_with(words))}
    if len(lines) < len(wanted):
        return None
    answer, *quotes = (Excerpt(words, as_block(line, text)) for words, line in lines.items())
    subject = f'the score of "{side}"' if side else "the score"
    return Draft(
        generator="template:score",
        kind="order",
        question=f"What is {subject} when the clock shows {board.clock}?",
        answer=answer,
        shown=(max(x.start for x in lines.values()), min(x.end for x in lines.values())),
        quotes=tuple(quotes),
    )
