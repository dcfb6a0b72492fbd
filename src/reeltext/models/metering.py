"""The interface through which a model has its requests counted against the spending cap."""

from typing import Protocol


class Meter(Protocol):
    """Counts each attempt at a prompt before it is sent. Threads may share one."""

    @property
    def is_untried(self) -> bool:
        """Whether there is a cap, and no bill has yet shown how far the estimates hold."""

    def begin(self, key: str, estimate_usd: float) -> bool:
        """Count an attempt at its estimate. False if the cap has no room: it must not be sent."""

    def settle(self, key: str, usd: float) -> None:
        """Replace the estimate of the prompt's latest attempt with what it really cost.

        An attempt whose cost is never learnt, such as one that timed out, keeps its estimate.
        """


class Unmetered:
    """A meter that allows everything and records nothing."""

    is_untried = False

    def begin(self, key: str, estimate_usd: float) -> bool:
        return True

    def settle(self, key: str, usd: float) -> None:
        pass
