"""What automation keeps up to date: each domain's items, each model's scores, and the results."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg

from reeltext.asking.runner import Runner
from reeltext.assets import benchmark, evaluation
from reeltext.files import content_key, hashes
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import LocalSpec, PythonSpec
from reeltext.steps import freshness
from reeltext.steps.shards import Shard, asking_shards, building_models, building_shards
from reeltext.study import manifest
from reeltext.study.folder import StudyFolder
from reeltext.study.sources import is_url
from reeltext.study.tables import ITEM_TABLES, QUESTIONS, TEXT_SPANS, VIDEOS
from reeltext.tasks.catalog import TASKS, AnyTask

GOAL = "reeltext/goal"
INPUTS = "reeltext/inputs"
STEP = "reeltext/step"
QUEUE = "dagster-celery/queue"
_MOST_SHARDS = 16


@dataclass(frozen=True)
class Goal(ABC):
    study: StudyFolder

    @property
    @abstractmethod
    def name(self) -> str:
        """Its partition's key, where it has one."""

    @property
    @abstractmethod
    def inputs(self) -> str:
        """A key that is quick to work out, and changes with the files that people change."""

    @abstractmethod
    def is_due(self) -> bool: ...

    @abstractmethod
    def final_run(self, run_key: str | None = None) -> dg.RunRequest:
        """The run that meets the goal, with or without those before it."""

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        """Runs that spread the work over workers. A stage is planned once the last has ended."""
        return iter(())

    def _run(self, job: str, queue: str, step: str = "all", **more: Any) -> dg.RunRequest:
        config = {"resources": {"models": {"config": {"unattended": True}}}}
        return dg.RunRequest(
            job_name=job,
            tags={GOAL: self.name, INPUTS: self.inputs, STEP: step, QUEUE: queue},
            run_config=config | more.pop("run_config", {}),
            **more,
        )

    def _shard_runs(self, shards: Sequence[Shard], queue: str) -> list[dg.RunRequest]:
        return [
            self._run(
                "share",
                queue,
                f"share-{content_key(shard.video_ids)[:8]}",
                run_config={"ops": {"fill_caches": {"config": asdict(shard)}}},
            )
            for shard in shards
        ]


@dataclass(frozen=True)
class BuildGoal(Goal):
    domain: str
    entries: Sequence[manifest.ManifestRow]

    @property
    def name(self) -> str:
        return self.domain

    @cached_property
    def inputs(self) -> str:
        study = self.study
        files = [Path(entry.source) for entry in self.entries if not is_url(entry.source)]
        files += [study.settings_file, *study.reviews.glob("*.jsonl"), *study.imports.glob("*/*")]
        files += [study.models / f"{name}.toml" for name in building_models(study.settings)]
        return content_key([repr(entry) for entry in self.entries], _stats(files))

    def is_due(self) -> bool:
        return freshness.needs_building(self.study, self.domain)

    def final_run(self, run_key: str | None = None) -> dg.RunRequest:
        return self._run("build", self._queue, partition_key=self.domain, run_key=run_key)

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        ingest = [benchmark.videos.key]
        yield [
            self._run("build", "cpu", "ingest", partition_key=self.domain, asset_selection=ingest)
        ]
        yield self._shard_runs(building_shards(self.study, self.domain, _MOST_SHARDS), self._queue)

    @property
    def _queue(self) -> str:
        return queue_for(self.study.registry.valid(building_models(self.study.settings)))


@dataclass(frozen=True)
class EvaluateGoal(Goal):
    domain: str
    entry: RegisteredModel

    @property
    def name(self) -> str:
        return f"{self.domain}|{self.entry.name}"

    @cached_property
    def inputs(self) -> str:
        study, entry = self.study, self.entry
        read = (VIDEOS, *ITEM_TABLES, *([TEXT_SPANS] if entry.spec.guided else []))
        tables = [study.table_file(table, domain=self.domain) for table in read]
        files = [study.settings_file, *study.imports.glob(f"*/{entry.name}.parquet")]
        files += [study.models / f"{n}.toml" for n in (entry.name, study.settings.judge) if n]
        files += entry.tuning.folder.glob("*") if entry.tuning else []
        return content_key(hashes(tables), _stats(files))

    def is_due(self) -> bool:
        return bool(self._tasks)

    def final_run(self, run_key: str | None = None) -> dg.RunRequest:
        """A model that may not be paid is only rescored, on the answers that it has."""
        kinds = [evaluation.SCORES, *([evaluation.PREDICTIONS] if self._may_ask else [])]
        assets = [kind[task.name].key for task in self._tasks for kind in kinds]
        judges = self.study.registry.valid([judge] if (judge := self.study.settings.judge) else [])
        queue = queue_for([self.entry, *judges])
        return self._run(
            "evaluate", queue, partition_key=self.name, asset_selection=assets, run_key=run_key
        )

    def earlier_stages(self) -> Iterator[list[dg.RunRequest]]:
        shards = asking_shards(self.study, self.domain, self.entry.name, self._tasks, _MOST_SHARDS)
        yield self._shard_runs(shards, queue_for([self.entry]))

    @property
    def _may_ask(self) -> bool:
        return Runner(self.study, unattended=True).may_ask(self.entry)

    @cached_property
    def _tasks(self) -> list[AnyTask]:
        study, keys = self.study, {"domain": self.domain, "model": self.entry.name}
        if self._may_ask:
            return [task for task in TASKS.values() if freshness.needs_asking(study, task, **keys)]
        asked = (t for t in TASKS.values() if study.table_file(t.predictions, **keys).exists())
        return [task for task in asked if freshness.is_stale(study, task, **keys)]


@dataclass(frozen=True)
class PublishGoal(Goal):
    @property
    def name(self) -> str:
        return "+results"  # No domain's name can hold a plus.

    @cached_property
    def inputs(self) -> str:
        """It leaves out the baselines' scores, which publishing itself writes."""
        study, models = self.study, self.study.registry.registered()
        domains = manifest.domains(study)
        tables = (*ITEM_TABLES, *(task.scores for task in TASKS.values()))
        files = {
            study.table_file(table, domain=domain, model=model)
            for table in tables
            for domain in domains
            for model in models or [""]
        }
        return content_key(domains, models, _stats(files))

    def is_due(self) -> bool:
        return any(self.study.tables.glob(f"{QUESTIONS.name}/*"))

    def final_run(self, run_key: str | None = None) -> dg.RunRequest:
        tags = {GOAL: self.name, INPUTS: self.inputs, STEP: "all", QUEUE: "cpu"}
        return dg.RunRequest(run_key, tags=tags)


def domains_to_build(study: StudyFolder) -> list[BuildGoal]:
    entries = manifest.entries_of(study)
    return [
        BuildGoal(study, domain, [entry for entry in entries if entry.domain == domain])
        for domain in sorted({entry.domain for entry in entries})
    ]


def models_to_score(study: StudyFolder) -> list[EvaluateGoal]:
    """Model by model, so that a worker loads each once."""
    built = [d for d in manifest.domains(study) if study.table_file(QUESTIONS, domain=d).exists()]
    entries = study.registry.valid(study.registry.registered())
    return [EvaluateGoal(study, domain, entry) for entry in entries for domain in built]


def queue_for(entries: Iterable[RegisteredModel]) -> str:
    """The queue whose workers can run all these models."""
    listed = list(entries)
    if any(isinstance(entry.spec, LocalSpec | PythonSpec) for entry in listed):
        return "gpu"
    return "api" if any(entry.hosted for entry in listed) else "cpu"


def _stats(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    found = ((file, file.stat()) for file in sorted(files) if file.exists())
    return [(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in found]
