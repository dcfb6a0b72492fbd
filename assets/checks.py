"""Wraps the plain checks as asset checks."""

import warnings
from typing import Any

import dagster as dg

from reeltext.checks.audit import CHECKS, only_warns, problems_of

_PROBLEMS_SHOWN = 10


def check_specs(
    asset: str, partitions: "dg.PartitionsDefinition[Any] | None" = None
) -> list[dg.AssetCheckSpec]:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(
                check.__name__, asset=asset, description=check.__doc__, partitions_def=partitions
            )
            for check in CHECKS[asset]
        ]


def checked(asset: str, *arguments: object) -> list[dg.AssetCheckResult]:
    found = {check: problems_of(check, *arguments) for check in CHECKS[asset]}
    return [
        dg.AssetCheckResult(
            check_name=check.__name__,
            passed=not problems,
            severity=dg.AssetCheckSeverity["WARN" if only_warns(check) else "ERROR"],
            metadata={"problems": len(problems), "first": problems[:_PROBLEMS_SHOWN]},
        )
        for check, problems in found.items()
    ]
