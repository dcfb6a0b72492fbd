"""The jobs: selections of the assets, a worker's share, the checks, and adding videos."""

from collections import Counter
from collections.abc import Iterable

import dagster as dg
from pydantic import Field

from reeltext.assets import tuning
from reeltext.assets.checks import current_verdicts, evaluation_of
from reeltext.assets.graph import PUBLISHING
from reeltext.progress import relaying
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.steps import building, evaluation, instructions
from reeltext.steps.shards import Shard, do_shard
from reeltext.steps.step import Step
from reeltext.study.manifest import add_sources
from reeltext.workflows.partitions import sync_partitions


class ShardConfig(dg.Config):
    """The fields of a `Shard`."""

    domain: str
    video_ids: list[str]
    model: str | None = None
    tasks: list[str]
    sample: int | None = None
    domains: list[str] = Field([])
    tags: list[str] = Field([])
    helper: int = 0


class NewVideos(dg.Config):
    """The videos to add, and where in the study they go."""

    sources: list[str] = Field(description="Absolute paths of files or folders, or URLs.")
    domain: str | None = Field(None, description="By default, each video's folder.")
    split: str | None = Field(None, description="train, val or test.")


@dg.op
def fill_caches(
    context: dg.OpExecutionContext, config: ShardConfig, store: StudyStore, models: ModelClients
) -> None:
    study = store.open()
    with relaying(context.log.info):
        do_shard(study, models.runner(study), Shard(**config.model_dump()))


@dg.op
def add_to_manifest(context: dg.OpExecutionContext, config: NewVideos, store: StudyStore) -> None:
    study = store.open()
    with relaying(context.log.info):
        rows = add_sources(study, config.sources, config.domain, config.split, by_own_folder=True)
    sync_partitions(study, context.instance)
    context.log.info(
        f"Listed {len(rows)} videos, in {', '.join(sorted({r.domain for r in rows}))}."
    )


@dg.op
def run_checks(context: dg.OpExecutionContext, store: StudyStore) -> None:
    states = Counter[str]()
    for verdict in current_verdicts(store.open()):
        # Dagster takes a check's evaluation here, though its annotation leaves that out.
        context.log_event(evaluation_of(verdict))  # type: ignore[arg-type]
        states[verdict.state] += 1
    context.log.info(", ".join(f"{count} {state}" for state, count in states.most_common()))


@dg.job
def check() -> None:
    """Runs every check on every partition. It builds and asks nothing."""
    run_checks()


@dg.job
def share() -> None:
    """Reads a few videos, or asks a model about them, ahead of `build` or `evaluate`."""
    fill_caches()


@dg.job
def add_videos() -> None:
    """Adds files, folders or URLs to the manifest. Automation then builds them."""
    add_to_manifest()


def _job(name: str, steps: Iterable[Step], description: str) -> "dg.UnresolvedAssetJobDefinition":
    return dg.define_asset_job(name, [step.name for step in steps], description=description)


build = _job("build", building.STEPS, "Reads a domain's videos, and writes its test items.")
evaluate = _job("evaluate", evaluation.STEPS, "Asks a model a domain's items, and scores it.")
publish = _job("publish", PUBLISHING, "Writes the baselines, the leaderboard and the report.")
instruct = _job("instruct", instructions.STEPS, "Writes training examples from the train split.")
train = _job("train", tuning.TRAINING, "Trains a fine-tune, and registers it as a model.")
ablate = _job("ablate", tuning.STEPS, "Trains a fine-tune, and tests what each part adds.")
OF_ASSETS = {job.name: job for job in (build, evaluate, publish, instruct, train, ablate)}
