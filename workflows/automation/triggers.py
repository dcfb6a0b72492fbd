"""Sensors, which act once on each change, and schedules, which try again what is still missing."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

import dagster as dg

from reeltext.errors import ReeltextError
from reeltext.resources.study import StudyStore
from reeltext.study.folder import StudyFolder
from reeltext.workflows import jobs
from reeltext.workflows.automation import goals, runs
from reeltext.workflows.partitions import sync_partitions

Decision = list[dg.RunRequest] | dg.SkipReason
_Choose = Callable[[StudyFolder, set[str]], list[dg.RunRequest]]

_SECONDS_BETWEEN_LOOKS = 10
_SECONDS_BETWEEN_REPORTS = 900
_SECONDS_A_LOOK = 30
"""Dagster gives up on a sensor after 60. The next look goes on from here."""
_EVERY_MINUTE = "* * * * *"
_ON = dg.DefaultSensorStatus.RUNNING
_SCHEDULED = dg.DefaultScheduleStatus.RUNNING


@dg.sensor(
    jobs=[jobs.build, jobs.share],
    default_status=_ON,
    minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS,
)
def manifest_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> Decision:
    """Builds a domain whose manifest rows, files, settings, imports or reviews have changed."""
    runs.fail_dead_runs(store, context.instance)
    return _decide(context.instance, store, lambda *now: _advance(context, _builds(*now)))


@dg.sensor(
    jobs=[jobs.evaluate, jobs.share],
    default_status=_ON,
    minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS,
)
def model_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> Decision:
    """Evaluates a new or changed model file, and every model on items that have changed."""
    return _decide(context.instance, store, lambda *now: _advance(context, _evaluations(*now)))


@dg.sensor(job=jobs.publish, default_status=_ON, minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS)
def results_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> Decision:
    """Writes the leaderboard and the report when other runs end, and now and then during them."""

    def choose(study: StudyFolder, busy: set[str]) -> list[dg.RunRequest]:
        goal = goals.PublishGoal(study)
        started = (record.start_time or 0 for record in runs.latest_runs(context.instance, goal))
        is_recent = time.time() - next(started, 0) < _SECONDS_BETWEEN_REPORTS
        return [] if goal.name in busy or (busy and is_recent) else _advance(context, [goal])

    return _decide(context.instance, store, choose)


@dg.schedule(job=jobs.build, cron_schedule=_EVERY_MINUTE, default_status=_SCHEDULED)
def fill_build_gaps(context: dg.ScheduleEvaluationContext, store: StudyStore) -> Decision:
    """Builds each domain that lacks a table, or has a download or a request worth trying again."""
    return _retry(context, store, _builds)


@dg.schedule(job=jobs.evaluate, cron_schedule=_EVERY_MINUTE, default_status=_SCHEDULED)
def fill_evaluation_gaps(context: dg.ScheduleEvaluationContext, store: StudyStore) -> Decision:
    """Asks each model what it has not answered, errors included."""
    return _retry(context, store, _evaluations)


def _decide(instance: dg.DagsterInstance, store: StudyStore, choose: _Choose) -> Decision:
    try:
        study = store.open()
        sync_partitions(study, instance)
        if not study.settings.automation.enabled:
            return dg.SkipReason("automation.enabled is false in study.toml.")
        return choose(study, runs.busy_goals(instance)) or dg.SkipReason("Nothing is due.")
    except ReeltextError as error:
        return dg.SkipReason(str(error))


def _builds(study: StudyFolder, busy: set[str]) -> list[goals.BuildGoal]:
    return [goal for goal in goals.domains_to_build(study) if goal.name not in busy]


def _evaluations(study: StudyFolder, busy: set[str]) -> list[goals.EvaluateGoal]:
    return [g for g in goals.models_to_score(study) if busy.isdisjoint({g.name, g.domain})]


def _advance(
    context: dg.SensorEvaluationContext, idle: Sequence[goals.Goal]
) -> list[dg.RunRequest]:
    """The cursor holds the inputs of each goal that needs nothing, so that most looks are quick."""
    settled: dict[str, str] = json.loads(context.cursor or "{}")
    requests = []
    for goal in _in_time(goal for goal in idle if settled.get(goal.name) != goal.inputs):
        if due := runs.next_runs(context.instance, goal):
            settled.pop(goal.name, None)
            requests += due
        else:
            settled[goal.name] = goal.inputs
    context.update_cursor(json.dumps(settled))
    return requests


def _retry(
    context: dg.ScheduleEvaluationContext,
    store: StudyStore,
    idle: Callable[[StudyFolder, set[str]], Sequence[goals.Goal]],
) -> Decision:
    """The interval is the study's setting, so that changing it needs no restart."""

    def choose(study: StudyFolder, busy: set[str]) -> list[dg.RunRequest]:
        minute = context.scheduled_execution_time.timestamp() // 60
        if minute % study.settings.automation.retry_minutes:
            return []
        due = (goal for goal in idle(study, busy) if goal.is_due())
        return [goal.final_run(f"{goal.name} {minute}") for goal in due]

    return _decide(context.instance, store, choose)


def _in_time(changed: Iterator[goals.Goal]) -> Iterator[goals.Goal]:
    deadline = time.monotonic() + _SECONDS_A_LOOK
    return takewhile(lambda _goal: time.monotonic() < deadline, changed)
