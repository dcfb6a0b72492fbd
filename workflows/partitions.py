"""Keeps Dagster's partitions equal to the study's domains and models."""

import dagster as dg

from reeltext.assets.partitions import DOMAINS, FINETUNES, MODELS
from reeltext.files import is_slug, read_cached, write_cached
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.training.finetune import finetune_names


def sync_partitions(study: StudyFolder, instance: dg.DagsterInstance) -> None:
    """Add and remove partition keys to match the study.

    A key that was added in the UI stays, so that its run can say what is missing.
    """
    models = [name for name in study.registry.registered() if is_slug(name)]
    wanted = ((DOMAINS, domains(study)), (MODELS, models), (FINETUNES, finetune_names(study)))
    for definition, keys in wanted:
        name = str(definition.name)
        record = study.root / "dagster_home" / "partitions" / name
        synced = read_cached(record)
        instance.add_dynamic_partitions(name, keys)
        for other in set(instance.get_dynamic_partitions(name)) - set(keys):
            if synced is None or other in synced or not is_slug(other):
                instance.delete_dynamic_partition(name, other)
        if synced != keys:
            write_cached(record, keys)
