"""The paper's Tables 6 and 7 on real videos, with a control that is tuned on shuffled times.

Each fine-tune, search and answer is stored in the study, so a stopped run goes on where it was.
"""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import tomli_w

from benchmarks.joined_inputs import by_view, joined_stretches, joined_videos, seen_with
from reeltext.asking.request import Ask, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.files import write_text
from reeltext.formats.importing import import_file
from reeltext.method.scheme import Scaling
from reeltext.metrics.intervals import clustered_interval
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources, domains
from reeltext.study.settings import FORMAT
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.catalog import AnyTask
from reeltext.training.ablation import with_scaling
from reeltext.training.adapter import train_adapter, train_plan
from reeltext.training.factors import Search
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.answers import turn_for
from reeltext.training.instructions.example import INSTRUCTION_SET, Example
from reeltext.training.instructions.first_stage import texts_in
from reeltext.training.instructions.views import example_of
from reeltext.training.line_questions import STEP_SECONDS, line_trials
from reeltext.training.plan import TrainingPlan
from reeltext.training.scoring import score_trials
from reeltext.training.seeds import difference_over_seeds, reseeded

SPLITS = ("train", "val", "test")
_SHORT_RUN_SHARE = 0.25
"""Of the steps: for choosing a rate, and for the control, which has only a form to learn."""
_WARMUP = 0.04
_STRETCHES_A_VIDEO = 2
"""Scores differ most between videos, so more of one would hardly narrow an interval."""
_SEARCHED_TURNS = 48
_SCALINGS: dict[str, Scaling | None] = {
    "plain_rope": None,
    "pi": "pi",
    "yarn": "yarn",
    "full": "searched",
}
_TIME = re.compile(r"\d+(?:\.\d)?")

Row = dict[str, object]
Arm = tuple[Sequence[str], Sequence[Trial]]
"""An arm's models, one for each seed, and the trials that they are asked."""


@dataclass(frozen=True)
class Design:
    """The size of the experiment."""

    seeds: int
    steps: int
    rates: Sequence[float]
    """The learning rates that short runs choose from."""
    evaluations: int
    """The budget of each search for RoPE factors."""
    stretches: int = 56
    """The most stretches of the test videos that Table 6 asks about."""
    long_inputs: int = 2
    """The most inputs into which Table 7 joins them."""

    @property
    def short_steps(self) -> int:
        return math.ceil(_SHORT_RUN_SHARE * self.steps)


def prepare_study(root: Path, videos: Path, frames: int, questions: Path | None) -> StudyFolder:
    """A study of the videos in the folders `train`, `val` and `test`."""
    if missing := [split for split in SPLITS if not (videos / split).is_dir()]:
        raise ReeltextError(f"{videos} has no folder {missing[0]}. Sort the videos by source.")
    if not (root / "study.toml").exists():
        settings = {
            "format": FORMAT,
            "questions": {"templates": False, "picture_encoder": False},
            "needle": {"max_frames": frames, "window_minutes": [2]},
            "grounding": {"frames": frames, "max_tokens": 8, "time_prompt": "interleaved"},
            "instructions": {
                "turns": 14,
                "weights": {"video_text_cap": 0, "video_text_qa": 0, "elite_set": 0},
            },
        }
        write_text(root / "study.toml", tomli_w.dumps(settings))
    study = StudyFolder(root)
    for split in SPLITS:
        add_sources(study, [str(videos / split)], None, split)
    if questions:
        import_file("table", questions, study, videos=videos)
    return StudyFolder(root)


def run_experiment(study: StudyFolder, design: Design) -> list[Row]:
    """Train every arm on a study whose instruction set is built. Returns a row for each score."""
    timed = _test_lines(study, design.stretches)
    # Every arm keeps its last step: by the true validation loss, the control would keep its first.
    recipe = _recipe(study, design.steps, _best_rate(study, design)) | {"validations": 0}
    searched = recipe | {"nupi": {"evaluations": design.evaluations}}
    full = _trained(study, "full", recipe | {"it_rope": "even"}, design.seeds)
    plain = _trained(study, "no-it-rope", searched | {"it_rope": "off"}, design.seeds)
    short = recipe | {"it_rope": "off", "max_steps": design.short_steps}
    control = _trained(study, "shuffled", short, 1, ShuffledTimes)
    base, ask = [study.settings.training.model], Runner(study).ask
    names = [run.name for run in full]

    plain_names = [run.name for run in plain]
    arms: dict[str, Arm] = {
        "base": (base, timed),
        "full": (names, timed),
        "no_it_rope": (plain_names, timed),
        "no_time_prompt": (names[:1], [seen_with(trial, time_prompt="none") for trial in timed]),
        "shuffled_times": ([run.name for run in control], timed),
    }
    rows = list(_table("Table 6", Grounding(), "hit_5", arms, ask))
    if asked := [t for domain in domains(study) for t in plan_trials(study, Needle(), domain)]:
        arms = {"base": (base, asked), "full": (names, asked), "no_it_rope": (plain_names, asked)}
        rows += _table("Needle", Needle(), "anls", arms, ask)
    return [*rows, *_long_tables(plain[0], asked, timed, design)]


class ShuffledTimes(TrainingPlan):
    """The same examples, in which each time that is taught is that of a random frame."""

    @cached_property
    def examples(self) -> list[tuple[Example, View]]:
        true = TrainingPlan(self.finetune).examples
        return [(self._shuffled(example), view) for example, view in true]

    def _shuffled(self, example: Example) -> Example:
        if example.kind != Grounding.name:
            return example
        draw = Random(f"{self.finetune.settings.seed}/{example.id}")
        times = [f"{time:.1f}".removesuffix(".0") for time in example.times[1:] or example.times]
        replies = (draw.choice(times) if _TIME.fullmatch(r) else r for r in example.replies)
        return replace(example, id=f"{example.id}-shuffled", replies=tuple(replies))


