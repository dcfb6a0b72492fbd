"""Finds partitions that the UI still shows as failed, though their tables are current again.

That happens when a bad edit is undone: nothing is left to do, so no run would clear the failure.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import dagster as dg

from reeltext.assets.graph import PUBLISHING
from reeltext.assets.materializing import shown_of
from reeltext.assets.outcomes import failure_in_tables
from reeltext.assets.partitions import PARTITIONS
from reeltext.errors import ReeltextError
from reeltext.steps import building, evaluation, freshness, instructions
from reeltext.steps.snapshot import Partition, Snapshot
from reeltext.steps.step import Step
from reeltext.study.folder import StudyFolder

_CHAINS: list[Sequence[Step]] = [
    building.STEPS,
    *zip(evaluation.PREDICTIONS.values(), evaluation.SCORES.values(), strict=True),
    PUBLISHING,
    instructions.STEPS,
]
"""Steps that count as current only all together, since each reads those before it."""


def recoveries(
    instance: dg.DagsterInstance, snapshot: Snapshot
) -> Iterator[dg.AssetMaterialization]:
    """An event for each failed partition whose tables hold, which turns it green."""
    for chain in _CHAINS:
        failed = {step: _failed_partitions(instance, step) for step in chain}
        for key in set().union(*failed.values()):
            partition = dict(zip(chain[0].partitioned_by, (key or "").split("|"), strict=False))
            with suppress(ReeltextError):  # A model's file may still have its mistake.
                if not freshness.is_due(chain, snapshot, partition):
                    steps = (step for step in chain if key in failed[step])
                    yield from _materializations(steps, snapshot.study, partition, key)


def _materializations(
    steps: Iterable[Step], study: StudyFolder, partition: Partition, key: str | None
) -> Iterator[dg.AssetMaterialization]:
    for step in steps:
        if not failure_in_tables(step, study, partition):
            yield dg.AssetMaterialization(
                step.name,
                "Its last run failed, but its tables match the study again.",
                shown_of(step, study, partition),
                partition=key,
            )


def _failed_partitions(instance: dg.DagsterInstance, step: Step) -> set[str | None]:
    """The keys whose last run failed. That of an asset with no partitions is None."""
    asset = dg.AssetKey(step.name)
    if partitions := PARTITIONS.get(step.partitioned_by):
        keys = partitions.get_partition_keys(dynamic_partitions_store=instance)
        statuses = instance.get_status_by_partition(asset, keys, partitions) or {}
        return {key for key, status in statuses.items() if status and status.name == "FAILED"}
    planned = instance.get_latest_planned_materialization_info(asset)
    written = instance.fetch_materializations(asset, limit=1).records
    if not planned or (written and written[0].storage_id > planned.storage_id):
        return set()
    run = instance.get_run_by_id(planned.run_id)
    return {None} if run and run.is_failure else set()
