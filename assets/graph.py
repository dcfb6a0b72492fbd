"""An asset for each step, and an external one for each kind of file that people change."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import dagster as dg

from reeltext.assets import tuning
from reeltext.assets.checks import check_specs, source_checks
from reeltext.assets.config import Devices, Redo, Rewrite, Subset
from reeltext.assets.materializing import materialize
from reeltext.assets.partitions import PARTITIONS
from reeltext.assets.results import REPORT
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.steps import building, evaluation, instructions, results, sources
from reeltext.steps.snapshot import code_version
from reeltext.steps.step import Step

PUBLISHING = (*results.STEPS, REPORT)
STEPS = {
    step.name: step
    for steps in (building.STEPS, evaluation.STEPS, PUBLISHING, instructions.STEPS, tuning.STEPS)
    for step in steps
}
# The baselines add rows to the tasks' tables, which still belong to the tasks' own steps.
_WRITERS = {t.name: step.name for step in STEPS.values() if not step.writes_as for t in step.writes}
_CONFIGS: dict[Step, type[Redo]] = {tuning.ADAPTER: Devices, tuning.ABLATIONS: Devices}
_CONFIGS |= dict.fromkeys(evaluation.PREDICTIONS.values(), Subset)
_CONFIGS |= dict.fromkeys((building.VIDEOS, *building.REWRITABLE), Rewrite)


def asset_of(step: Step) -> dg.AssetsDefinition:
    """The asset that runs a step."""
    config_type = _CONFIGS.get(step, Redo)
    partitions = PARTITIONS.get(step.partitioned_by)

    @dg.asset(
        name=step.name,
        description=step.about,
        group_name=step.group,
        partitions_def=partitions,
        deps=_deps(step),
        code_version=code_version(),
        check_specs=check_specs(step.name, partitions),
        output_required=False,
    )
    def asset(
        context: dg.AssetExecutionContext,
        config: config_type,  # type: ignore[valid-type]
        store: StudyStore,
        models: ModelClients,
    ) -> Iterator[Any]:
        yield from materialize(context, step, dict(config), store.open(), models)

    return asset


def _deps(step: Step) -> list[str]:
    """A step's upstream assets, without those that it already reaches through another."""
    earlier = _parents(step.name)
    implied = {name for parent in earlier for name in _ancestors(parent)}
    return sorted({source.name for source in step.sources if source.path} | (earlier - implied))


def _parents(name: str) -> set[str]:
    return {*STEPS[name].after, *(_WRITERS[table.name] for table in STEPS[name].tables_read)}


@cache
def _ancestors(name: str) -> set[str]:
    return _parents(name).union(*map(_ancestors, _parents(name)))


SOURCES = [
    dg.AssetSpec(
        each.name, description=each.about, group_name="sources", metadata={"path": each.path}
    )
    for each in sources.IN_THE_GRAPH
]
SOURCE_CHECKS = [source_checks(each.name) for each in (sources.MANIFEST, sources.MODEL_FILES)]
ASSETS: list[dg.AssetSpec | dg.AssetsDefinition] = [*SOURCES, *map(asset_of, STEPS.values())]
