"""The ledger, `paid/ledger.jsonl`: every attempt at a request that may have been billed.

An attempt is written at its estimate before it is sent, and again once its cost is known. So
the total is never too low, whenever a process is killed and whichever replies are lost.
"""

from dataclasses import asdict, dataclass
from pathlib import Path

from reeltext.asking.store import cost_of_stored_answers
from reeltext.files import append_record, read_records

_OPENING_BALANCE = "opening"
"""The id of the charge for the answers that were stored before the ledger began."""
_RECENT_CHARGES = 20


@dataclass(frozen=True)
class Charge:
    """One attempt at one request."""

    id: str
    model: str
    """The model's fingerprint, which also names its folder of answers."""
    estimate_usd: float
    """The most that it was expected to cost."""
    usd: float
    confirmed: bool
    """Whether `usd` is what the provider reported, and no longer an estimate."""


class Ledger:
    """A study's charges, as they stood when it was opened or as this object then wrote them."""

    def __init__(self, paid: Path) -> None:
        self._file = paid / "ledger.jsonl"
        self._charges: dict[str, Charge] = {}
        for charge in (Charge(**record) for record in read_records(self._file)):
            # If two processes each began the ledger, the later one counted the other's answers.
            if charge.id != _OPENING_BALANCE or charge.id not in self._charges:
                self._charges[charge.id] = charge
        self._has_begun = _OPENING_BALANCE in self._charges
        if not self._has_begun:
            usd = cost_of_stored_answers(paid)
            self._charges[_OPENING_BALANCE] = Charge(_OPENING_BALANCE, "", usd, usd, True)

    @property
    def total_usd(self) -> float:
        return sum(charge.usd for charge in self._charges.values())

    @property
    def unconfirmed(self) -> list[Charge]:
        """The attempts that count at their estimate, because no reply told their cost."""
        return [charge for charge in self._charges.values() if not charge.confirmed]

    def overrun(self, model: str) -> float | None:
        """The largest ratio of cost to estimate in a model's recent charges, and at least 1.

        It is None until the model has been billed.
        """
        ratios = [
            charge.usd / charge.estimate_usd
            for charge in self._charges.values()
            if charge.model == model and charge.confirmed and charge.usd and charge.estimate_usd
        ]
        return max(1.0, *ratios[-_RECENT_CHARGES:]) if ratios else None

    def write(self, charge: Charge) -> None:
        """Add a charge, or replace the one with its id. It is on disk when this returns."""
        if not self._has_begun:
            append_record(self._file, asdict(self._charges[_OPENING_BALANCE]))
            self._has_begun = True
        append_record(self._file, asdict(charge))
        self._charges[charge.id] = charge


def dollars_spent(paid: Path) -> float:
    """All that a study may have been billed, given its `paid/` folder."""
    return Ledger(paid).total_usd
