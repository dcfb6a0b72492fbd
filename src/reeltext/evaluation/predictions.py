"""Asks a model one task's trials in one domain."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from reeltext.agent.episode import Episode, run_episodes
from reeltext.asking.cut_off import CutOff
from reeltext.asking.fitting import answerer_key, as_model_sees
from reeltext.asking.request import Outcome
from reeltext.asking.runner import Runner
from reeltext.evaluation.agents import episodes_of
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.subset import Subset
from reeltext.evaluation.trials import (
    Trial,
    keep_chosen_frames,
    plan_trials,
    read_imported_videos,
    settings_for,
    with_reworded,
)
from reeltext.models.hosted.thinking import temperature
from reeltext.models.protocol import UNANSWERED
from reeltext.models.spec import ElsewhereSpec, HostedSpec, ModelSpec, SampledSpec
from reeltext.progress import say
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
    subset: Subset | None = None,
) -> bool:
    """Write the predictions partition. Returns whether every trial now has an answer.

    The model's floor and ceiling are asked after it, and have partitions of their own.
    """
    spec, subset = study.registry.find(model).spec, subset or Subset()
    searches = (spec.guided or spec.agent) and task.name in spec.tasks
    complete = not searches or read_imported_videos(study, task, domain)
    planned = plan_trials(study, task, domain, model)
    trials = subset.select(study, task, planned)
    if isinstance(spec, ElsewhereSpec):
        imported = {row.key: row for row in study.imported(task.predictions, model)}
        rows = [imported[trial.key] for trial in with_reworded(planned) if trial.key in imported]
        study.write(task.predictions, rows, domain=domain, model=model)
        return complete
    settings = recorded_settings(study.settings, spec, task)
    # A subset limits what is asked. The answers that other items already have stay.
    others = {trial.item.id for trial in planned} - {trial.item.id for trial in trials}

    def write(name: str, new: Iterable[Prediction]) -> list[Prediction]:
        stored = study.read(task.predictions, domain=domain, model=name) if others else []
        answerer = answerer_key(study.registry.find(model))  # Its weights are now at hand.
        rows = [replace(row, answerer=answerer) for row in new]
        kept = [row for row in stored if row.id in others]
        study.write(task.predictions, kept + rows, domain=domain, model=name)
        return rows

    row_of = partial(prediction, settings=settings, spec=spec)

    def ask(name: str, asked: Sequence[Trial], label: str) -> list[Prediction]:
        if spec.agent:
            episodes = episodes_of(study, Guides(study, domain), task, asked, spec.agent)
            run_episodes(episodes, partial(runner.ask_for_scoring, model), label)
            ended = zip(asked, episodes, strict=True)
            return write(name, (_with_steps(row_of(t, e.result()), e) for t, e in ended))
        keep_chosen_frames(study, domain, asked)
        try:
            outcomes = runner.ask_for_scoring(model, [trial.request for trial in asked], label)
        except CutOff as stop:  # The report can then show what the model wrote instead.
            write(name, map(row_of, asked, stop.outcomes))
            raise
        return write(name, map(row_of, asked, outcomes))

    rows = ask(model, with_reworded(trials), f"{domain}, {task.name}")
    for control in controls_of(study, task, domain, model, trials):
        file = study.table_file(task.predictions, domain=domain, model=control.name)
        if control.trials or file.exists():
            rows += ask(control.name, control.trials, f"{domain}, {task.name}, {control.role}")
    if any(row.engine.startswith("plain") for row in rows):
        say(f"{model} has no adapter for the packed engine, so it ran on the plain, slower path.")
    return (
        complete
        and len(trials) == len(planned)
        and all(row.status not in UNANSWERED for row in rows)
    )


def _with_steps(row: Prediction, episode: Episode) -> Prediction:
    return replace(
        row,
        steps=episode.steps_json,
        cited_time=episode.cited_time,
        max_side=episode.settings.frame_size,
    )


def recorded_settings(settings: Settings, spec: ModelSpec, task: AnyTask) -> str:
    settings = settings_for(settings, spec)
    shared = settings.model_dump(include={"preset", "seed", "frames", task.name})
    shared |= task.protocol(settings) if task.options else {}
    own = {"provider", "model", "overflow", "max_frames", "blind", "frame_size", "slices"}
    own |= {"guided", "agent", "adapter", "system_prompt"}
    own |= {"thinking", "reasoning_tokens", "input"} & spec.model_fields_set
    model = spec.model_dump(include=own, exclude_none=True)
    if isinstance(spec, SampledSpec) and (spec.repeats > 1 or spec.effective_temperature):
        sent = temperature(spec) if isinstance(spec, HostedSpec) else spec.effective_temperature
        model |= {"repeats": spec.repeats, "temperature": sent}
    return json.dumps(shared | {"model": model})


def prediction(
    trial: Trial, outcome: Outcome, settings: str, spec: ModelSpec | None = None
) -> Prediction:
    answer, view = outcome.answer, trial.request.view
    width, height = answer.view_size or (None, None)
    return Prediction(
        id=trial.item.id,
        video_id=trial.video.video_id,
        window_minutes=trial.window_minutes,
        replicate=trial.request.replicate,
        cited_time=trial.request.cited_time,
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
        served_by=answer.served_by,
        settings=settings,
        reasoning=answer.reasoning,
        reasoning_tokens=answer.usage.reasoning_tokens,
    )
