"""Benchmarks of on-screen text, built from a folder of videos."""

import sys
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from reeltext.errors import NEEDS_WSL, ReeltextError

if TYPE_CHECKING:
    from reeltext.api import Study, read, score
    from reeltext.formats.model.load import TunedModel

__all__ = ["ReeltextError", "Study", "load", "read", "score"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line and the bare engine do not wait."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _refuse_windows()
    from reeltext import api

    return getattr(api, name)


def load(
    source: str | PathLike[str],
    *,
    revision: str | None = None,
    base: str | PathLike[str] | None = None,
    device: str = "auto",
    precision: str = "auto",
) -> "TunedModel":
    """Run a fine-tune from its folder or its Hugging Face id, with no study.

    `base` is the folder or id of the model that it was tuned from, if not the one that it names.
    """
    _refuse_windows()
    from reeltext.formats.model.load import TunedModel

    return TunedModel(fspath(source), revision, fspath(base) if base else None, device, precision)


def _refuse_windows() -> None:
    if sys.platform == "win32":
        raise ReeltextError(NEEDS_WSL)
