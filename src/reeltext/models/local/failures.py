"""A local model's failures: those that cost one group its answers, and those that stop it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError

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


@contextmanager
def explaining_failures(folder: Path | str) -> Iterator[None]:
    """Turn what transformers raises for a folder that it cannot use into one line."""
    try:
        yield
    except (ImportError, MemoryError, OSError, RuntimeError, SafetensorError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if is_out_of_memory(error):
            fix = "choose a smaller model or a lower precision"
        elif "trust_remote_code" in str(error):
            cause = "it needs its own code, which is never run"
            fix = 'serve it, and use provider = "openai-compatible"'
        else:
            fix = "it must be a whole transformers model that takes images and text"
        raise ReeltextError(f"Cannot load {folder}: {cause}; {fix}.") from error


UNREADABLE = (OSError, ReeltextError)
"""What a video raises once it has been moved or damaged."""
