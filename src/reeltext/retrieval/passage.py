"""The lines of one frame that a question is about."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from reeltext.retrieval.query import Query, words_of
from reeltext.text import boxes, layout
from reeltext.text.likeness import folded
from reeltext.text.span import Box, Span

_MAX_ROW_GAP_LINES = 2.5
"""The widest gap to the row above or below, in heights of a line."""
_MAX_BESIDE_GAP_LINES = 12
_MIN_MATCH_PERCENT = 85
_MARGIN_ACROSS, _MARGIN_DOWN = 0.5, 0.25
"""A crop's margins, in heights of a line."""


def named_lines(query: Query, line: Span, lines: Sequence[Span]) -> list[Span]:
    """The line, and its neighbours that hold any of the question's quotations which it lacks."""
    around = (
        *_beside(line, lines),
        *_below(line, lines),
        *layout.over(line, lines, _MAX_ROW_GAP_LINES),
    )
    lacking = [quote for quote in query.quotes if not _holds(line, quote)]
    return [line, *(other for other in around if any(_holds(other, quote) for quote in lacking))]


def answering_lines(query: Query, line: Span, lines: Sequence[Span]) -> list[Span]:
    """The lines likely to hold the answer, best first, given the line that the question names.

    They are the lines that the question points to; or else the line itself, if it says more than
    the question does; or else what follows it.
    """
    if pointed := pointed_lines(query, line, lines):
        return pointed
    if unnamed_words(query, line):
        return [line, *_beside(line, lines)]
    return _beside(line, lines) or _below(line, lines) or [line]


def pointed_lines(query: Query, line: Span, lines: Sequence[Span]) -> list[Span]:
    """The lines that a question points to from `line`: under it, above it, or its slide's title."""
    if query.says("under", "underneath", "below", "beneath"):
        return _below(line, lines)
    if query.quotes and query.says("title") and query.says("slide"):
        higher = (other for other in lines if other.box[3] <= boxes.centre(line.box)[1])
        return sorted(higher, key=layout.letter_width, reverse=True)[:1]
    return layout.over(line, lines, _MAX_ROW_GAP_LINES) if query.says("above") else []


def unnamed_words(query: Query, line: Span) -> list[str]:
    """The line's words, as written, that are not in the question."""
    return [token for token in line.text.split() if not is_named(query, token)]


def is_named(query: Query, token: str) -> bool:
    """Whether a word on screen is in the question, or nearly."""
    named = [folded(word) for word in (*query.words, *query.unquoted)]
    parts = map(folded, words_of(token))
    return all(
        any(fuzz.ratio(part, word) >= _MIN_MATCH_PERCENT for word in named) for part in parts
    )


def crop_around(held: Sequence[Box], size: tuple[int, int]) -> Box:
    """A box of whole pixels around all of `held`, with a margin that leaves the next row out."""
    height = min(map(boxes.height, held))
    across, down = _MARGIN_ACROSS * height, _MARGIN_DOWN * height
    lefts, tops, rights, bottoms = zip(*held, strict=True)
    left = min(max(0, round(min(lefts) - across)), size[0] - 1)
    top = min(max(0, round(min(tops) - down)), size[1] - 1)
    right = max(min(size[0], round(max(rights) + across)), left + 1)
    bottom = max(min(size[1], round(max(bottoms) + down)), top + 1)
    return float(left), float(top), float(right), float(bottom)


def _holds(line: Span, quote: str) -> bool:
    text, wanted = folded(line.text), folded(quote)
    return 2 * len(text) > len(wanted) and fuzz.partial_ratio(wanted, text) >= _MIN_MATCH_PERCENT


def _beside(line: Span, lines: Sequence[Span]) -> list[Span]:
    return layout.right_of(line, lines, _MAX_BESIDE_GAP_LINES)[:1]


def _below(line: Span, lines: Sequence[Span]) -> list[Span]:
    return layout.under(line, lines, _MAX_ROW_GAP_LINES)
