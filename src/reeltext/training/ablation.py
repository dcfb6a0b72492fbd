"""The paper's Tables 6 and 7 for a fine-tune: the method, less one part at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, product
from statistics import fmean

import numpy as np
import polars as pl

from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.method.scheme import Scaling
from reeltext.metrics.intervals import clustered_interval
from reeltext.progress import say, taking_turns
from reeltext.study.experiments import ABLATIONS, Ablation, Arm
from reeltext.study.manifest import domains
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.catalog import AnyTask
from reeltext.training.adapter import train_adapter
from reeltext.training.factors import search_factors
from reeltext.training.finetune import Finetune
from reeltext.training.long_inputs import long_trials
from reeltext.training.scoring import score_trials
from reeltext.training.seeds import difference_over_seeds, reseeded

_DEFAULT_NUPI_EVALUATIONS = 30


def with_a_search(finetune: Finetune) -> Finetune:
    """The fine-tune with a budget for the search, without which there is no NUPI to take away."""
    if finetune.settings.nupi.evaluations:
        return finetune
    return Finetune.declare(
        finetune.study, finetune.name, {"nupi": {"evaluations": _DEFAULT_NUPI_EVALUATIONS}}
    )


def with_it_rope(finetune: Finetune) -> Finetune:
    """The fine-tune with the paper's IT-RoPE, unless its file says otherwise or it was begun."""
    is_chosen = "it_rope" in finetune.written or finetune.settings.it_rope != "off"
    if is_chosen or finetune.folder.exists():
        return finetune
    return Finetune.declare(finetune.study, finetune.name, {"it_rope": "even"})


def twin_of(finetune: Finetune) -> Finetune:
    """The fine-tune that differs only in whether it has IT-RoPE. It gets no search."""
    if not grounding_trials(finetune, None):
        raise ReeltextError(
            "No test video has a grounding question. Add some with `reeltext add FOLDER`."
        )
    is_plain = finetune.settings.it_rope == "off"
    it_rope, suffix = ("even", "it-rope") if is_plain else ("off", "no-it-rope")
    changes = finetune.written | {"it_rope": it_rope, "nupi": {"evaluations": 0}}
    return Finetune.declare(finetune.study, f"{finetune.name}-{suffix}", changes, afresh=True)


def with_and_without_it_rope(finetune: Finetune) -> tuple[Finetune, Finetune]:
    twin = twin_of(finetune)
    return (twin, finetune) if finetune.settings.it_rope == "off" else (finetune, twin)


def with_scaling(finetune: Finetune, scaling: Scaling | None) -> str:
    """Register the fine-tune with one scaling of RoPE, or with none. Returns the model's name."""
    name = f"{finetune.name}-{scaling or 'no-nupi'}"
    settings = {"nupi": scaling or False, "overflow": "extrapolate", "tasks": [Needle.name]}
    return finetune.register(name, **settings).stem


def grounding_trials(finetune: Finetune, model: str | None) -> list[Trial]:
    study, task = finetune.study, Grounding()
    return [trial for domain in domains(study) for trial in plan_trials(study, task, domain, model)]


def ablate(finetune: Finetune, ask: Ask, processes: int = 1) -> pl.DataFrame:
    """Train and register the arms, ask them the test split, and write this fine-tune's rows."""
    study, name = finetune.study, finetune.name
    runs = reseeded(finetune, finetune.settings.ablation_seeds)
    timed: dict[Arm, list[str]] = defaultdict(list)
    for run in runs:
        if run is not finetune:
            train_adapter(run, processes)
            search_factors(run)
        train_adapter(twin_of(run), processes)
        full, plain = with_and_without_it_rope(run)
        untold = full.register(
            f"{full.name}-no-time-prompt", time_prompt="none", tasks=[Grounding.name]
        )
        timed["full"].append(full.register().stem)
        timed["no_it_rope"].append(plain.register().stem)
        timed["no_time_prompt"].append(untold.stem)
    rows = list(_table(name, Grounding(), timed, partial(grounding_trials, finetune), ask))

    if not finetune.card().scalings:
        say(f"{name} has no RoPE factors, so NUPI is not ablated.")
    elif not (trials := long_trials(finetune, "test")):
        frames = finetune.settings.nupi.frames
        say(f"No test video is long enough for {frames} frames, so NUPI is not ablated.")
    else:
        long: dict[Arm, list[str]] = {
            "full": [with_scaling(run, "searched") for run in runs],
            "no_nupi": [with_scaling(run, None) for run in runs],
        }
        rows += _table(name, Needle(), long, lambda _model: trials, ask)
    with taking_turns(study.finetunes / ".lock", "recording an ablation"):
        others = [row for row in study.read(ABLATIONS) if row.ablation != name]
        return study.write(ABLATIONS, others + rows).filter(ablation=name)


def _table(
    name: str,
    task: AnyTask,
    arms: Mapping[Arm, Sequence[str]],
    trials_of: Callable[[str], Sequence[Trial]],
    ask: Ask,
) -> Iterator[Ablation]:
    """The cells of one table. `arms` has each arm's models, one for each seed."""
    scores: dict[str, pl.DataFrame] = {}
    first = arms["full"][0]
    for model in chain.from_iterable(arms.values()):
        scores[model] = score_trials(task, model, trials_of(model), ask)
        if not scores[model]["id", "frames"].equals(scores[first]["id", "frames"]):
            raise ReeltextError(
                f"{model} and {first} were not given the same questions and frames. "
                'Set overflow = "extrapolate", and no max_frames, in their files.'
            )
    lengths = sorted(set(scores[first]["window_minutes"].drop_nulls()))
    # The paper gives grounding at every tolerance, and the needle by ANLS alone.
    metrics = task.listed_metrics() if task.asks_for_time else task.metrics[:1]
    for (arm, models), minutes, metric in product(arms.items(), [None, *lengths], metrics):
        kept = pl.lit(True) if minutes is None else pl.col("window_minutes") == minutes
        own, full = ([scores[m].filter(kept) for m in side] for side in (models, arms["full"]))
        values, full_values = ([run[metric.name] for run in side] for side in (own, full))
        items, pooled = own[0], pl.concat(own, how="vertical_relaxed")
        low, high = clustered_interval(np.mean(values, axis=0), items["video"], 1) or (None, None)
        gap = None if arm == "full" else difference_over_seeds(values, full_values, items["video"])
        yield Ablation(
            ablation=name,
            arm=arm,
            model=models[0],
            task=task.name,
            metric=metric.name,
            window_minutes=minutes,
            value=fmean(pooled[metric.name]),
            n=items.height,
            n_videos=items["video"].n_unique(),
            ci_low=low,
            ci_high=high,
            chance=fmean(items[metric.chance]),
            frames=max(items["frames"]),
            unparsed=fmean(pooled[task.parsed].is_null()) if task.parsed else None,
            difference=gap.value if gap else None,
            difference_low=gap.ci_low if gap else None,
            difference_high=gap.ci_high if gap else None,
            seeds=len(models),
        )
