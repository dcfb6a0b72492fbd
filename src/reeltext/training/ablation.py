"""The paper's Tables 6 and 7 for a fine-tune: the method, less one part at a time."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import polars as pl

from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.metrics.intervals import clustered_interval
from reeltext.metrics.paired import paired_difference
from reeltext.progress import say, taking_turns
from reeltext.study.experiments import ABLATIONS, Ablation, Arm
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.training.adapter import train_adapter
from reeltext.training.finetune import Finetune
from reeltext.training.long_inputs import long_trials

_METRICS = {"grounding": ("hit_5", "hit_30", "hit_60", "hit_120"), "needle": ("anls",)}
_EVALUATIONS = 30


def with_a_search(finetune: Finetune) -> Finetune:
    """Without a search there are no factors, and so no NUPI to take away."""
    if finetune.settings.nupi.evaluations:
        return finetune
    return Finetune.declare(finetune.study, finetune.name, {"nupi": {"evaluations": _EVALUATIONS}})


def twin_of(finetune: Finetune) -> Finetune:
    """The fine-tune that differs only in having no IT-RoPE, and so no search."""
    if finetune.settings.it_rope == "off":
        raise ReeltextError(
            f"{finetune.name} has no IT-RoPE to take away. Name a fine-tune that has it."
        )
    if not grounding_trials(finetune, None):
        raise ReeltextError(
            "No test video has a grounding question. Add some with `reeltext add FOLDER`."
        )
    changes = finetune.written | {"it_rope": "off", "nupi": {"evaluations": 0}}
    return Finetune.declare(finetune.study, f"{finetune.name}-no-it-rope", changes, afresh=True)


def grounding_trials(finetune: Finetune, model: str | None) -> list[Trial]:
    study, task = finetune.study, TASKS["grounding"]
    return [trial for domain in domains(study) for trial in plan_trials(study, task, domain, model)]


def ablate(finetune: Finetune, ask: Ask, processes: int = 1) -> pl.DataFrame:
    """Train and register the arms, ask them the test split, and write this fine-tune's rows."""
    study, name, twin = finetune.study, finetune.name, twin_of(finetune)
    train_adapter(twin, processes)
    models: dict[Arm, str] = {
        "full": name,
        "no_it_rope": twin.register().stem,
        "no_time_prompt": finetune.register(
            f"{name}-no-time-prompt", time_prompt="none", tasks=["grounding"]
        ).stem,
    }
    arms = {arm: (model, grounding_trials(finetune, model)) for arm, model in models.items()}
    rows = list(_table(name, TASKS["grounding"], arms, ask))

    if finetune.card().scheme.stretch is None:
        say(f"{name} has no RoPE factors, so NUPI is not ablated.")
    elif not (trials := long_trials(finetune, "test")):
        frames = finetune.settings.nupi.frames
        say(f"No test video is long enough for {frames} frames, so NUPI is not ablated.")
    else:
        plain = finetune.register(
            f"{name}-no-nupi", nupi=False, overflow="extrapolate", tasks=["needle"]
        )
        arms = {"full": (name, trials), "no_nupi": (plain.stem, trials)}
        rows += _table(name, TASKS["needle"], arms, ask)
    with taking_turns(study.finetunes / ".lock", "recording an ablation"):
        others = [row for row in study.read(ABLATIONS) if row.ablation != name]
        return study.write(ABLATIONS, others + rows).filter(ablation=name)


def _table(
    name: str, task: AnyTask, arms: Mapping[Arm, tuple[str, Sequence[Trial]]], ask: Ask
) -> Iterator[Ablation]:
    scores = {arm: _scores(task, model, trials, ask) for arm, (model, trials) in arms.items()}
    full = scores["full"]
    for arm, own in scores.items():
        if not own["id", "frames"].equals(full["id", "frames"]):
            raise ReeltextError(
                f"{arms[arm][0]} and {name} were not given the same questions and frames. "
                'Set overflow = "extrapolate", and no max_frames, in their files.'
            )
        lengths = sorted(set(own["window_minutes"].drop_nulls()))
        for minutes in [None, *lengths]:
            kept = pl.lit(True) if minutes is None else pl.col("window_minutes") == minutes
            rows, full_rows = own.filter(kept), full.filter(kept)
            for metric in _METRICS[task.name]:
                low, high = clustered_interval(rows[metric], rows["video"], 1) or (None, None)
                gap = None
                if arm != "full":
                    gap = paired_difference(rows[metric], full_rows[metric], rows["video"], 1)
                yield Ablation(
                    ablation=name,
                    arm=arm,
                    model=arms[arm][0],
                    task=task.name,
                    metric=metric,
                    window_minutes=minutes,
                    value=fmean(rows[metric]),
                    n=rows.height,
                    n_videos=rows["video"].n_unique(),
                    ci_low=low,
                    ci_high=high,
                    chance=fmean(rows[f"chance_{metric}"]),
                    frames=max(rows["frames"]),
                    unparsed=fmean(rows["seconds"].is_null()) if "seconds" in rows else None,
                    difference=gap.value if gap else None,
                    difference_low=gap.ci_low if gap else None,
                    difference_high=gap.ci_high if gap else None,
                )


def _scores(task: AnyTask, model: str, trials: Sequence[Trial], ask: Ask) -> pl.DataFrame:
    outcomes = ask(model, [trial.request for trial in trials], f"ablating {task.name}")
    cases, facts = [], []
    for trial, outcome in zip(trials, outcomes, strict=True):
        answer = outcome.answer
        if answer.status == "error":
            raise ReeltextError(f"{model} failed: {answer.detail}. Run the command again.")
        reply = None if answer.status in {"refused", "overflow"} else answer.reply
        cases.append(task.read(trial.item, trial.video, reply))
        facts.append(
            {
                "id": trial.item.id,
                "video": trial.video.source_hash,
                "window_minutes": trial.window_minutes,
                "frames": len(outcome.times),
            }
        )
    results = task.score_all(cases, [trial.item.id for trial in trials])
    rows = [fact | vars(result) for fact, result in zip(facts, results, strict=True)]
    return pl.DataFrame(rows, infer_schema_length=None)
