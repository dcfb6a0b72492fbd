"""Scores stored predictions against the items as they stand now."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import polars as pl

from reeltext.asking.fitting import answerer_key
from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError
from reeltext.evaluation.controls import Control, controls_of, role_of
from reeltext.evaluation.trials import Trial, names_of, plan_trials, with_reworded
from reeltext.metrics.reasoning import split_reasoning
from reeltext.models.protocol import UNANSWERED
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question
from reeltext.study.tags import tags_of
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.diagnosis import right_moments
from reeltext.tasks.rows import CITING, Prediction, Reply, Role
from reeltext.tasks.task import GROUNDED_ACCURACY, JudgedCase

_COSTS = ("input_tokens", "output_tokens", "reasoning_tokens", "usd")


@dataclass(frozen=True)
class Contestant:
    """A row that is scored: a model, a baseline or a control."""

    name: str
    role: Role
    itself: frozenset[str]
    """Every name under which it may have helped to build or to judge."""
    reference_to: str | None = None
    judge: str | None = None
    answerer: str | None = None
    """The model as it is now. What it answered before an edit does not count."""


def score(study: StudyFolder, ask: Ask, task: AnyTask, domain: str, model: str) -> pl.DataFrame:
    """Write a row for every trial of the model, of its floor and of its ceiling.

    One with an error, or never asked, has null scores. The floor is not judged.
    """
    entry, judge = study.registry.find(model), study.settings.judge
    spec, answerer = entry.spec, answerer_key(entry)
    trials = plan_trials(study, task, domain, model)
    itself = frozenset(names_of(study, spec))
    floor, ceiling = controls_of(study, task, domain, model, trials)
    judging = partial(_judged_if_possible, task, ask, judge) if judge else None
    reads = _reads_alone(study, task.reader, task, domain, ceiling, answerer) if task.reader else {}
    for control in (floor,) if task.reader else (floor, ceiling):
        if not study.table_file(task.predictions, domain=domain, model=control.name).exists():
            continue
        beside = Contestant(control.name, control.role, itself, model, answerer=answerer)
        if control is floor:
            write_scores(study, task, domain, beside, control.trials)
        else:
            # Causes compare this row with the model's own, so one score must decide both.
            beside = replace(beside, judge=judge)
            alone = write_scores(study, task, domain, beside, control.trials, judging=judging)
            reads = dict(alone.drop_nulls("missed").select("id", ~pl.col("missed")).rows())
    own = Contestant(model, role_of(spec), itself, judge=judge, answerer=answerer)
    return write_scores(study, task, domain, own, trials, reads=reads, judging=judging)


def write_scores(
    study: StudyFolder,
    task: AnyTask,
    domain: str,
    contestant: Contestant,
    trials: Sequence[Trial],
    *,
    reads: Mapping[str, bool] | None = None,
    judging: Callable[[list[Any]], list[Any]] | None = None,
) -> pl.DataFrame:
    """Score one row's stored replies in one domain, and write its table.

    `reads` says, by item, whether the model answers from the evidence frame alone.
    """
    asked = with_reworded(trials)
    found = _replies(study, task, domain, contestant.name, asked, contestant.answerer)
    reply_to = {trial.key: reply for trial, reply in zip(asked, found, strict=True)}
    replies = [reply_to[trial.key] for trial in trials]
    cases = [
        _case(task, trial, reply, [reply_to[further.key] for further in trial.reworded])
        for trial, reply in zip(trials, replies, strict=True)
    ]
    if judging:
        cases = judging(cases)
    results = task.score_all(cases, [trial.item.id for trial in trials])
    rows, counted = [], set[str]()
    for trial, reply, case, result in zip(trials, replies, cases, results, strict=True):
        columns = {field.name: getattr(reply, field.name) for field in fields(Reply)}
        thought, columns["reply"] = split_reasoning(reply.reply, case.references)
        columns["video_id"] = trial.video.video_id  # It may have been renamed since.
        columns["reasoning"] = reply.reasoning or thought
        # Trials that share a request share its one cost.
        own = {each.request.key: reply_to[each.key] for each in with_reworded([trial])}
        paid = [one for key, one in own.items() if key not in counted]
        columns |= {name: sum(getattr(one, name) for one in paid) for name in _COSTS}
        counted.update(own)
        if isinstance(reply, Prediction) and reply.status not in UNANSWERED:
            columns |= vars(result) | {"missed": task.is_miss(result)}
            if contestant.role in CITING and GROUNDED_ACCURACY in task.metrics:
                columns |= _grounded(task, trial, reply, result)
            if contestant.role in {"protocol", *CITING}:
                columns |= _diagnosis(task, trial, reply, result, (reads or {}).get(trial.item.id))
        rows.append(task.score_row(**columns, **_provenance(trial, contestant), **vars(case)))
    return study.write(task.scores, rows, domain=domain, model=contestant.name)


def judged(task: AnyTask, cases: Sequence[Any], ask: Ask, judge: str) -> list[Any]:
    """The cases with the judge's replies. Where it failed, the next run asks it again."""
    requests = map(task.judge_request, cases)
    wanted = {i: request for i, request in enumerate(requests) if request}
    outcomes = ask(judge, list(wanted.values()), f"judging {task.name}")
    verdicts = {i: outcome.answer.reply for i, outcome in zip(wanted, outcomes, strict=True)}
    # Counting refusals as 0 while real replies still wait would drag the mean down.
    forfeit = None if any(outcome.answer.status in UNANSWERED for outcome in outcomes) else ""
    return [
        replace(case, judge_reply=verdicts.get(i, forfeit))
        if isinstance(case, JudgedCase)
        else case
        for i, case in enumerate(cases)
    ]


