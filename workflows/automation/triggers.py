"""Sensors, which act once on each change, and schedules, which try again what is still missing."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile

import dagster as dg

from reeltext.asking.waiting import WaitingRequests
from reeltext.assets.checks import evaluation_of
from reeltext.checks.audit import verdicts_on
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.resources.study import StudyStore, named_study
from reeltext.steps.snapshot import Snapshot, Source, contents
from reeltext.steps.sources import MANIFEST, MODEL_FILES
from reeltext.study.sections.operation import AutomationSettings
from reeltext.workflows import jobs
from reeltext.workflows.automation import goals, runs
from reeltext.workflows.automation.recovery import recoveries
from reeltext.workflows.partitions import sync_partitions

Decision = list[dg.RunRequest] | dg.SkipReason
_Idle = Callable[[Snapshot, set[str]], Sequence[goals.Goal]]
"""The goals that may be taken up, given the names of those under way."""

_GOALS_NAMED = _PROBLEMS_NAMED = 5
_SECONDS_BETWEEN_TICKS = 10
_SECONDS_BETWEEN_REPORTS = 900
_MAX_TICK_SECONDS = 30
"""A tick stops here, since Dagster gives up on it after 60 s. The next tick does the rest."""
_sensor = partial(
    dg.sensor,
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=_SECONDS_BETWEEN_TICKS,
)


def _minutes_between_ticks() -> int:
    """The longest interval that cron can express and that divides `retry_minutes`."""
    automation = AutomationSettings()
    with suppress(ReeltextError):
        automation = named_study().open().settings.automation
    return math.gcd(automation.retry_minutes, 60)


_TICK_MINUTES = _minutes_between_ticks()
_CRON = "0 * * * *" if _TICK_MINUTES == 60 else f"*/{_TICK_MINUTES} * * * *"
_schedule = partial(
    dg.schedule, cron_schedule=_CRON, default_status=dg.DefaultScheduleStatus.RUNNING
)


@_sensor(
    jobs=[jobs.build, jobs.share],
    description="Builds a domain whose videos, settings, imports or reviews have changed.",
)
def manifest_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> dg.SensorResult:
    runs.fail_dead_runs(store, context.instance)
    return _tick(context, store, _builds, MANIFEST)


@_sensor(
    jobs=[jobs.evaluate, jobs.share],
    description="Evaluates a new or changed model, and every model on items that have changed.",
)
def model_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> dg.SensorResult:
    return _tick(context, store, _evaluations, MODEL_FILES)


@_sensor(
    job=jobs.publish,
    description="Writes the results when other runs end, and now and then during them.",
)
def results_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> dg.SensorResult:
    def idle(snapshot: Snapshot, busy: set[str]) -> list[goals.Goal]:
        goal = goals.PublishGoal(snapshot, {})
        started = (record.start_time or 0 for record in runs.latest_runs(context.instance, goal))
        is_recent = time.time() - next(started, 0) < _SECONDS_BETWEEN_REPORTS
        return [] if goal.name in busy or (busy and is_recent) else [goal]

    return _tick(context, store, idle)


@_sensor(
    job=jobs.check,
    description="Keeps checks and partitions' colours true to the study, once other runs end.",
)
def checks_sensor(context: dg.SensorEvaluationContext, store: StudyStore) -> dg.SensorResult:
    """Start the checks after any change. They write no table, so this ignores `enabled`."""
    instance = context.instance
    if runs.has_unfinished_runs(instance):
        return dg.SensorResult(skip_reason="Other runs have not ended.")
    try:
        snapshot = Snapshot(store.open())
        sync_partitions(snapshot.study, instance)
        state = content_key(
            runs.last_working_run(instance),
            goals.PublishGoal(snapshot, {}).inputs,
            contents(sorted(snapshot.study.root.glob("pinned/*"))),
            contents([snapshot.study.settings_file, snapshot.study.manifest_file]),
        )
    except ReeltextError as error:
        return dg.SensorResult(skip_reason=str(error), cursor="unreadable")
    if state == context.cursor:
        return dg.SensorResult(skip_reason="Nothing has changed since the last check.")
    # One tick's wait lets the other sensors start their runs, which would outdate the checks.
    if context.cursor != (noticed := f"noticed {state}"):
        return dg.SensorResult(skip_reason="Waiting for the study to settle.", cursor=noticed)
    request = dg.RunRequest(tags={goals.QUEUE: "cpu"})
    return dg.SensorResult([request], cursor=state, asset_events=[*recoveries(instance, snapshot)])


@_schedule(
    job=jobs.build,
    description="Builds each domain that lacks a table, or whose download or request failed.",
)
def fill_build_gaps(context: dg.ScheduleEvaluationContext, store: StudyStore) -> Decision:
    return _retry(context, store, _builds)


@_schedule(
    job=jobs.evaluate, description="Asks each model what it has not answered, errors included."
)
def fill_evaluation_gaps(context: dg.ScheduleEvaluationContext, store: StudyStore) -> Decision:
    return _retry(context, store, _evaluations)


@_schedule(
    job=jobs.publish,
    description="Writes the leaderboard and the report, if the last attempt failed.",
)
def fill_result_gaps(context: dg.ScheduleEvaluationContext, store: StudyStore) -> Decision:
    return _retry(context, store, lambda now, busy: [] if busy else [goals.PublishGoal(now, {})])


def _builds(snapshot: Snapshot, busy: set[str]) -> list[goals.Goal]:
    return [goal for goal in goals.domains_to_build(snapshot) if goal.name not in busy]


def _evaluations(snapshot: Snapshot, busy: set[str]) -> list[goals.Goal]:
    every = goals.models_to_score(snapshot)
    return [goal for goal in every if busy.isdisjoint({goal.name, goal.partition["domain"]})]


def _idle_goals(
    instance: dg.DagsterInstance, store: StudyStore, idle: _Idle
) -> Sequence[goals.Goal]:
    study = store.open()
    sync_partitions(study, instance)
    if not study.settings.automation.enabled:
        raise ReeltextError("automation.enabled is false in study.toml.")
    return idle(Snapshot(study), runs.busy_goals(instance))


def _tick(
    context: dg.SensorEvaluationContext,
    store: StudyStore,
    idle: _Idle,
    source: Source | None = None,
) -> dg.SensorResult:
    """One tick of a sensor: the runs to start, or why there are none.

    The cursor remembers the inputs of each goal that had nothing to start, so that most ticks are
    quick. One that is still due is looked at again after any run, which may have finished it.
    """
    seen: dict[str, str] = json.loads(context.cursor or "{}")
    requests: list[dg.RunRequest] = []
    events: list[dg.AssetCheckEvaluation] = []
    causes: list[str] = []
    still_due = f" due after {runs.last_working_run(context.instance)}"
    try:
        if source:
            events, causes = _news_of(source, store, seen)
        found = _idle_goals(context.instance, store, idle)
        changed = (g for g in found if seen.get(g.name) not in (g.inputs, g.inputs + still_due))
        for goal in _in_time(changed):
            if not goal.is_due():
                seen[goal.name] = goal.inputs
            elif to_start := runs.next_runs(context.instance, goal):
                seen.pop(goal.name, None)
                requests += to_start
            else:
                seen[goal.name] = goal.inputs + still_due
        causes += _why_unfinished([g for g in found if seen.get(g.name) == g.inputs + still_due])
    except ReeltextError as error:
        causes.append(str(error))
    why = " ".join(dict.fromkeys(causes)) or "Nothing is due."
    return dg.SensorResult(
        requests, None if requests else why, json.dumps(seen), asset_events=events
    )


def _why_unfinished(unfinished: Sequence[goals.Goal]) -> list[str]:
    if not unfinished:
        return []
    study = unfinished[0].study
    if waiting := WaitingRequests(study).notice():
        return [waiting]
    names = ", ".join(goal.name.removeprefix("+") for goal in unfinished[:_GOALS_NAMED])
    more = len(unfinished) - _GOALS_NAMED
    return [
        f"Work is left undone in {names}{f' and {more} more' if more > 0 else ''}; the last run's "
        f"log says why. It is tried again every {study.settings.automation.retry_minutes} minutes."
    ]


def _news_of(
    source: Source, store: StudyStore, seen: dict[str, str]
) -> tuple[list[dg.AssetCheckEvaluation], list[str]]:
    """The source's checks whose result has changed, and all that they find wrong."""
    events, problems = [], []
    for verdict in verdicts_on(store.open(), source.name, {}):
        problems += verdict.problems[:_PROBLEMS_NAMED]
        if seen.get(name := f"+{verdict.check}") != (found := content_key(verdict.problems)):
            seen[name] = found
            events.append(evaluation_of(verdict))
    return events, problems


def _retry(context: dg.ScheduleEvaluationContext, store: StudyStore, idle: _Idle) -> Decision:
    """One tick of a schedule: a run for each goal that is still due."""
    minute = context.scheduled_execution_time.timestamp() // 60
    try:
        every = store.open().settings.automation.retry_minutes
        if minute % every:
            return dg.SkipReason(f"It tries again every {every} minutes.")
        due = (goal for goal in _idle_goals(context.instance, store, idle) if goal.is_due())
        requests = [
            goal.final_run(f"{goal.name} {minute}") for goal in due if not goal.is_only_waiting()
        ]
    except ReeltextError as error:
        return dg.SkipReason(str(error))
    return requests or dg.SkipReason("Nothing is missing that a run could bring.")


def _in_time(changed: Iterator[goals.Goal]) -> Iterator[goals.Goal]:
    deadline = time.monotonic() + _MAX_TICK_SECONDS
    return takewhile(lambda _goal: time.monotonic() < deadline, changed)
