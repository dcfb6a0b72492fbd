"""Materializes the assets in this process, recording into the study's instance."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import dagster as dg

from reeltext.asking.waiting import WaitingRequests
from reeltext.assets import tuning
from reeltext.assets.graph import ASSETS, PUBLISHING
from reeltext.errors import ReeltextError
from reeltext.evaluation.choices import chosen_domains
from reeltext.evaluation.results.quality import assess
from reeltext.evaluation.subset import Subset
from reeltext.ingest.arrivals import unbuilt_notice
from reeltext.progress import say
from reeltext.resources.models import CommandModelClients, ModelClients
from reeltext.resources.study import StudyStore
from reeltext.steps import building, evaluation, instructions
from reeltext.steps.devices import occupying, spread, visible_as
from reeltext.steps.freshness import domains_to_join, is_stale, needs_asking, needs_building
from reeltext.steps.shards import Shard, asking_shards, building_shards
from reeltext.steps.step import Step
from reeltext.study import imports
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains as manifest_domains
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.training.instructions.sets import check_instructable, size_notice
from reeltext.workflows.automation.runs import fail_dead_runs
from reeltext.workflows.home import open_instance
from reeltext.workflows.jobs import OF_ASSETS

_SHARDS_A_WORKER = 4
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Pipeline:
    """Materializes a study's stale assets in this process.

    Recording a run costs more than a step with nothing to do, so what is current is left out.
    """

    def __init__(
        self,
        study: StudyFolder,
        spending_limit: float | None = None,
        *,
        devices: Sequence[str] = (),
        force: bool = False,
    ) -> None:
        """With `devices`, a worker on each does the slow part of building and evaluating.

        With `force`, the steps that are asked for run though they are current.
        """
        self._force = force
        self.study = study
        self._spending_limit = spending_limit
        self._devices = visible_as(devices) if devices else []
        self._instance = open_instance(study)
        self._store = StudyStore(root=str(study.root))
        fail_dead_runs(self._store, self._instance)

    def build(self, domains: Sequence[str], *, rewrite: bool = False) -> None:
        """Build the stale domains. With `rewrite`, videos that have stored items get new ones."""
        for domain in domains if rewrite else ():
            configs = {building.VIDEOS: {"rewrite": True}}
            self._materialize("build", [building.VIDEOS], domain, configs)
        due = [domain for domain in domains if self._force or needs_building(self.study, domain)]
        if self._devices:
            for domain in due:
                self._materialize("build", [building.VIDEOS], domain)
            self._spread(building_shards(self.study, domain, self._shards) for domain in due)
        for domain in due:
            self._materialize("build", building.STEPS, domain)
        if current := [domain for domain in domains if domain not in due]:
            say(f"Already built: {', '.join(current)}.")
        if not self.study.usable_videos():
            raise ReeltextError("No video could be read. `reeltext status` gives each cause.")
        for line in assess(self.study).lines():
            say(line)
        self._say_what_is_amiss()

    def read_videos(self, domains: Sequence[str]) -> None:
        """The part of a build that asks no model."""
        for domain in domains:
            if needs_building(self.study, domain):
                steps = [building.VIDEOS, building.FRAMES, building.TEXT_SPANS]
                self._materialize("build", steps, domain)

    def apply_reviews(self, domains: Sequence[str] | None = None) -> None:
        """Bring the built domains' items up to date with the reviewers' decisions."""
        if any(self.study.reviews.glob("*.jsonl")):
            for domain in domains or manifest_domains(self.study):
                is_built = self.study.table_file(QUESTIONS, domain=domain).exists()
                if is_built and needs_building(self.study, domain):
                    self._materialize("build", building.ITEMS, domain)
        for domain in domains_to_join(self.study):
            self._materialize("build", [building.JOINING], domain)

    def evaluate(
        self,
        model: str,
        tasks: Sequence[AnyTask],
        domains: Sequence[str],
        sample: int | None,
        tags: Sequence[str] = (),
    ) -> None:
        """Ask one model whatever it has not answered, and score it."""
        study, subset = self.study, Subset(sample, list(domains) if sample else [], list(tags))
        if self._devices:
            self._spread(
                asking_shards(study, d, model, tasks, self._shards, subset) for d in domains
            )
        for domain in domains:
            if due := [
                task for task in tasks if self._force or needs_asking(study, task, domain, model)
            ]:
                predictions = [evaluation.PREDICTIONS[task.name] for task in due]
                scores = [evaluation.SCORES[task.name] for task in due]
                configs = dict.fromkeys(predictions, vars(subset))
                key = dg.MultiPartitionKey({"domain": domain, "model": model})
                self._materialize("evaluate", [*predictions, *scores], key, configs)

    def rescore(self, domains: Sequence[str] | None = None, *, only_stale: bool = False) -> None:
        """Score the stored predictions against the items as they stand.

        `only_stale` is for tables that nobody asked for: a judge's failures are not sent to it
        again, and it is paid only if automation may pay it.
        """
        study, is_due = self.study, is_stale if only_stale else needs_asking
        for entry in study.registry.valid(study.registry.registered()):
            for domain in domains or manifest_domains(study):
                keys = {"domain": domain, "model": entry.name}
                scores = [
                    evaluation.SCORES[name]
                    for name, task in TASKS.items()
                    if study.table_file(task.predictions, **keys).exists()
                    and ((self._force and not only_stale) or is_due(study, task, **keys))
                ]
                if scores:
                    self._materialize(
                        "evaluate", scores, dg.MultiPartitionKey(keys), unattended=only_stale
                    )

    def build_instructions(self) -> None:
        """Bring the questions up to date, and then the instruction set."""
        domains = chosen_domains(self.study, None)
        check_instructable(self.study)
        self.build(domains)
        self._materialize("instruct", instructions.STEPS)
        say(size_notice(self.study))

    def train(self, finetune: str, processes: int = 1) -> None:
        self._materialize(
            "train", tuning.TRAINING, finetune, {tuning.ADAPTER: {"processes": processes}}
        )

    def ablate(self, finetune: str, processes: int = 1) -> None:
        devices = {step: {"processes": processes} for step in (tuning.ADAPTER, tuning.ABLATIONS)}
        self._materialize("ablate", tuning.STEPS, finetune, devices)
        self.rescore(only_stale=True)
        self.publish()

    def report(self) -> None:
        self.apply_reviews()
        self.rescore()
        self.publish()

    def publish(self) -> None:
        self._materialize("publish", PUBLISHING)
        if notice := unbuilt_notice(self.study):
            say(notice)
        self._say_what_is_amiss()

    def _say_what_is_amiss(self) -> None:
        imports.name_damaged(self.study.imports)
        if notice := WaitingRequests(self.study).notice():
            say(notice)

    @property
    def _shards(self) -> int:
        """How many shards a domain is cut into: several a worker, so no slow one holds up all."""
        return _SHARDS_A_WORKER * len(self._devices)

    def _spread(self, by_domain: Iterable[list[Shard]]) -> None:
        shards = [shard for shards in by_domain for shard in shards]
        spread(self.study, shards, self._devices, self._spending_limit)

    def _materialize(
        self,
        job: str,
        steps: Sequence[Step],
        partition: str | None = None,
        configs: Mapping[Step, Mapping[str, Any]] | None = None,
        *,
        unattended: bool = False,
    ) -> None:
        models = CommandModelClients(spending_limit=self._spending_limit, unattended=unattended)
        force = {"force": self._force and not unattended}
        ops = {step.name: {"config": {**force, **(configs or {}).get(step, {})}} for step in steps}
        try:
            with occupying(self._devices[0]) if self._devices else nullcontext():
                _resolved(job, tuple(step.name for step in steps)).execute_in_process(
                    {**_QUIET, "ops": ops},
                    self._instance,
                    partition,
                    resources={"store": self._store, "models": models},
                )
        except dg.DagsterExecutionInterruptedError as error:
            raise KeyboardInterrupt from error


@cache
def _resolved(job: str, assets: tuple[str, ...]) -> dg.JobDefinition:
    """A job of only these assets, which the UI lists under the whole job's name."""
    part = dg.define_asset_job(job, list(assets), description=OF_ASSETS[job].description)
    resources = {"store": StudyStore.configure_at_launch(), "models": ModelClients()}
    return dg.Definitions(ASSETS, jobs=[part], resources=resources).resolve_job_def(job)
