"""Keeps Dagster's partitions equal to the study's domains and models."""

import dagster as dg

from reeltext.assets.partitions import DOMAINS, FINETUNES, MODELS
from reeltext.files import is_slug
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.training.finetune import finetune_names


def sync_partitions(study: StudyFolder, instance: dg.DagsterInstance) -> None:
    models = [name for name in study.registry.registered() if is_slug(name)]
    wanted = ((DOMAINS, domains(study)), (MODELS, models), (FINETUNES, finetune_names(study)))
    for definition, keys in wanted:
        name = str(definition.name)
        instance.add_dynamic_partitions(name, keys)
        for gone in set(instance.get_dynamic_partitions(name)) - set(keys):
            instance.delete_dynamic_partition(name, gone)
