"""Failures that cost one group its answers, and no more."""

from collections.abc import Callable
from typing import TypeVar

import torch

from reeltext.errors import ReeltextError
from reeltext.models.local.hardware import is_out_of_memory
from reeltext.models.protocol import Answer

Result = TypeVar("Result")


def attempt(work: Callable[[], Result], *also: type[Exception]) -> Result | Answer:
    """The result, or an `error` answer if memory ran out or one of `also` was raised.

    The exception ends here, and with it the tensors that its traceback holds.
    """
    try:
        return work()
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        cause = str(error).partition("\n")[0]
        return Answer("error", detail=f"out of memory ({cause}); use fewer or smaller frames")
    except also as error:
        return Answer("error", detail=str(error))


def require_finite(best_logits: torch.Tensor) -> None:
    if not best_logits.isfinite().all():
        raise ReeltextError('The model\'s numbers overflowed; set precision = "float32".')


UNREADABLE = (OSError, ReeltextError)
"""What a video raises once it has been moved or damaged."""
