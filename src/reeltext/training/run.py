"""One run of LoRA training, from the instruction set to the adapter's files."""

from collections.abc import Iterator
from statistics import fmean

import torch

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import write_cached
from reeltext.method import lora
from reeltext.method.it_rope import require_one_axis
from reeltext.models.card import CARD
from reeltext.models.local.loaded import load_apart
from reeltext.progress import progress, say
from reeltext.study.experiments import TrainingLoss
from reeltext.training.instructions.example import Example
from reeltext.training.loss.sample import TokenizedSample, sample_of, tokenize
from reeltext.training.loss.supervised import SupervisedLoss
from reeltext.training.plan import TrainingPlan
from reeltext.training.schedule import plan_steps
from reeltext.training.trainer import Trainer, Validation

_REPORTS_PER_RUN = 10
_RECOMPUTE_ABOVE = 2**27
"""Tokens × width × layers. Activations then take several gigabytes."""


class Run:
    """A training plan on one device, checked and ready to train."""

    def __init__(self, plan: TrainingPlan, device: str | None = None) -> None:
        """Refuses whatever would stop the run later. No weights are loaded yet."""
        self._plan = plan
        self._finetune = plan.finetune
        self._settings = settings = plan.finetune.settings
        self._model = self._finetune.base.open_local(device).checkpoint
        self._decoder = self._model.chat_tokenizer.family.config.text_config
        if settings.it_rope != "off" or settings.nupi.evaluations:
            require_one_axis(self._decoder)
        if self._model.hardware.dtype == torch.float16:
            raise ReeltextError(
                f'Gradients vanish in float16. Set precision = "float32" for {settings.model}.'
            )
        self._labels, self._longest = [], 0
        for example, view in plan.examples:
            sample = self._fitted(example, view)
            self._labels.append(sample.labels)
            row = len(sample.layout.ids) + sum(map(len, sample.chats))
            self._longest = max(self._longest, row)
        self._held_out = [self._fitted(*pair) for pair in plan.validation]
        self._steps = plan_steps(
            [example.stage for example, _ in plan.examples],
            epochs=settings.epochs,
            batch=settings.batch,
            rate=settings.learning_rate,
            warmup=settings.warmup,
            seed=settings.seed,
            limit=settings.max_steps,
        )

    def require_devices(self, processes: int) -> None:
        if processes > self._settings.batch:
            raise ReeltextError(
                f"A batch of {self._settings.batch} leaves some of {processes} processes idle. "
                f"Add --batch {processes}."
            )
        kind = self._model.hardware.device.type
        if kind != "cpu" and processes > (count := torch.accelerator.device_count()):
            raise ReeltextError(f"This machine has {count} {kind} devices. Lower --processes.")

    def train(self, *, leads: bool = True) -> None:
        """Train and save the adapter. Of several processes, only the one that `leads` writes."""
        settings, card, finetune = self._settings, self._plan.card, self._finetune
        objective = SupervisedLoss.of(
            self._model, load_apart(self._model.family, self._model.hardware)
        )
        weights = lora.attach(
            objective.network, settings.targets, settings.rank, settings.alpha, settings.seed
        )
        if self._recomputes():
            objective.recompute_activations()

        def backward(index: int, weight: float) -> float:
            sample = self._fitted(*self._plan.examples[index])
            return objective.backward(sample, card.scheme, weight)

        def val_loss() -> float:
            summed = sum(objective.loss(sample, card.scheme) for sample in self._held_out)
            return summed / sum(sample.labels for sample in self._held_out)

        validation = None
        if leads and self._held_out:
            validation = Validation(val_loss, -(-len(self._steps) // settings.validations))
        trainer = Trainer(
            weights, self._steps, settings.weight_decay, self._plan.checkpoint, validation
        )
        total, taken = len(self._steps), len(trainer.losses)
        label = f"Training {finetune.name}: {total} steps" + (f", {taken} done" if taken else "")
        every = -(-total // _REPORTS_PER_RUN)
        with progress(label, total - taken) as advance:
            for step in trainer.run(backward, self._labels, settings.checkpoint_seconds):
                advance(1)
                if (taken := len(trainer.losses)) % every == 0:
                    loss = fmean(trainer.losses[-every:])
                    say(f"Step {taken} of {total}, stage {step.stage}: loss {loss:.3f}")
                if taken in trainer.val_losses:
                    say(f"Step {taken} of {total}: validation loss {trainer.val_losses[taken]:.3f}")
        if leads:
            if trainer.best_step:
                say(f"Keeping step {trainer.best_step}, which had the lowest validation loss.")
                trainer.return_to_best()
            # No card stands beside weights that it does not describe.
            (finetune.adapter / CARD).unlink(missing_ok=True)
            lora.save(weights, finetune.adapter, settings.alpha, card.base.model)
            write_cached(finetune.loss_log, [vars(row) for row in self._loss_rows(trainer)])
            card.write(finetune.adapter)

    def _loss_rows(self, trainer: Trainer) -> Iterator[TrainingLoss]:
        for number, (step, loss) in enumerate(zip(self._steps, trainer.losses, strict=True), 1):
            yield TrainingLoss(
                step=number,
                stage=step.stage,
                learning_rate=step.rate,
                loss=loss,
                val_loss=trainer.val_losses.get(number),
            )

    def _fitted(self, example: Example, view: View) -> TokenizedSample:
        chats = sample_of(
            prefix_of(view), example.prompts, example.replies, dialogue=example.dialogue
        )
        sample = tokenize(self._model.chat_tokenizer, chats)
        context, most = self._model.context, self._finetune.base.spec.max_frames
        if context is not None and sample.length > context:
            excess = f"{sample.length} tokens, and {self._settings.model} takes {context}"
        elif most is not None and len(view.times) > most:
            excess = f"{len(view.times)} frames, and {self._settings.model} takes {most}"
        else:
            return sample
        raise ReeltextError(
            f"A {example.kind} example of {example.set_name}, from {example.video_ids[0]}, has "
            f"{excess}. Lower its {len(view.times)} frames in study.toml; nothing is cut to fit."
        )

    def _recomputes(self) -> bool:
        if (chosen := self._settings.gradient_checkpointing) is not None:
            return chosen
        size = self._longest * self._decoder.hidden_size * self._decoder.num_hidden_layers
        return bool(size > _RECOMPUTE_ABOVE)
