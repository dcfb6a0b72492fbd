"""The jobs: selections of the assets, and a worker's shard of the videos."""

import dagster as dg

from reeltext.assets import benchmark, evaluation, instructions, results, tuning
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.steps.shards import Shard, do_shard

EVALUATION = [*evaluation.PREDICTIONS.values(), *evaluation.SCORES.values()]
ASSETS = [*benchmark.ALL, *EVALUATION, *results.ALL, *instructions.ALL, *tuning.ALL]


class ShardConfig(dg.Config):
    domain: str
    video_ids: list[str]
    model: str | None = None
    tasks: list[str]
    sample: int | None = None


@dg.op
def fill_caches(config: ShardConfig, store: StudyStore, models: ModelClients) -> None:
    study = store.open()
    do_shard(study, models.runner(study), Shard(**config.model_dump()))


@dg.job
def share() -> None:
    """Reads a few videos, or asks a model about them, ahead of `build` or `evaluate`."""
    fill_caches()


build = dg.define_asset_job("build", benchmark.ALL)
evaluate = dg.define_asset_job("evaluate", EVALUATION)
publish = dg.define_asset_job("publish", results.ALL)
instruct = dg.define_asset_job("instruct", instructions.ALL)
train = dg.define_asset_job("train", tuning.TRAINING)
ablate = dg.define_asset_job("ablate", tuning.ALL)
