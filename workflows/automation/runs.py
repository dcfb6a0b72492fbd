"""What Dagster's record of runs says of a goal, and so which of its runs come next."""

import time
from itertools import chain, takewhile
from pathlib import Path

import dagster as dg
from filelock import Timeout

from reeltext.resources.study import StudyStore
from reeltext.workflows import jobs
from reeltext.workflows.automation.goals import GOAL, INPUTS, STEP, Goal

_FAILURE_REASON = "dagster/failure_reason"
_MAX_ATTEMPTS = 3
"""How often a run is started if its process dies each time. It is then left to the schedule."""
_HISTORY_RUNS = 64
_SECONDS_TO_TAKE_ITS_LOCK = 15
_Status = dg.DagsterRunStatus
_RUNNING = [_Status.STARTED, _Status.CANCELING]
_UNFINISHED = [_Status.QUEUED, _Status.STARTING, *_RUNNING]
_ENDED = [_Status.SUCCESS, _Status.FAILURE, _Status.CANCELED]


def fail_dead_runs(store: StudyStore, instance: dg.DagsterInstance) -> None:
    """Mark as failed each run whose process is gone, since it would hold up the queue."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=_RUNNING)):
        run = record.dagster_run
        if time.time() - (record.start_time or 0) < _SECONDS_TO_TAKE_ITS_LOCK:
            continue
        try:
            with store.run_lock(run.run_id).acquire(blocking=False) as lock:
                Path(lock.lock_file).unlink()
        except Timeout:
            continue
        if (now := instance.get_run_by_id(run.run_id)) and not now.is_finished:
            instance.report_run_failed(run, "The run's process died. Its finished work is stored.")


def busy_goals(instance: dg.DagsterInstance) -> set[str]:
    """The goals, and the partitions, that have a run under way, whoever started it."""
    runs = instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED))
    return {name for run in runs if (name := run.tags.get(GOAL, run.tags.get("dagster/partition")))}


def has_unfinished_runs(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED), limit=1))


def last_working_run(instance: dg.DagsterInstance) -> str | None:
    """The id of the latest run to have ended that may have changed a table."""
    ended = instance.get_run_records(
        dg.RunsFilter(statuses=_ENDED), limit=_HISTORY_RUNS, order_by="update_timestamp"
    )
    runs = (record.dagster_run for record in ended)
    return next((run.run_id for run in runs if run.job_name != jobs.check.name), None)


def latest_runs(instance: dg.DagsterInstance, goal: Goal) -> list[dg.RunRecord]:
    """The runs that automation started for a goal, the latest first."""
    return list(
        instance.get_run_records(dg.RunsFilter(tags={GOAL: goal.name}), limit=_HISTORY_RUNS)
    )


def next_runs(instance: dg.DagsterInstance, goal: Goal) -> list[dg.RunRequest]:
    """What to start for a due goal. A run is tried once on the same inputs, unless it dies."""
    runs = (record.dagster_run for record in latest_runs(instance, goal))
    tried = list(takewhile(lambda run: run.tags[INPUTS] == goal.inputs, runs))

    def is_open(request: dg.RunRequest) -> bool:
        own = [run for run in tried if run.tags[STEP] == request.tags[STEP]]
        return len(own) < _MAX_ATTEMPTS and all(map(_died, own))

    if not is_open(final := goal.final_run()):
        return []
    earlier = goal.earlier_stages() if goal.study.settings.services.redis else ()
    stages = ([*filter(is_open, stage)] for stage in chain(earlier, [[final]]))
    return next(filter(None, stages))


def _died(run: dg.DagsterRun) -> bool:
    """Whether it failed other than by a step's error, whoever noticed: we, or Dagster's servers."""
    return run.is_failure and run.tags.get(_FAILURE_REASON) != "STEP_FAILURE"
