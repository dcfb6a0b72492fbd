"""The training loop, alone or as one of several processes, with checkpoints that resume exactly."""

import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import distributed

from reeltext.errors import ReeltextError
from reeltext.files import replacing
from reeltext.training.schedule import OptimizerStep

Backward = Callable[[int, float], float]
"""Given an example and a weight, adds the gradient of weight × its summed loss; returns that."""

_MOMENTS = ("exp_avg", "exp_avg_sq")
_LARGEST_NORM = 1.0


@dataclass(frozen=True)
class Validation:
    """A loss on examples that no step takes, and how often to measure it."""

    loss: Callable[[], float]
    every: int


class Trainer:
    """Takes the steps of a run with AdamW, which begins anew for each stage.

    No step draws a random number, so a checkpoint holds no generator's state.
    """

    def __init__(
        self,
        weights: Mapping[str, torch.nn.Parameter],
        steps: Sequence[OptimizerStep],
        weight_decay: float,
        checkpoint: Path,
        validation: Validation | None = None,
    ) -> None:
        """Resumes from `checkpoint`, which must be of this very run. A damaged one is ignored."""
        self._validation = validation
        self._weights = weights
        self._steps = steps
        self._checkpoint = checkpoint
        self._optimizer = torch.optim.AdamW(weights.values(), weight_decay=weight_decay, fused=True)
        together = distributed.is_available() and distributed.is_initialized()
        self._rank = distributed.get_rank() if together else 0
        self._processes = distributed.get_world_size() if together else 1
        self.losses: list[float] = []
        """The mean loss of a labelled token, for each step taken."""
        self.val_losses: dict[int, float] = {}
        """By the number of steps taken."""
        self._best: dict[str, torch.Tensor] = {}
        self._mid_update = False
        self._restore()

    @property
    def best_step(self) -> int | None:
        """The first step with the lowest validation loss."""
        return min(self.val_losses, key=self.val_losses.__getitem__, default=None)

    @torch.no_grad()
    def return_to_best(self) -> None:
        """Give the weights the values that they had at `best_step`, if there is one."""
        for name, best in self._best.items():
            self._weights[name].copy_(best)

    def run(
        self, backward: Backward, labels: Sequence[int], save_seconds: float
    ) -> Iterator[OptimizerStep]:
        """Take the steps that are left, yielding each. `labels` counts each example's tokens.

        An interrupt or a failure within a step saves those before it.
        """
        saved, saved_at = len(self.losses), monotonic()
        self._validate()  # The run may have been stopped in the middle of that.
        for step in self._steps[len(self.losses) :]:
            try:
                self._take(step, backward, sum(labels[example] for example in step.examples))
                self._validate()
            except BaseException:
                if len(self.losses) > saved and not self._mid_update:
                    self._save()
                raise
            if monotonic() - saved_at >= save_seconds or step is self._steps[-1]:
                self._save()
                saved, saved_at = len(self.losses), monotonic()
            yield step

    def _take(self, step: OptimizerStep, backward: Backward, tokens: int) -> None:
        self._optimizer.zero_grad()
        own = step.examples[self._rank :: self._processes]
        loss = sum(backward(example, 1 / tokens) for example in own)
        if self._processes > 1:
            loss = self._add_up(loss)
        norm = torch.nn.utils.clip_grad_norm_(self._weights.values(), _LARGEST_NORM)
        if not math.isfinite(loss + float(norm)):
            raise ReeltextError(
                f"The loss overflowed at step {len(self.losses) + 1}. Lower the learning rate, "
                'or set precision = "float32" in the model\'s file.'
            )
        self._mid_update = True
        if step.place == 0:
            self._optimizer.state.clear()
        self._optimizer.param_groups[0]["lr"] = step.rate
        self._optimizer.step()
        self.losses.append(loss)
        self._mid_update = False

    def _validate(self) -> None:
        taken = len(self.losses)
        if not self._validation or not taken or taken in self.val_losses:
            return
        if taken % self._validation.every == 0 or taken == len(self._steps):
            loss = self._validation.loss()
            if loss < min(self.val_losses.values(), default=math.inf):
                self._best = {name: w.detach().clone() for name, w in self._weights.items()}
            self.val_losses[taken] = loss

    def _add_up(self, loss: float) -> float:
        """Sum the gradients and the loss over all processes, some of which may have had no work."""
        weights = list(self._weights.values())
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
        total = torch.cat([*(part.flatten() for part in parts), parts[0].new_tensor([loss])])
        distributed.all_reduce(total)
        for weight, part in zip(
            weights, total[:-1].split([w.numel() for w in weights]), strict=True
        ):
            weight.grad = part.view_as(weight)
        return float(total[-1])

    def _save(self) -> None:
        if self._rank:
            return
        tensors = {"losses": torch.tensor(self.losses, dtype=torch.float64)}
        tensors |= {f"{name}/best": best for name, best in self._best.items()}
        if self.val_losses:
            tensors["val_losses"] = torch.tensor([*self.val_losses.items()], dtype=torch.float64)
        for name, weight in self._weights.items():
            tensors[name] = weight.detach()
            tensors |= {f"{name}/{m}": self._optimizer.state[weight][m] for m in _MOMENTS}
        tensors["crc32"] = torch.tensor(_checksum(tensors))
        with replacing(self._checkpoint) as scratch:
            scratch.write_bytes(save(tensors))

    @torch.no_grad()
    def _restore(self) -> None:
        try:
            tensors = load(self._checkpoint.read_bytes())
            if tensors.pop("crc32").item() != _checksum(tensors):
                return
        except (FileNotFoundError, KeyError, SafetensorError):
            return
        self.losses = tensors["losses"].tolist()
        if "val_losses" in tensors:
            self.val_losses = {int(step): loss for step, loss in tensors["val_losses"].tolist()}
            self._best = {name: tensors[f"{name}/best"] for name in self._weights}
        taken = self._steps[len(self.losses) - 1].place + 1
        for name, weight in self._weights.items():
            weight.copy_(tensors[name])
            moments = {m: tensors[f"{name}/{m}"].to(weight.device, copy=True) for m in _MOMENTS}
            self._optimizer.state[weight] = {"step": weight.new_tensor(taken), **moments}


def _checksum(tensors: Mapping[str, torch.Tensor]) -> int:
    """A CRC of the tensors, since safetensors has none and would load a damaged number."""
    total = 0
    for name, tensor in sorted(tensors.items()):
        total = zlib.crc32(f"{name} {tensor.dtype} {tensor.shape}".encode(), total)
        total = zlib.crc32(tensor.cpu().numpy().tobytes(), total)
    return total
