"""Runs one step inside a Dagster run, and tells Dagster how it went."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any

import dagster as dg

from reeltext.assets import outcomes, tuning
from reeltext.assets.checks import checked
from reeltext.assets.partitions import MODELS, partition_of
from reeltext.assets.preview import preview
from reeltext.assets.results import SHOWN
from reeltext.assets.termination import repeating_interrupts
from reeltext.errors import ReeltextError, printable
from reeltext.files import content_key
from reeltext.progress import relaying
from reeltext.resources.models import CommandModelClients, ModelClients
from reeltext.steps.fingerprint import perform
from reeltext.steps.snapshot import Partition
from reeltext.steps.step import Step, Work
from reeltext.study.folder import StudyFolder


def materialize(
    context: dg.AssetExecutionContext,
    step: Step,
    options: dict[str, Any],
    study: StudyFolder,
    models: ModelClients,
) -> Iterator[Any]:
    """The events of a step's asset. `options` is the run's config for it."""
    by_command = isinstance(models, CommandModelClients)
    try:
        partition = partition_of(context, step, study)
        with relaying(context.log.info), nullcontext() if by_command else repeating_interrupts():
            notes = _run(context.job_name, step, options, study, partition, models)
    except ReeltextError as error:
        context.log.error(cause := printable(str(error)))
        if not step.partitioned_by:  # They may name a damaged file.
            yield from (each for each in checked(step.name, study, {}) if not each.passed)
        if by_command:
            raise
        raise dg.Failure(cause) from None  # The UI shows this first, and with no traceback of ours.
    for note in notes.values():
        context.log.warning(note)
    if step is tuning.TUNED_MODEL:
        context.instance.add_dynamic_partitions(str(MODELS.name), [partition["finetune"]])
    outputs = step.outputs(study, partition)
    yield dg.MaterializeResult(
        metadata={**notes, **shown_of(step, study, partition)},
        check_results=checked(step.name, study, partition),
        data_version=dg.DataVersion(content_key(outputs)) if step.writes else None,
    )


def shown_of(step: Step, study: StudyFolder, partition: Partition) -> Mapping[str, Any]:
    """What the UI shows of a step's result: for most, the first rows of its table."""
    return SHOWN[step](study) if step in SHOWN else preview(step.result(study, partition))


def _run(
    job: str,
    step: Step,
    options: dict[str, Any],
    study: StudyFolder,
    partition: Partition,
    models: ModelClients,
) -> dict[str, str]:
    """Do the step's work, and return what the user should be told, by its label in the UI.

    A skipped step still counts as materialized: a backfill takes a missing one for a failure, and
    would then never reach the leaderboard.
    """
    runner, by_command = models.runner(study), isinstance(models, CommandModelClients)
    if not by_command and (why := outcomes.reason_to_skip(step, study, partition, runner, job)):
        return {"skipped": why}
    force = options.pop("force") or any(options.values())  # No fingerprint covers the options.
    perform(step, Work(study, partition, runner, options), force=force)
    # A command goes on to its other domains and tasks, and reports such failures itself.
    if not by_command and (
        cause := outcomes.failure_in_tables(step, study, partition)
        or outcomes.failure_in_requests(study, runner)
    ):
        raise ReeltextError(cause)
    notes = " ".join(outcomes.notes_on(step, study, partition, runner))
    return {"to do": notes} if notes else {}
