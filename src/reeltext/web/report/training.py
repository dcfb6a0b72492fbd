"""Plots of a fine-tune, written beside the report."""

from pathlib import Path
from statistics import fmean
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reeltext.files import replacing
from reeltext.study.experiments import CHANNEL_SCORES, TRAINING_LOSS
from reeltext.study.folder import StudyFolder

_COLOURS = {"temporal": "#2563eb", "flat": "#d97706"}
_POINTS = 20
_STYLE: dict[Any, Any] = {
    # Labels stay text: the browser finds their glyphs, and a dollar sign starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "reeltext",
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@matplotlib.rc_context(_STYLE)
def plot_loss(study: StudyFolder, name: str) -> Path:
    """Each step's loss, and its running mean, stage by stage."""
    rows = study.read(TRAINING_LOSS, finetune=name)
    figure = Figure((7.0, 2.8), layout="constrained")
    axes = figure.add_subplot()
    for stage in sorted({row.stage for row in rows}):
        steps, losses = zip(*((r.step, r.loss) for r in rows if r.stage == stage), strict=True)
        span = max(1, len(steps) // _POINTS)
        means = [fmean(losses[max(0, end - span) : end]) for end in range(1, len(steps) + 1)]
        label = f"stage {stage}" + (f", mean of {span} steps" if span > 1 else "")
        (line,) = axes.plot(steps, means, label=label)
        axes.plot(steps, losses, ".", color=line.get_color(), alpha=0.3, markersize=3)
    axes.set(title=name, xlabel="step", ylabel="loss, in nats a token", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if rows:
        axes.legend()
    return _save(figure, study.report / f"loss-{name}.svg")


@matplotlib.rc_context(_STYLE)
def plot_attention(study: StudyFolder, name: str) -> Path:
    """The paper's Figure 5, beside the same channels of the adapter that has no IT-RoPE."""
    rows = study.read(CHANNEL_SCORES, finetune=name)
    figure = Figure((7.6, 3.3), layout="constrained")
    panels = {"mean": "mean score", "spread": "standard deviation over the frames' tokens"}
    for axes, (column, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for arm, style, words in (("full", "-", ""), ("no_it_rope", ":", ", without IT-RoPE")):
            for channels, colour in _COLOURS.items():
                own = [row for row in rows if (row.arm, row.channels) == (arm, channels)]
                values = [getattr(row, column) for row in own]
                label = f"{channels} channels{words}"
                axes.plot([row.layer for row in own], values, style, color=colour, label=label)
        axes.set(xlabel="layer", title=title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.suptitle(f"{name}: attention from the reply to the frames, before the softmax")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return _save(figure, study.report / f"attention-{name}.svg")


def _save(figure: Figure, path: Path) -> Path:
    with replacing(path) as scratch:
        figure.savefig(scratch, format="svg", metadata={"Date": None})
    return path
