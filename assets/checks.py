"""Wraps the plain checks as asset checks."""

import warnings
from collections.abc import Iterator
from typing import Any

import dagster as dg

from reeltext.checks.audit import CHECKS, verdicts_on
from reeltext.resources.study import StudyStore
from reeltext.steps.snapshot import Partition
from reeltext.study.folder import StudyFolder

_PROBLEMS_SHOWN = 10


def check_specs(
    asset: str, partitions: "dg.PartitionsDefinition[Any] | None" = None
) -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(
                check.__name__, asset=asset, description=check.__doc__, partitions_def=partitions
            )
            for check in CHECKS.get(asset, ())
        ]


def checked(asset: str, study: StudyFolder, partition: Partition) -> list[dg.AssetCheckResult]:
    """Dagster knows no skipped check, so one that could not be run warns, and says why."""
    return [
        dg.AssetCheckResult(
            asset_key=asset,
            check_name=verdict.check,
            passed=verdict.state == "passed",
            severity=dg.AssetCheckSeverity["ERROR" if verdict.state == "failed" else "WARN"],
            metadata={
                "problems": len(verdict.problems),
                "first": verdict.problems[:_PROBLEMS_SHOWN],
            },
        )
        for verdict in verdicts_on(study, asset, partition)
    ]


def source_checks(source: str) -> dg.AssetChecksDefinition:
    """The sensors report these whenever their result changes."""

    @dg.multi_asset_check(name=f"check_{source}", specs=check_specs(source))
    def checks(store: StudyStore) -> Iterator[dg.AssetCheckResult]:
        yield from checked(source, store.open(), {})

    return checks
