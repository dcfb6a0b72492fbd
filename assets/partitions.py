"""Domains, models and fine-tunes, as dynamic partitions."""

from typing import Any

import dagster as dg

from reeltext.errors import ReeltextError
from reeltext.steps.snapshot import Partition
from reeltext.steps.sources import MANIFEST
from reeltext.steps.step import Step
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains

DOMAINS = dg.DynamicPartitionsDefinition(name="domain")
MODELS = dg.DynamicPartitionsDefinition(name="model")
FINETUNES = dg.DynamicPartitionsDefinition(name="finetune")
PARTITIONS: "dict[tuple[str, ...], dg.PartitionsDefinition[Any]]" = {
    ("domain",): DOMAINS,
    ("domain", "model"): dg.MultiPartitionsDefinition({"domain": DOMAINS, "model": MODELS}),
    ("finetune",): FINETUNES,
}


def partition_of(context: dg.AssetExecutionContext, step: Step, study: StudyFolder) -> Partition:
    """A run's partition by dimension, such as `{"domain": "talks", "model": "rapidocr"}`."""
    keys = context.partition_key.split("|") if step.partitioned_by else []
    partition = dict(zip(step.partitioned_by, keys, strict=True))
    # The UI's "Add a partition" makes a domain that the manifest does not have.
    if MANIFEST in step.sources and partition and partition["domain"] not in domains(study):
        raise ReeltextError(
            f"The domain {partition['domain']} has no videos. "
            "Add some with `reeltext add`, or launch the job `add_videos`."
        )
    return partition
