"""The steps of a fine-tune, from the instruction set to a registered model.

Training is too costly to redo for an edit to the code, so each step resumes by its own record.
"""

from functools import partial

from reeltext.steps.step import Step, Work
from reeltext.study import experiments
from reeltext.training.ablation import ablate, twin_of
from reeltext.training.adapter import train_adapter
from reeltext.training.channels import measure_channels
from reeltext.training.factors import search_factors
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.example import INSTRUCTION_SET
from reeltext.training.validation import validate

_step = partial(Step, group="tuning", partitioned_by=("finetune",), resumes=True)


def _finetune(work: Work) -> Finetune:
    return Finetune.open(work.study, work.partition["finetune"])


def _train(work: Work) -> None:
    # Here, so that only a run that trains loads matplotlib.
    from reeltext.web.report.training import plot_loss

    train_adapter(finetune := _finetune(work), **work.options)
    plot_loss(work.study, finetune.name)


def _ablate(work: Work) -> None:
    from reeltext.web.report.training import plot_loss

    ablate(finetune := _finetune(work), work.ask, **work.options)
    plot_loss(work.study, twin_of(finetune).name)


def _measure_channels(work: Work) -> None:
    from reeltext.web.report.training import plot_attention

    measure_channels(finetune := _finetune(work))
    plot_attention(work.study, finetune.name)


ADAPTER = _step(
    name="adapter",
    about="LoRA weights for the language model. One row a training step, with its loss.",
    reads=(INSTRUCTION_SET,),
    writes=(experiments.TRAINING_LOSS,),
    run=_train,
)
ROPE_FACTORS = _step(
    name="rope_factors",
    about="NUPI's factors, saved with the adapter. One row a scaling, with its held-out loss.",
    after=[ADAPTER.name],
    writes=(experiments.SCALING_LOSS,),
    run=lambda work: search_factors(_finetune(work)),
)
TUNED_MODEL = _step(
    name="tuned_model",
    about="The fine-tune's model file, which makes it a partition of the evaluation assets.",
    after=[ROPE_FACTORS.name],
    run=lambda work: _finetune(work).register(),
)
VALIDATION_SCORES = _step(
    name="validation_scores",
    about="One row a task: the fine-tune and its base model on the validation videos.",
    after=[TUNED_MODEL.name],
    writes=(experiments.VALIDATION_SCORES,),
    run=lambda work: validate(_finetune(work), work.ask),
)
ABLATIONS = _step(
    name="ablations",
    about="One row an arm and metric: the method, and the method less one of its parts.",
    after=[TUNED_MODEL.name],
    writes=(experiments.ABLATIONS,),
    run=_ablate,
)
CHANNEL_SCORES = _step(
    name="channel_scores",
    about="One row an arm, layer and group of channels: its part in attention to the frames.",
    after=[ABLATIONS.name],
    writes=(experiments.CHANNEL_SCORES,),
    run=_measure_channels,
)
TRAINING = (ADAPTER, ROPE_FACTORS, TUNED_MODEL, VALIDATION_SCORES)
STEPS = (*TRAINING, ABLATIONS, CHANNEL_SCORES)
