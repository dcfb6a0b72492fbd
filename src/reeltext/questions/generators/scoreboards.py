"""Questions on a scoreboard: the score, a side's points, its opponent and the period."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from reeltext.questions.answers import SURE
from reeltext.questions.context import Context
from reeltext.questions.draft import TWIN, Draft
from reeltext.questions.generators.roles import by_form, draft_on
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText, appearances
from reeltext.study.records import QuestionKind
from reeltext.text import forms
from reeltext.text.blocks import Block
from reeltext.text.boxes import text_of

_NAME = r"(?<![\w.-])(?!QTR\b)[A-Z]{2,}(?: [A-Z]{2,})?(?![\w.-])"
_POINTS = re.compile(rf"({_NAME}) (\d{{1,3}})(?![\w:/.-]| \d{{1,2}}(?![\w:]))")
"""A name and its one number. A second number would be a set or a game, as in tennis."""
_MATCH = re.compile(rf"({_NAME}) \d{{1,3}}(?: ?[-–] ?| )\d{{1,3}} ({_NAME})")
_MOST_MOMENTS = 12
_PLACES = {True: ("on the left", "on the right"), False: ("in the top row", "in the bottom row")}


@dataclass(frozen=True)
class _Board:
    """A scoreboard at one moment."""

    time: float
    cells: Sequence[Block]
    text: str

    @cached_property
    def clock(self) -> str | None:
        times = set(forms.TIME.findall(self.text))
        return times.pop() if len(times) == 1 else None

    @cached_property
    def points(self) -> dict[str, str]:
        """By the name of the side; with the key "", the whole score."""
        whole = forms.SCORE.findall(self.text) if _MATCH.search(self.text) else []
        return {"": whole[0]} if len(whole) == 1 else dict(_POINTS.findall(self.text))

    def cell(self, text: str) -> Block:
        holding = (
            c for c in self.cells if re.search(rf"(?<![\w:]){re.escape(text)}(?![\w:])", c.text)
        )
        return next(holding, self.cells[0])


def scoreboard_drafts(context: Context) -> Iterator[Draft]:
    screen = context.screen
    boards = [_board(screen, time) for time in spread([s.time for s in screen.samples])]
    boards = [board for board in boards if board.cells]
    named = dict.fromkeys(name for board in boards[:_MOST_MOMENTS] for name in board.points)
    for name in named:
        yield from islice(_scores(screen, boards, name), 1)
    cells = [block for block in screen.blocks if block.role == "scoreboard"]
    yield from islice(by_form(screen, cells, "period", forms.PERIOD, "on the scoreboard"), 1)
    yield from _sides(screen, boards)
    for name in named:
        yield from islice(_scores(screen, boards, name), 1, _MOST_MOMENTS)


def _board(screen: VideoText, time: float) -> _Board:
    cells = [
        b for b in screen.blocks_during([(time, time + 1)]) if b.role in {"scoreboard", "clock"}
    ]
    return _Board(time, cells, text_of(line for cell in cells for line in cell.lines))


def _scores(screen: VideoText, boards: Sequence[_Board], name: str) -> Iterator[Draft]:
    """One for each value that a side's score takes, told apart by the clock if it changes."""
    showing = [board for board in boards if name in board.points]
    values, by_clock = {board.points[name] for board in showing}, defaultdict(set)
    for board in showing:
        by_clock[board.clock].add(board.points[name])
    subject = f'the score of "{name}"' if name else "the score"
    asked: set[str] = set()
    for board in showing:
        value, clock = board.points[name], board.clock
        is_timed = clock and len(by_clock[clock]) == 1
        is_named = not name or board.cell(name).confidence >= SURE
        if value in asked or not is_named or not (is_timed or len(values) == 1):
            continue
        asked.add(value)
        when = f" when the clock shows {clock}" if is_timed else " on the scoreboard"
        cell = replace(board.cell(value), time=board.time)
        same = sorted(other.time for other in showing if other.points[name] == value)
        seen = [replace(cell, start=time, end=time + 1) for time in same]
        start, end = next(w for w in appearances(seen, 3.0) if w[0] <= board.time < w[1])
        if start == same[0]:
            kind: QuestionKind = "order" if is_timed else "quoted" if name else "role"
            draft = draft_on(cell, screen, kind, f"What is {subject}{when}?", noun="", answer=value)
            yield replace(
                draft,
                twin=TWIN.format(subject=f"{subject} as {value}"),
                shown=(start, min(end, screen.video.duration)),
                anchor=name,
                anchor_line=replace(board.cell(name), time=board.time) if name else None,
            )


def _sides(screen: VideoText, boards: Sequence[_Board]) -> Iterator[Draft]:
    """Each side by its place on the board, and only where the video shows one match."""
    showing = defaultdict(list)
    for board in boards:
        match = _MATCH.search(board.text)
        sides = match.groups() if match else tuple(board.points)
        if len(sides) == 2 and all(board.cell(side).confidence >= SURE for side in sides):
            showing[sides].append(board)
    if len(showing) != 1:
        return
    ((sides, seen),) = showing.items()
    board = min(seen, key=lambda board: board.time)
    in_a_row = any(all(side in row for side in sides) for row in board.text.splitlines())
    for side, place in zip(sides, _PLACES[in_a_row], strict=True):
        cell = replace(board.cell(side), time=board.time)
        question = f"Whose score is {place} of the scoreboard, as it names them?"
        yield draft_on(cell, screen, "role", question, noun="name", answer=side)
