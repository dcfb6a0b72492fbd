"""Holm's correction for testing many things at once (Holm 1979)."""

from collections.abc import Sequence

ALPHA = 0.05
"""The share of reports that may hold even one false claim."""


def adjusted_p_values(p_values: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Each test's p-value after the weighted Holm correction, in the order given.

    Calling real all that are below `ALPHA` makes any false claim at most that likely, however the
    tests depend on each other. A test with more weight pays less for the others.
    """
    adjusted, remaining, highest = [1.0] * len(p_values), sum(weights), 0.0
    for test in sorted(range(len(p_values)), key=lambda test: p_values[test] / weights[test]):
        highest = max(highest, p_values[test] * max(remaining / weights[test], 1.0))
        adjusted[test] = min(highest, 1.0)
        remaining -= weights[test]
    return adjusted
