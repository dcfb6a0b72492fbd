"""What automation keeps up to date: each domain's items, each model's scores, and the results."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar

import dagster as dg

from reeltext.asking.runner import Runner
from reeltext.asking.waiting import WaitingRequests
from reeltext.assets.graph import PUBLISHING
from reeltext.files import content_key
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import LocalSpec, PythonSpec
from reeltext.steps import building, evaluation, freshness
from reeltext.steps.fingerprint import work_key
from reeltext.steps.shards import Shard, asking_shards, building_shards
from reeltext.steps.snapshot import Partition, Snapshot, stat_of
from reeltext.steps.step import Step, table_hashes
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS

GOAL = "reeltext/goal"
INPUTS = "reeltext/inputs"
STEP = "reeltext/step"
QUEUE = "dagster-celery/queue"
_MAX_SHARDS = 16


@dataclass(frozen=True)
class Goal:
    """Some steps on one partition, which one run of a job brings up to date."""

    snapshot: Snapshot
    partition: Partition
    job: ClassVar[str]
    steps: ClassVar[Sequence[Step]]

    @property
    def study(self) -> StudyFolder:
        return self.snapshot.study

    @property
    def name(self) -> str:
        return "|".join(self.partition.values()) or "+results"  # No domain's name holds a plus.

    @cached_property
    def inputs(self) -> str:
        """A key for all that its steps read, except the tables that they write themselves."""
        own = {file for step in self.steps for file in step.outputs(self.study, self.partition)}
        tables = {table for step in self.steps for table in step.tables_read}
        read = table_hashes(self.study, tables, self.partition)
        return content_key(
            [step.outside_inputs(self.snapshot, self.partition) for step in self.steps],
            [self.snapshot.model_key(name) for name in self._model_names],
            self._imported_replies(),
            {file: digest for file, digest in read.items() if file not in own},
            self.study.settings.model_dump(include={"automation", "spending_cap_usd"}),
        )

    def is_due(self) -> bool:
        return freshness.is_due(self.steps, self.snapshot, self.partition)

    def is_only_waiting(self) -> bool:
        """Whether all that is due waits for an offline model's replies, which no run can bring."""
        waiting, keys = WaitingRequests(self.study), self.partition
        due = (step for step in self.steps if freshness.is_due([step], self.snapshot, keys))
        return all(waiting.unanswered(work_key(step, keys)) for step in due)

    def final_run(self, run_key: str | None = None, **more: Any) -> dg.RunRequest:
        """The run that meets the goal, with or without those before it."""
        key = self.name if self.partition else None
        return self._run(self.job, self._queue, partition_key=key, run_key=run_key, **more)

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        """Runs that spread the work over workers. A stage is planned once the last has ended."""
        return iter(())

    @cached_property
    def _model_names(self) -> list[str]:
        settings = self.study.settings
        return sorted({n for s in self.steps for n in s.model_names(settings, self.partition)})

    def _imported_replies(self) -> list[object]:
        """The state of its offline models' answer logs, which changes when replies arrive."""
        offline = (entry for entry in self.study.registry.valid(self._model_names) if entry.offline)
        folders = (self.study.paid / entry.fingerprint() for entry in offline)
        return [stat_of(log) for folder in folders for log in sorted(folder.glob("*.jsonl"))]

    @property
    def _queue(self) -> str:
        return queue_for(self.study.registry.valid(self._model_names))

    def _run(self, job: str, queue: str, step: str = "all", **more: Any) -> dg.RunRequest:
        return dg.RunRequest(
            job_name=job,
            tags={GOAL: self.name, INPUTS: self.inputs, STEP: step, QUEUE: queue},
            **more,
        )

    def _shard_runs(self, shards: Sequence[Shard], queue: str) -> list[dg.RunRequest]:
        return [
            self._run(
                "share",
                queue,
                f"share-{content_key(shard.video_ids, shard.helper)[:8]}",
                run_config={"ops": {"fill_caches": {"config": asdict(shard)}}},
            )
            for shard in shards
        ]


class BuildGoal(Goal):
    """A domain's items."""

    job, steps = "build", building.STEPS

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        ingest = [dg.AssetKey(building.VIDEOS.name)]
        yield [self._run("build", "cpu", "ingest", partition_key=self.name, asset_selection=ingest)]
        yield self._shard_runs(building_shards(self.study, self.name, _MAX_SHARDS), self._queue)


class EvaluateGoal(Goal):
    """A model's scores in a domain. A model that automation may not pay is only rescored."""

    job, steps = "evaluate", evaluation.STEPS

    def is_due(self) -> bool:
        return bool(self._due)

    def final_run(self, run_key: str | None = None, **more: Any) -> dg.RunRequest:
        assets = [dg.AssetKey(step.name) for steps in self._due.values() for step in steps]
        return super().final_run(run_key, asset_selection=assets)

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        domain, model = self.partition.values()
        tasks = [TASKS[name] for name in self._due]
        shards = asking_shards(self.study, domain, model, tasks, _MAX_SHARDS)
        yield self._shard_runs(shards, queue_for(self.study.registry.valid([model])))

    @cached_property
    def _due(self) -> dict[str, tuple[Step, ...]]:
        """The steps to run, by task."""
        study, keys = self.study, self.partition
        if Runner(study, unattended=True).may_ask(study.registry.find(keys["model"])):
            both = {name: (evaluation.PREDICTIONS[name], evaluation.SCORES[name]) for name in TASKS}
            return {n: s for n, s in both.items() if freshness.is_due(s, self.snapshot, keys)}
        return {
            name: (evaluation.SCORES[name],)
            for name, task in TASKS.items()
            if study.table_file(task.predictions, **keys).exists()
            and freshness.is_stale(study, task, **keys)
        }


class PublishGoal(Goal):
    """The leaderboard and the report."""

    job, steps = "publish", PUBLISHING

    def is_due(self) -> bool:
        return any(self.study.tables.glob(f"{QUESTIONS.name}/*")) and super().is_due()


def domains_to_build(snapshot: Snapshot) -> list[Goal]:
    return [BuildGoal(snapshot, {"domain": domain}) for domain in sorted(snapshot.rows)]


def models_to_score(snapshot: Snapshot) -> list[Goal]:
    """A goal for each model and built domain, ordered so that a worker loads each model once."""
    study = snapshot.study
    built = [d for d in sorted(snapshot.rows) if study.table_file(QUESTIONS, domain=d).exists()]
    names = (entry.name for entry in study.registry.valid(study.registry.registered()))
    return [EvaluateGoal(snapshot, {"domain": d, "model": name}) for name in names for d in built]


def queue_for(entries: Iterable[RegisteredModel]) -> str:
    """The queue whose workers can run all these models."""
    listed = list(entries)
    if any(isinstance(entry.spec, LocalSpec | PythonSpec) for entry in listed):
        return "gpu"
    return "api" if any(entry.hosted for entry in listed) else "cpu"
