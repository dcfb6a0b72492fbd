"""One small adapter an architecture, chosen by the `model_type` in its config.

A module here offers its adapters as `ADAPTERS`, a dict by `model_type`. Another package names such
a dict in the entry point group `reeltext.families`.
"""

from pathlib import Path

from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from reeltext.errors import ReeltextError
from reeltext.models.local.failures import explaining_failures
from reeltext.models.local.families.base import Family
from reeltext.models.local.identity import GROUP, model_type
from reeltext.models.local.weights import read_json
from reeltext.plugins import discover


def family_of(folder: Path) -> Family:
    return _adapters().get(model_type(folder), Family)(folder)


def require_runnable(folder: Path, name: str) -> None:
    """Refuse a model that cannot run here. Only the `config.json` in `folder` is read."""
    kind = model_type(folder)
    if kind in _adapters():
        with explaining_failures(name):
            _ = family_of(folder).config
    elif kind == "internvl_chat":
        raise ReeltextError(
            f"{name} needs its own code, which is never run. Name {name}-hf, which has the same "
            "weights in transformers' format."
        )
    elif kind not in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
        cause = f"transformers has no model of type {kind!r} that takes images and text"
        if "auto_map" in read_json(folder / "config.json"):
            cause = "it needs its own code, which is never run"
        raise ReeltextError(
            f"Cannot load {name}: {cause}. Name a copy in transformers' format, or serve it and "
            'use provider = "openai-compatible".'
        )


def _adapters() -> dict[str, type[Family]]:
    """Another package's adapter takes the place of ours for the same `model_type`."""
    adapters: dict[str, type[Family]] = {}
    for offered in discover(__name__, "ADAPTERS", GROUP):
        if not isinstance(offered, dict) or not all(map(_is_family, offered.values())):
            raise ReeltextError(
                f"{offered!r} is offered in {GROUP}; name a dict of Adapter classes by model_type."
            )
        adapters |= offered
    return adapters


def _is_family(offered: object) -> bool:
    return isinstance(offered, type) and issubclass(offered, Family)
