"""Asks a model one task's trials in one domain."""

import json
from collections.abc import Sequence

import polars as pl

from reeltext.asking.cut_off import CutOff
from reeltext.asking.fitting import as_model_sees
from reeltext.asking.request import Outcome
from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.subset import sample_order
from reeltext.evaluation.trials import Trial, plan_trials, read_imported_videos, settings_for
from reeltext.models.spec import ElsewhereSpec, ModelSpec
from reeltext.progress import say
from reeltext.steps.freshness import predictions_stamp
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.rows import Prediction


def predict(
    study: StudyFolder,
    runner: Runner,
    task: AnyTask,
    domain: str,
    model: str,
    sample: int | None = None,
) -> pl.DataFrame:
    """Write the predictions partition; with `sample`, for that many of the task's items.

    The model's floor and ceiling are asked after it, and have partitions of their own.
    """
    stamp = predictions_stamp(study, task, domain, model)
    if sample is None and stamp.holds():
        return study.frame(task.predictions, domain=domain, model=model)
    spec = study.registry.find(model).spec
    if spec.guided and task.name in spec.tasks:
        stamp.complete = read_imported_videos(study, task, domain)
    trials = plan_trials(study, task, domain, model)
    if sample is not None:
        chosen = set(sample_order(study, task)[:sample])
        stamp.complete &= all(trial.item.id in chosen for trial in trials)
        trials = [trial for trial in trials if trial.item.id in chosen]
    if isinstance(spec, ElsewhereSpec):
        imported = {row.key: row for row in study.imported(task.predictions, model)}
        rows = [imported[trial.key] for trial in trials if trial.key in imported]
    else:
        settings = recorded_settings(study.settings, spec, task)
        watched = stamp.watching(runner.ask_for_scoring)

        def rows_of(asked: Sequence[Trial], outcomes: Sequence[Outcome]) -> list[Prediction]:
            return [prediction(*pair, settings, spec) for pair in zip(asked, outcomes, strict=True)]

        def ask(asked: Sequence[Trial], label: str) -> list[Prediction]:
            return rows_of(asked, watched(model, [trial.request for trial in asked], label))

        try:
            rows = ask(trials, f"{domain}, {task.name}")
        except CutOff as stop:  # The report can then show what the model wrote instead.
            study.write(
                task.predictions, rows_of(trials, stop.outcomes), domain=domain, model=model
            )
            raise
        for reference in controls_of(study, task, domain, model, trials):
            keys = {"domain": domain, "model": reference.name}
            if reference.trials or study.table_file(task.predictions, **keys).exists():
                label = f"{domain}, {task.name}, {reference.role}"
                study.write(task.predictions, ask(reference.trials, label), **keys)
    if any(row.engine.startswith("plain") for row in rows):
        say(f"{model} has no adapter for the packed engine, so it ran on the plain, slower path.")
    return stamp.put_on(study.write(task.predictions, rows, domain=domain, model=model))


def recorded_settings(settings: Settings, spec: ModelSpec, task: AnyTask) -> str:
    settings = settings_for(settings, spec)
    shared = settings.model_dump(include={"preset", "seed", "frames", task.name})
    shared |= task.protocol(settings) if task.options else {}
    own = {"provider", "model", "overflow", "max_frames", "blind", "frame_size", "slices"}
    own |= {"guided", "adapter", "system_prompt"}
    own |= {"thinking", "reasoning_tokens"} & spec.model_fields_set
    return json.dumps(shared | {"model": spec.model_dump(include=own, exclude_none=True)})


def prediction(
    trial: Trial, outcome: Outcome, settings: str, spec: ModelSpec | None = None
) -> Prediction:
    answer, view = outcome.answer, trial.request.view
    width, height = answer.view_size or (None, None)
    return Prediction(
        id=trial.item.id,
        video_id=trial.video.video_id,
        window_minutes=trial.window_minutes,
        request_key=trial.request.key,
        prompt=trial.request.prompt,
        status=answer.status,
        reply=answer.reply,
        detail=answer.detail,
        fit=outcome.fit,
        times=outcome.times,
        crops=view.only(outcome.times).crops,
        max_side=(as_model_sees(view, spec) if spec else view).max_side,
        n_frames=len(outcome.times),
        frame_width=width,
        frame_height=height,
        input_tokens=answer.usage.input_tokens,
        output_tokens=answer.usage.output_tokens,
        usd=answer.usage.usd,
        elapsed=answer.seconds or None,
        engine=answer.engine,
        settings=settings,
        reasoning=answer.reasoning,
        reasoning_tokens=answer.usage.reasoning_tokens,
    )
