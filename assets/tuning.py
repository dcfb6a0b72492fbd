"""A fine-tune, from the instruction set to a registered model."""

import dagster as dg

from reeltext.assets.instructions import instruction_set
from reeltext.assets.partitions import FINETUNES, MODELS
from reeltext.assets.preview import Result, previewed
from reeltext.resources.models import ModelClients
from reeltext.resources.study import StudyStore
from reeltext.training.ablation import ablate, twin_of
from reeltext.training.adapter import train_adapter
from reeltext.training.channels import measure_channels
from reeltext.training.factors import search_factors
from reeltext.training.finetune import Finetune


class Devices(dg.Config):
    processes: int = 1
    """One for each GPU to train on."""


@dg.asset(group_name="tuning", partitions_def=FINETUNES, deps=[instruction_set])
def adapter(context: dg.AssetExecutionContext, config: Devices, store: StudyStore) -> Result:
    """LoRA weights for the language model. One row a training step, with its loss."""
    # Here, so that only a run that trains loads matplotlib.
    from reeltext.web.report.training import plot_loss

    finetune = Finetune.open(store.open(), context.partition_key)
    losses = train_adapter(finetune, config.processes)
    plot_loss(finetune.study, finetune.name)
    return previewed(losses)


@dg.asset(group_name="tuning", partitions_def=FINETUNES, deps=[adapter])
def rope_factors(context: dg.AssetExecutionContext, store: StudyStore) -> Result:
    """NUPI's factors, saved with the adapter. One row a scaling, with its held-out loss."""
    return previewed(search_factors(Finetune.open(store.open(), context.partition_key)))


@dg.asset(group_name="tuning", partitions_def=FINETUNES, deps=[rope_factors])
def tuned_model(context: dg.AssetExecutionContext, store: StudyStore) -> Result:
    """The fine-tune's model file, which makes it a partition of the evaluation assets."""
    file = Finetune.open(store.open(), context.partition_key).register()
    context.instance.add_dynamic_partitions(str(MODELS.name), [context.partition_key])
    return dg.MaterializeResult(metadata={"file": dg.MetadataValue.path(file)})


@dg.asset(group_name="tuning", partitions_def=FINETUNES, deps=[tuned_model])
def ablations(
    context: dg.AssetExecutionContext, config: Devices, store: StudyStore, models: ModelClients
) -> Result:
    """One row an arm and metric: the method, and the method less one of its parts."""
    from reeltext.web.report.training import plot_loss

    finetune = Finetune.open(store.open(), context.partition_key)
    table = ablate(finetune, models.runner(finetune.study).ask, config.processes)
    plot_loss(finetune.study, twin_of(finetune).name)
    return previewed(table)


@dg.asset(group_name="tuning", partitions_def=FINETUNES, deps=[ablations])
def channel_scores(context: dg.AssetExecutionContext, store: StudyStore) -> Result:
    """One row an arm, layer and group of channels: its part in attention to the frames."""
    from reeltext.web.report.training import plot_attention

    finetune = Finetune.open(store.open(), context.partition_key)
    table = measure_channels(finetune)
    plot_attention(finetune.study, finetune.name)
    return previewed(table)


ABLATING = [ablations, channel_scores]
TRAINING = [adapter, rope_factors, tuned_model]
ALL = [*TRAINING, *ABLATING]