def _judged_if_possible(task: AnyTask, ask: Ask, judge: str, cases: list[Any]) -> list[Any]:
    """A judge that cannot run does not hold back the scores that need none."""
    try:
        return judged(task, cases, ask, judge)
    except ReeltextError as error:
        say(f"The judge {judge} stopped, so {task.name} is left unjudged: {error}")
        return cases


def _replies(
    study: StudyFolder,
    task: AnyTask,
    domain: str,
    name: str,
    trials: Sequence[Trial],
    answerer: str | None,
) -> list[Reply]:
    rows = study.read(task.predictions, domain=domain, model=name)
    stored = {row.key: row for row in rows if not answerer or row.answerer in {None, answerer}}
    return [
        stored.get(trial.key)
        or Reply(
            id=trial.item.id,
            video_id=trial.video.video_id,
            window_minutes=trial.window_minutes,
            replicate=trial.request.replicate,
        )
        for trial in trials
    ]


def _case(task: AnyTask, trial: Trial, reply: Reply, further: Sequence[Reply] = ()) -> Any:
    case = task.read(trial.item, trial.video, reply.reply if reply.has_words else None)
    if not further or any(one.status in {None, *UNANSWERED} for one in further):
        return case
    return task.with_rewordings(case, [one.reply if one.has_words else None for one in further])


def _grounded(task: AnyTask, trial: Trial, reply: Prediction, result: Any) -> dict[str, Any]:
    """The columns of grounded accuracy. There are none if the answer or its moment is unknown."""
    moments = right_moments(trial.item) if isinstance(trial.item, Question) else None
    if moments is None or (missed := task.is_miss(result)) is None:
        return {}
    if trial.request.view.crops and trial.request.cited_time is None:
        return {}  # An earlier release chose these frames, and did not record their order.
    (first, last), start, end = moments, trial.window[0], min(trial.window[1], trial.video.duration)
    is_there = reply.cited_time is not None and first <= reply.cited_time <= last
    share = max(min(last, end) - max(first, start), 0) / (end - start)
    guessed = getattr(result, "chance_accuracy", None)
    return {
        GROUNDED_ACCURACY.name: float(is_there and not missed),
        GROUNDED_ACCURACY.chance: None if guessed is None else guessed * share,
    }


def _diagnosis(
    task: AnyTask, trial: Trial, reply: Prediction, result: Any, reads: bool | None
) -> dict[str, Any]:
    """The columns that say what the model was given, and why it missed."""
    given = max(reply.frame_width or 0, reply.frame_height or 0) or reply.max_side or 0
    return {
        "cause": task.cause(trial.item, reply, result, reads) if task.is_miss(result) else None,
        "evidence_shown": task.was_shown(trial.item, reply, result),
        "full_size": given >= max(trial.video.width, trial.video.height),
    }


def _reads_alone(
    study: StudyFolder,
    reader: AnyTask,
    task: AnyTask,
    domain: str,
    ceiling: Control,
    answerer: str | None,
) -> dict[str, bool]:
    """By item, whether the model answers the `reader` task's question on the evidence frame."""
    replies = _replies(study, task, domain, ceiling.name, ceiling.trials, answerer)
    return {
        trial.item.id: not reader.is_miss(reader.score(_case(reader, trial, reply), []))
        for trial, reply in zip(ceiling.trials, replies, strict=True)
        if reply.status not in {None, *UNANSWERED}
    }


def _provenance(trial: Trial, contestant: Contestant) -> dict[str, Any]:
    item, (start, end) = trial.item, trial.window
    place = None
    if isinstance(item, Question) and item.time is not None:
        place = min(max((item.time - start) / (min(end, trial.video.duration) - start), 0.0), 1.0)
    return {
        "source_hash": trial.video.source_hash,
        "subdomain": trial.video.subdomain,
        "review": item.review,
        "tags": tags_of(item),
        "model_labelled": item.model_labelled,
        "helped_build": not contestant.itself.isdisjoint(item.made_by),
        "judge": contestant.judge,
        "judged_itself": contestant.judge in contestant.itself,
        "role": contestant.role,
        "reference_to": contestant.reference_to,
        "needle_place": place,
    }
