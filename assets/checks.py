"""Turns the plain checks of `reeltext.checks` into Dagster's asset checks."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import dagster as dg

from reeltext.checks.audit import CHECKS, Verdict, every_verdict, verdicts_on
from reeltext.errors import printable
from reeltext.resources.study import StudyStore
from reeltext.steps.snapshot import Partition
from reeltext.study.folder import StudyFolder

_PROBLEMS_SHOWN = 10
_BEST_TO_WORST = ("passed", "skipped", "warned", "failed")


def check_specs(
    asset: str, partitions: "dg.PartitionsDefinition[Any] | None" = None
) -> list[dg.AssetCheckSpec]:
    """The declarations of an asset's checks."""
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return [
            dg.AssetCheckSpec(
                check.__name__, asset=asset, description=check.__doc__, partitions_def=partitions
            )
            for check in CHECKS.get(asset, ())
        ]


def checked(asset: str, study: StudyFolder, partition: Partition) -> list[dg.AssetCheckResult]:
    """The results of an asset's checks on one partition, for its own step to return."""
    return [
        dg.AssetCheckResult(asset_key=asset, check_name=verdict.check, **_shown(verdict))
        for verdict in verdicts_on(study, asset, partition)
    ]


def evaluation_of(verdict: Verdict) -> dg.AssetCheckEvaluation:
    """A verdict as an event, which a sensor or another job can report."""
    key = dg.AssetKey(verdict.asset)
    return dg.AssetCheckEvaluation(
        key, verdict.check, partition=verdict.partition, **_shown(verdict)
    )


def current_verdicts(study: StudyFolder) -> Iterator[Verdict]:
    """Every check's verdicts, in the order in which to report them.

    The UI sums a check up by its latest event, so its worst partition comes last. A check with no
    partition left passes, or it would keep the result of a domain or a model that has gone.
    """
    by_check: dict[tuple[str, str], list[Verdict]] = defaultdict(list)
    for verdict in every_verdict(study):
        by_check[verdict.asset, verdict.check].append(verdict)
    for asset, checks in CHECKS.items():
        for name in (check.__name__ for check in checks):
            verdicts = by_check[asset, name] or [Verdict(asset, name, None, "passed", [])]
            yield from sorted(verdicts, key=lambda verdict: _BEST_TO_WORST.index(verdict.state))


def source_checks(source: str) -> dg.AssetChecksDefinition:
    """The checks of a file that people edit. The sensors report them whenever they change."""

    @dg.multi_asset_check(name=f"check_{source}", specs=check_specs(source))
    def checks(store: StudyStore) -> Iterator[dg.AssetCheckResult]:
        yield from checked(source, store.open(), {})

    return checks


def _shown(verdict: Verdict) -> dict[str, Any]:
    """What the UI shows of a verdict. Dagster knows no skipped check, so such a one warns."""
    first = [printable(problem) for problem in verdict.problems[:_PROBLEMS_SHOWN]]
    cause = {"cause": dg.MetadataValue.text(first[0])} if first else {}
    return {
        "passed": verdict.state == "passed",
        "severity": dg.AssetCheckSeverity["ERROR" if verdict.state == "failed" else "WARN"],
        "metadata": {**cause, "problems": len(verdict.problems), "first": first},
    }
