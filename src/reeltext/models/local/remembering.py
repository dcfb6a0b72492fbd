"""Lets `generate` reuse a vision tower's output, for models that have no adapter."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import torch

from reeltext.models.local.families.base import Network


@contextmanager
def remembering_features(network: Network) -> Iterator[None]:
    """Within the block, the same pixels twice running are encoded once."""
    model = network.base_model
    last: list[Any] = []
    if (encode := getattr(model, "get_image_features", None)) is None:
        yield
        return

    @wraps(encode)
    def remembered(*args: Any, **kwargs: Any) -> Any:
        # Some towers are given the question too, so all the arguments are compared.
        given = [*args, *kwargs, *kwargs.values()]
        if not last or len(given) != len(last[0]) or not all(map(_same, given, last[0])):
            last.clear()
            last.extend([given, encode(*args, **kwargs)])
        return copy.copy(last[1])

    model.get_image_features = remembered
    try:
        yield
    finally:
        vars(model).pop("get_image_features", None)


def _same(first: object, second: object) -> bool:
    if isinstance(first, torch.Tensor) and isinstance(second, torch.Tensor):
        return torch.equal(first, second)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    return first is second or (isinstance(first, str | int) and first == second)
