"""Keeps spending under a cap while several requests are in flight."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import inf
from uuid import uuid4

from reeltext.asking.fitting import Batch
from reeltext.asking.ledger import Charge, Ledger
from reeltext.models.protocol import Answer, Model

_ROUNDING_USD = 1e-12


class Budget:
    """One model's `Meter`: writes its attempts to the ledger, and refuses those past the cap.

    Money is first *reserved* for a batch's prompts, in memory, so that no frames are decoded for
    requests that cannot be paid for. Each attempt, and so each retry, is then *charged*.
    """

    def __init__(self, ledger: Ledger, fingerprint: str, cap_usd: float | None) -> None:
        self._ledger = ledger
        self._fingerprint = fingerprint
        self._left = inf if cap_usd is None else cap_usd - ledger.total_usd + _ROUNDING_USD
        overrun = ledger.overrun(fingerprint)
        self.is_untried = cap_usd is not None and overrun is None
        self._overrun = overrun or 1.0
        """Estimates are multiplied by this, once a provider has billed more than one of them."""
        self._reserved: dict[str, float] = {}
        self._latest: dict[str, Charge] = {}
        self._lock = threading.Lock()

    def reserve(self, batch: Batch, model: Model) -> Batch:
        """The part of a batch that can be paid for."""
        usages = model.estimate(batch.group)
        with self._lock:
            for prompt, usage in zip(batch.prompts, usages, strict=True):
                if (usd := usage.usd * self._overrun) > self._left:
                    break
                self._left -= usd
                self._reserved[prompt.key] = usd
            affordable = tuple(prompt for prompt in batch.prompts if prompt.key in self._reserved)
        return replace(batch, prompts=affordable)

    def release(self, keys: Iterable[str]) -> None:
        """Free what is still reserved for prompts that have ended."""
        with self._lock:
            self._left += sum(self._reserved.pop(key, 0.0) for key in keys)

    def begin(self, key: str, estimate_usd: float) -> bool:
        with self._lock:
            self._left += self._reserved.pop(key, 0.0)
            if (usd := estimate_usd * self._overrun) > self._left:
                return False
            charge = Charge(uuid4().hex, self._fingerprint, estimate_usd, usd, confirmed=False)
            if usd:
                self._ledger.write(charge)
            self._left -= usd
            self._latest[key] = charge
            return True

    def settle(self, key: str, usd: float) -> None:
        with self._lock:
            charge = self._latest.pop(key)
            if usd or charge.usd:
                self._ledger.write(replace(charge, usd=usd, confirmed=True))
            if usd:
                self._left += charge.usd - usd
                self.is_untried = False
            else:  # It was turned away unbilled, and its retry has first claim on the money.
                self._reserved[key] = charge.usd
            if charge.estimate_usd:
                self._overrun = max(self._overrun, usd / charge.estimate_usd)

    def begin_all(self, batch: Batch, model: Model) -> Batch:
        """The prompts that may be sent, each now charged, for a model that meters nothing."""
        usages = model.estimate(batch.group) if batch.prompts else []
        priced = zip(batch.prompts, usages, strict=True)
        return replace(batch, prompts=tuple(p for p, use in priced if self.begin(p.key, use.usd)))

    def settle_all(self, answers: Mapping[str, Answer]) -> None:
        """Settle such a model's answers. An error may have been billed, and keeps its estimate."""
        for key, answer in answers.items():
            if answer.status != "error" or answer.usage.usd:
                self.settle(key, answer.usage.usd)
