"""A pair of assets for each task, by domain and model."""

import dagster as dg

from reeltext.assets.checks import check_specs, checked
from reeltext.assets.partitions import DOMAIN_BY_MODEL, domain_and_model
from reeltext.assets.preview import Result, previewed
from reeltext.evaluation.predictions import predict
from reeltext.evaluation.scores import score
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.tasks.catalog import TASKS, AnyTask


class Subset(dg.Config):
    sample: int | None = None
    """Ask only this many of the task's items: the same ones for every model."""


def _predictions(task: AnyTask) -> dg.AssetsDefinition:
    @dg.asset(
        name=task.predictions.name,
        description="One row a request: the frames given, the reply and its status.",
        partitions_def=DOMAIN_BY_MODEL,
        group_name="evaluation",
        deps=[task.items.name],
        check_specs=check_specs(task.predictions.name, DOMAIN_BY_MODEL),
    )
    def predictions(
        context: dg.AssetExecutionContext, config: Subset, store: StudyStore, models: ModelClients
    ) -> Result:
        study, keys = store.open(), domain_and_model(context)
        table = predict(study, models.runner(study), task, *keys, config.sample)
        return previewed(table, checked(task.predictions.name, study, task, *keys))

    return predictions


def _scores(task: AnyTask) -> dg.AssetsDefinition:
    @dg.asset(
        name=task.scores.name,
        description="One row a request: the prediction, its reference, scores and chance levels.",
        partitions_def=DOMAIN_BY_MODEL,
        group_name="evaluation",
        deps=[task.predictions.name],
    )
    def scores(
        context: dg.AssetExecutionContext, store: StudyStore, models: ModelClients
    ) -> Result:
        study = store.open()
        return previewed(score(study, models.runner(study).ask, task, *domain_and_model(context)))

    return scores


PREDICTIONS = {name: _predictions(task) for name, task in TASKS.items()}
SCORES = {name: _scores(task) for name, task in TASKS.items()}
