"""The baselines: rows of the leaderboard that ask no model, and so are in every study."""

import json
from collections.abc import Sequence
from itertools import product
from random import Random

import polars as pl

from reeltext.asking.request import Outcome
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.predictions import prediction
from reeltext.evaluation.scores import Contestant, write_scores
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.models.protocol import Answer
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.baseline import Baseline, BaselineInput
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.rows import Prediction, Role

FREE_ROWS: dict[str, Role] = {
    baseline.name: baseline.role for task in TASKS.values() for baseline in task.baselines
}


def score_baselines(study: StudyFolder) -> None:
    """Write their predictions and scores."""
    for task, names in wanted(study).items():
        _write(study, TASKS[task], names)


def wanted(study: StudyFolder) -> dict[str, list[str]]:
    """The names of the baselines to compute, by task.

    They join each task that any model is scored on, or every task if no model is scored at all.
    """
    models = study.registry.registered()
    any_model = any(_has_scores(study, task, models) for task in TASKS.values())
    chosen = {}
    for task in TASKS.values():
        names = [baseline.name for baseline in task.baselines if baseline.name not in models]
        if names and (not any_model or _has_scores(study, task, [*models, *names])):
            chosen[task.name] = names
    return chosen


def counts(study: StudyFolder) -> pl.DataFrame:
    rows = [
        (task, name, study.frame(TASKS[task].scores, model=name).height)
        for task, names in wanted(study).items()
        for name in names
    ]
    return pl.DataFrame(rows, schema=["task", "model", "requests"], orient="row")


def _has_scores(study: StudyFolder, task: AnyTask, names: Sequence[str]) -> bool:
    keys = product(domains(study), names)
    return any(study.table_file(task.scores, domain=d, model=name).exists() for d, name in keys)


def _write(study: StudyFolder, task: AnyTask, names: Sequence[str]) -> None:
    planned = {domain: plan_trials(study, task, domain) for domain in domains(study)}
    cases = [task.case(t.item, t.video, None) for trials in planned.values() for t in trials]
    baselines = [baseline(cases) for baseline in task.baselines if baseline.name in names]
    for domain, trials in planned.items():
        answered = _answers(study, task, Guides(study, domain), baselines, trials)
        for baseline, rows in answered.items():
            keys = {"domain": domain, "model": baseline.name}
            if rows or study.table_file(task.scores, **keys).exists():
                study.write(task.predictions, (row for _, row in rows), **keys)
                reader = {study.settings.timeline.engine} if baseline.uses_ocr else set()
                contestant = Contestant(baseline.name, baseline.role, itself=frozenset(reader))
                write_scores(study, task, domain, contestant, [trial for trial, _ in rows])


def _answers(
    study: StudyFolder,
    task: AnyTask,
    guides: Guides,
    baselines: Sequence[Baseline],
    trials: Sequence[Trial],
) -> dict[Baseline, list[tuple[Trial, Prediction]]]:
    """Each baseline's answers. They are made trial by trial, to index each timeline only once."""
    settings = json.dumps(study.settings.model_dump(include={"preset", "seed", task.name}))
    answered: dict[Baseline, list[tuple[Trial, Prediction]]] = {each: [] for each in baselines}
    for trial, baseline in product(trials, baselines):
        times = trial.request.view.times
        timeline = guides.index(trial.video) if trial.video.build else None
        draw = Random(f"{study.settings.seed}/{trial.item.id}/{trial.window_minutes}")
        given = BaselineInput(trial.item, trial.video, trial.window, times, timeline, draw)
        if (reply := baseline.reply(given)) is not None:
            outcome = Outcome(Answer("ok", reply), times if baseline.uses_frames else ())
            answered[baseline].append((trial, prediction(trial, outcome, settings)))
    return answered
