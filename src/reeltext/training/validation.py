"""Whether a fine-tune helped: it and its base model are scored on the `val` split."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import polars as pl

from reeltext.asking.request import Ask
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.files import content_key
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.metrics.paired import paired_difference
from reeltext.study.experiments import VALIDATION_SCORES, ValidationScore
from reeltext.study.manifest import domains
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.catalog import AnyTask
from reeltext.training.finetune import Finetune
from reeltext.training.line_questions import line_trials
from reeltext.training.scoring import score_trials

_MAX_VIEWS = 16
"""For each task. Each view's frames must be encoded and prefilled, whatever its questions."""
_SUBJECTS = {Grounding.name: "saying when a text appears", Needle.name: "answering questions"}


def validate(finetune: Finetune, ask: Ask) -> pl.DataFrame:
    """Ask both models the very same requests, and write a row for each task that has any."""
    study, name = finetune.study, finetune.name
    needles = [
        trial
        for domain in domains(study)
        for trial in plan_trials(study, Needle(), domain, name, split="val")
    ]
    asked: list[tuple[AnyTask, str, list[Trial]]] = [
        (Grounding(), "hit_5", line_trials(study, "val", _MAX_VIEWS)),
        (Needle(), "anls", _on_few_views(needles)),
    ]
    rows = [_compared(finetune, task, metric, some, ask) for task, metric, some in asked if some]
    return study.write(VALIDATION_SCORES, rows, finetune=name)


def verdicts(finetune: Finetune) -> Iterator[str]:
    """A plain sentence for each task, or one that says why there is none."""
    name, base = finetune.name, finetune.settings.model
    if not (rows := finetune.study.read(VALIDATION_SCORES, finetune=name)):
        yield (
            f"It is not known whether {name} is better than {base}, because no validation video "
            "has text to ask about. Add some with `reeltext add FOLDER --split val`."
        )
    for row in rows:
        subject = _SUBJECTS[row.task]
        scores = f"{row.tuned:.2f} against {row.base:.2f} on {row.n:,} validation questions"
        if row.gap_low is None or row.gap_high is None:
            yield (
                f"At {subject}, {name} and {base} score {scores}. It takes {MIN_CLUSTERS} "
                f"validation videos to tell a gap from luck, and these are from {row.n_videos}."
            )
            continue
        gap = f"a gap of {row.gap:+.2f} ({row.gap_low:+.2f} to {row.gap_high:+.2f})"
        if row.gap_low <= 0 <= row.gap_high:
            yield f"At {subject}, {name} cannot be told from {base}: {scores}, {gap}."
            continue
        rank = "better" if row.gap > 0 else "worse"
        yield f"At {subject}, {name} is {rank} than {base}: {scores}, {gap}."
        if row.gap > 0 and not row.beats_chance:
            yield (
                f"That is not clearly above a guess ({row.chance:.2f}), so it may have learnt "
                "only the form of an answer."
            )


def _on_few_views(trials: Sequence[Trial]) -> list[Trial]:
    views = sorted({trial.request.view.key for trial in trials}, key=content_key)[:_MAX_VIEWS]
    return [trial for trial in trials if trial.request.view.key in views]


def _compared(
    finetune: Finetune, task: AnyTask, metric: str, trials: Sequence[Trial], ask: Ask
) -> ValidationScore:
    tuned, base = (
        score_trials(task, model, trials, ask) for model in (finetune.name, finetune.settings.model)
    )
    chance, videos = tuned[f"chance_{metric}"].fill_null(0.0), tuned["video"]
    gap = paired_difference(tuned[metric], base[metric], videos, 1)
    over_chance = paired_difference(tuned[metric], chance, videos, 1)
    return ValidationScore(
        task=task.name,
        metric=metric,
        n=gap.n,
        n_videos=gap.n_videos,
        chance=fmean(chance),
        base=fmean(base[metric]),
        tuned=fmean(tuned[metric]),
        gap=gap.value,
        gap_low=gap.ci_low,
        gap_high=gap.ci_high,
        beats_chance=over_chance.real and over_chance.value > 0,
    )