def _long_tables(
    run: Finetune, asked: Sequence[Trial], timed: Sequence[Trial], design: Design
) -> Iterator[Row]:
    """Table 7: the needle questions and Table 6's, on inputs that pass the context."""
    study, frames = run.study, run.settings.nupi.frames
    _search_factors(run)
    texts = {text.video.video_id: text for text in texts_in(study, "test")}
    tables: list[tuple[AnyTask, str, Iterable[Trial]]] = [
        (Needle(), "anls", joined_videos(asked, frames, study)),
        (Grounding(), "hit_30", joined_stretches(timed, frames, design.long_inputs, texts)),
    ]
    models = {arm: [with_scaling(run, scaling)] for arm, scaling in _SCALINGS.items()}
    for task, metric, joined in tables:
        if trials := list(joined):
            arms = {arm: (names, trials) for arm, names in models.items()}
            yield from _table("Table 7", task, metric, arms, Runner(study).ask)
        else:
            say(f"Table 7 has no {task.name} questions: their videos do not fill {frames} frames.")


def _search_factors(run: Finetune) -> None:
    """Search on joined training videos, which have far more lines than questions."""
    study, frames = run.study, run.settings.nupi.frames
    texts = {text.video.video_id: text for text in texts_in(study, "train")}
    trials = list(joined_stretches(line_trials(study, "train", sys.maxsize), frames, 1, texts))
    trials = Random(run.settings.seed).sample(trials, min(len(trials), _SEARCHED_TURNS))
    settings = study.settings.instructions
    turns = [turn for t in trials if (turn := turn_for(Grounding(), t.item, t.request, settings))]
    example = example_of("video_time", [t.video for t in trials], turns, dialogue=False)
    samples = [(example, turns[0].view)]
    # Nothing is held out to choose a scaling by, since the table compares them all.
    scalings, _losses = Search(run, samples, samples).run()
    run.card().model_copy(update={"scalings": scalings}).write(run.adapter)


def _test_lines(study: StudyFolder, stretches: int) -> list[Trial]:
    """Questions on the stretches with the most new lines. All are long, so a guess seldom hits."""
    length = study.settings.grounding.frames * STEP_SECONDS
    if not (trials := line_trials(study, "test", sys.maxsize, min_seconds=length)):
        raise ReeltextError(f"No test video of {length:g} seconds or more shows new text.")
    by_video = defaultdict(list)
    for asked in by_view(trials):
        by_video[asked[0].item.video_id].append(asked)
    richest = (asked for own in by_video.values() for asked in own[:_STRETCHES_A_VIDEO])
    chosen = sorted(richest, key=len, reverse=True)[:stretches]
    return [trial for asked in chosen for trial in asked]


def _recipe(study: StudyFolder, steps: int, rate: float) -> dict[str, object]:
    epochs = math.ceil(steps / study.frame(INSTRUCTION_SET).height)
    return {"epochs": epochs, "max_steps": steps, "learning_rate": rate, "warmup": _WARMUP}


def _best_rate(study: StudyFolder, design: Design) -> float:
    """The learning rate whose short run ends with the lowest validation loss."""
    if len(design.rates) == 1:
        return design.rates[0]
    losses = {}
    for rate in design.rates:
        recipe = _recipe(study, design.short_steps, rate) | {"validations": 1}
        run = Finetune.declare(study, f"rate-{rate:g}", recipe, afresh=True)
        losses[rate] = train_adapter(run)["val_loss"][-1]
        if losses[rate] is None:
            raise ReeltextError("No validation video has text to choose a learning rate by.")
        say(f"A learning rate of {rate:g} gives a validation loss of {losses[rate]:.3f}.")
    return min(losses, key=losses.__getitem__)


def _trained(
    study: StudyFolder,
    name: str,
    recipe: Mapping[str, object],
    seeds: int,
    plan: type[TrainingPlan] = TrainingPlan,
) -> list[Finetune]:
    runs = reseeded(Finetune.declare(study, name, recipe, afresh=True), seeds)
    for run in runs:
        train_plan(plan(run))
        run.register()
    return runs


def _table(
    title: str, task: AnyTask, metric: str, arms: Mapping[str, Arm], ask: Ask
) -> Iterator[Row]:
    """A row for each arm, with its paired gaps from the first arm and from the full method."""
    scores = {
        arm: [score_trials(task, model, trials, ask) for model in models]
        for arm, (models, trials) in arms.items()
    }
    values = {arm: [run[metric] for run in runs] for arm, runs in scores.items()}
    first, items = next(iter(arms)), scores["full"][0]
    for arm, own in values.items():
        mean = np.mean(own, axis=0)
        low, high = clustered_interval(mean, items["video"], 1) or (None, None)
        row: Row = {"table": title, "arm": arm, "metric": metric, "n": items.height}
        row |= {"videos": items["video"].n_unique(), "chance": fmean(items[f"chance_{metric}"])}
        row |= {"value": float(mean.mean()), "low": low, "high": high}
        for name, other in (("over_first", first), ("over_full", "full")):
            gap = difference_over_seeds(own, values[other], items["video"])
            ends = (gap.value, gap.ci_low, gap.ci_high) if arm != other else (None,) * 3
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
        yield row
