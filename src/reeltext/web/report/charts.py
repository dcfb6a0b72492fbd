"""Where the marks of each chart go. The templates draw them, so that any mark can be a link."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

_MARGIN_LEFT, _MARGIN_TOP, _MARGIN_BOTTOM = 48, 30, 46
_LABEL_WIDTH, _LABEL_HEIGHT = 180, 16
_INSET = 26
"""Keeps the first and the last mark off the axes."""


@dataclass(frozen=True)
class Scale:
    """An axis."""

    ticks: Sequence[float]

    @classmethod
    def around(cls, values: Sequence[float]) -> "Scale":
        """Round steps that take in zero and every value."""
        low, high = min([0.0, *values]), max([0.0, *values])
        span = high - low or 1.0
        unit = 10.0 ** math.floor(math.log10(span / 5))
        step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 5 + 1e-9)
        first, last = math.floor(low / step + 1e-9), math.ceil((low + span) / step - 1e-9)
        return cls([round(step * place, 12) for place in range(first, last + 1)])

    def share(self, value: float) -> float:
        """A value's position on the scale, from 0 at the first tick to 1 at the last."""
        span = self.ticks[-1] - self.ticks[0]
        return min(max((value - self.ticks[0]) / span, 0), 1) if span else 0.5


@dataclass(frozen=True)
class Track:
    """A score, its interval and its chance level, as shares of a line's length."""

    value: float
    low: float | None = None
    high: float | None = None
    chance: float | None = None

    @classmethod
    def on(cls, scale: Scale, value: float, *others: float | None) -> "Track":
        return cls(scale.share(value), *(None if x is None else scale.share(x) for x in others))


@dataclass(frozen=True)
class Bar:
    """One line of a bar chart."""

    label: str
    text: str
    track: Track
    link: str | None = None


@dataclass(frozen=True)
class Bars:
    """A bar chart."""

    title: str
    unit: str
    bars: Sequence[Bar]


@dataclass(frozen=True)
class Point:
    """A mark, with the ends of its interval."""

    x: float
    y: float
    low: float | None = None
    high: float | None = None
    link: str | None = None
    tip: str = ""


@dataclass(frozen=True)
class Series:
    """Points that one line joins."""

    name: str
    group: str
    points: Sequence[Point]
    label_y: float = 0.0


@dataclass(frozen=True)
class Plot:
    """A chart, in pixels. Series are named in a column at the right, where none overlap."""

    x_title: str
    y_title: str
    width: int
    height: int
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    series: Sequence[Series]
    left: int = _MARGIN_LEFT

    @property
    def right(self) -> int:
        return self.width - _LABEL_WIDTH

    @property
    def bottom(self) -> int:
        return self.height - _MARGIN_BOTTOM


def curves(
    series: Sequence[Series], ticks: Mapping[float, str], x_title: str, y_title: str
) -> Plot:
    """A plot of curves. Marks at one place are set a little apart, so their intervals show."""
    plot = _plot(series, ticks, Scale(list(ticks)).share, (x_title, y_title), width=760)
    models = [one.name for one in series if one.group != "chance"]
    step = min(5, 36 / max(len(models), 1))
    shifts = {name: step * (place - (len(models) - 1) / 2) for place, name in enumerate(models)}
    spread = [
        replace(one, points=[replace(p, x=p.x + shifts.get(one.name, 0)) for p in one.points])
        for one in plot.series
    ]
    return replace(plot, series=spread)


def scatter(series: Sequence[Series], unit: str, x_title: str, y_title: str) -> Plot:
    """A scatter plot with a logarithmic x axis, so every x is above 0. `unit` formats the ticks."""
    powers = [math.log10(point.x) for one in series for point in one.points]
    first, last = math.floor(min(powers)), math.floor(max(powers)) + 1
    steps = (1, 2, 5) if max(powers) - min(powers) < 1.5 else (1,)
    marks = {
        math.log10(step) + power: f"{step * 10.0**power:,.{max(-power, 0)}f}"
        for power in range(first, last + 1)
        for step in steps
    }
    low = max(mark for mark in marks if mark <= min(powers))
    high = min(mark for mark in marks if mark >= max(powers) and mark > low)
    within = [mark for mark in marks if low <= mark <= high]
    ticks = {10.0**mark: unit.format(marks[mark]) for mark in within[:: len(within) // 7 + 1]}
    scale, titles = Scale([low, high]), (f"{x_title}, log scale", y_title)
    return _plot(series, ticks, lambda x: scale.share(math.log10(x)), titles, width=520)


def lines(series: Sequence[Series], x_title: str, y_title: str) -> Plot:
    """A line plot whose x axis has whole numbers."""
    scale = Scale.around([point.x for one in series for point in one.points])
    ticks = {x: f"{x:,.0f}" for x in scale.ticks if x == round(x)}
    return _plot(series, ticks, scale.share, (x_title, y_title), width=640)


def _plot(
    series: Sequence[Series],
    x_ticks: Mapping[float, str],
    x_share: Callable[[float], float],
    titles: tuple[str, str],
    width: int,
) -> Plot:
    height = max(340, _MARGIN_TOP + _MARGIN_BOTTOM + _LABEL_HEIGHT * len(series))
    bottom, reach = height - _MARGIN_BOTTOM, width - _LABEL_WIDTH - _MARGIN_LEFT - 2 * _INSET
    points = [point for one in series for point in one.points]
    # An error rate's interval can be many times its value; one that long is cut at the axis.
    scale = Scale.around([y for p in points for y in (p.y, p.high) if y is not None])

    def across(x: float) -> float:
        return _MARGIN_LEFT + _INSET + reach * x_share(x)

    def up(y: float) -> float:
        return bottom - (bottom - _MARGIN_TOP) * scale.share(y)

    def placed(p: Point) -> Point:
        low, high = (None if y is None else up(y) for y in (p.low, p.high))
        return replace(p, x=across(p.x), y=up(p.y), low=low, high=high)

    drawn = [replace(one, points=[placed(point) for point in one.points]) for one in series]
    return Plot(
        *titles,
        width=width,
        height=height,
        x_ticks=[(across(x), label) for x, label in x_ticks.items()],
        y_ticks=[(up(y), f"{y:g}") for y in scale.ticks],
        series=_labelled(drawn, bottom),
    )


def _labelled(series: Sequence[Series], bottom: float) -> list[Series]:
    """The series with a height for each label: level with its last mark, if there is room."""
    ordered = sorted(series, key=lambda one: one.points[-1].y)
    labelled, floor = [], -math.inf
    for place, one in enumerate(ordered):
        ceiling = bottom - _LABEL_HEIGHT * (len(ordered) - 1 - place)
        level = min(max(one.points[-1].y, floor), ceiling)
        labelled.append(replace(one, label_y=level))
        floor = level + _LABEL_HEIGHT
    return labelled
