"""Keeps spending under a cap while several requests are in flight."""

from collections.abc import Mapping
from dataclasses import replace

from reeltext.asking.fitting import Batch
from reeltext.models.protocol import Answer, Model


class Budget:
    """The dollars left. A request's highest cost is set aside until it is answered."""

    def __init__(self, dollars: float) -> None:
        self._left = dollars
        self._set_aside: dict[str, float] = {}

    def afford(self, batch: Batch, model: Model) -> Batch:
        """The part of a batch that can be paid for."""
        for prompt, usage in zip(batch.prompts, model.estimate(batch.group), strict=True):
            if usage.usd > self._left:
                break
            self._left -= usage.usd
            self._set_aside[prompt.key] = usage.usd
        return replace(batch, prompts=tuple(p for p in batch.prompts if p.key in self._set_aside))

    def settle(self, answers: Mapping[str, Answer]) -> None:
        for key, answer in answers.items():
            self._left += self._set_aside.pop(key) - answer.usage.usd
