"""Where the lines of one frame stand to each other."""

from collections.abc import Iterable

from reeltext.text.boxes import centre, height, width
from reeltext.text.span import Box, Span


def letter_width(span: Span) -> float:
    return width(span.box) / max(1, len(span.text))


def shares_row(one: Box, other: Box) -> bool:
    shared = min(one[3], other[3]) - max(one[1], other[1])
    return shared > 0.5 * min(height(one), height(other))


def shares_column(one: Box, other: Box) -> bool:
    return min(one[2], other[2]) > max(one[0], other[0])


def overlaps(one: Box, other: Box) -> bool:
    return shares_row(one, other) and shares_column(one, other)


def right_of(span: Span, lines: Iterable[Span], reach: float) -> list[Span]:
    """The lines on its row that start within `reach` of its own heights, nearest first."""
    row = (line for line in lines if line is not span and shares_row(span.box, line.box))
    edge = span.box[2]
    near = (line for line in row if -1 < (line.box[0] - edge) / height(span.box) <= reach)
    return sorted(near, key=lambda line: line.box[0])


def left_of(span: Span, lines: Iterable[Span], reach: float) -> list[Span]:
    near = (line for line in lines if right_of(line, [span], reach))
    return sorted(near, key=lambda line: -line.box[2])


def under(span: Span, lines: Iterable[Span], reach: float) -> list[Span]:
    """The lines of the next row down in its column, if that is within `reach` of its heights."""
    below = [
        line
        for line in lines
        if shares_column(span.box, line.box)
        and not shares_row(span.box, line.box)
        and span.box[1] < line.box[1] <= span.box[3] + reach * height(span.box)
    ]
    first = min(below, key=lambda line: line.box[1], default=span)
    return [line for line in below if shares_row(first.box, line.box)]


def over(span: Span, lines: Iterable[Span], reach: float) -> list[Span]:
    """The lines that it stands under, within `reach` of their heights."""
    return [line for line in lines if under(line, [span], reach)]


def region(box: Box, frame_width: int, frame_height: int) -> str:
    """A place in words, such as "top left"."""
    across, down = centre(box)[0] / frame_width, centre(box)[1] / frame_height
    row = "top" if down < 1 / 3 else "bottom" if down > 2 / 3 else ""
    column = "left" if across < 0.4 else "right" if across > 0.6 else "centre"
    return f"{row} {column}".strip()
