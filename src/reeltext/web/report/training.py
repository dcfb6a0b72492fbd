"""Plots of a fine-tune, written beside the report as files that stand alone."""

from collections.abc import Iterator, Sequence
from math import isfinite
from pathlib import Path
from statistics import fmean

from reeltext.files import write_text
from reeltext.study.experiments import CHANNEL_SCORES, TRAINING_LOSS
from reeltext.study.folder import StudyFolder
from reeltext.web.report import charts
from reeltext.web.report.charts import Plot, Point, Series
from reeltext.web.report.rendering import render

_WINDOWS = 20
_MAX_POINTS = 400


def plot_all(study: StudyFolder) -> Iterator[str]:
    """Draw every fine-tune's plots from its tables. Yields their names."""
    for name in study.frame(TRAINING_LOSS)["finetune"].unique():
        yield plot_loss(study, name).name
    for name in study.frame(CHANNEL_SCORES)["finetune"].unique():
        yield plot_attention(study, name).name


def plot_loss(study: StudyFolder, name: str) -> Path:
    """The running mean of the loss, stage by stage."""
    rows, series = study.read(TRAINING_LOSS, finetune=name), []
    for stage in sorted({row.stage for row in rows}):
        own = [row for row in rows if row.stage == stage and isfinite(row.loss)]
        span = max(1, len(own) // _WINDOWS)
        ends = range(len(own), 0, -(len(own) // _MAX_POINTS + 1))
        points = [
            Point(own[end - 1].step, fmean(row.loss for row in own[max(0, end - span) : end]))
            for end in reversed(ends)
        ]
        if points:
            series.append(Series(f"stage {stage}" + f", mean of {span}" * (span > 1), "", points))
    plot = charts.lines(series, "step", "loss, in nats a token")
    return _save(study.report / f"loss-{name}.svg", name, [plot])


def plot_attention(study: StudyFolder, name: str) -> Path:
    """The paper's Figure 5, beside the same channels of the adapter that has no IT-RoPE."""
    rows, plots = study.read(CHANNEL_SCORES, finetune=name), []
    for column, title in (("mean", "mean score"), ("spread", "standard deviation over tokens")):
        series = [
            Series(
                f"{channels} channels" if arm == "full" else f"{channels}, no IT-RoPE",
                "" if arm == "full" else "dashed",
                [
                    Point(row.layer, getattr(row, column))
                    for row in rows
                    if (row.arm, row.channels) == (arm, channels)
                ],
            )
            for arm, channels in dict.fromkeys((row.arm, row.channels) for row in rows)
        ]
        plots.append(charts.lines(series, "layer", title))
    title = f"{name}: attention from the reply to the frames, before the softmax"
    return _save(study.report / f"attention-{name}.svg", title, plots)


def _save(path: Path, title: str, plots: Sequence[Plot]) -> Path:
    write_text(path, render("figure.svg.jinja", title=title, plots=plots))
    return path
