"""Finds extensions, so that adding one takes a single file."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from reeltext.errors import ReeltextError


def discover(package: str, attribute: str, group: str) -> list[Any]:
    """`attribute` from each module of `package` that has it, then each entry point of `group`."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    modules = (importlib.import_module(module.name) for module in found)
    own = [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
    return own + [load(point) for point in declared(group).values()]


def names(package: str, group: str) -> tuple[str, ...]:
    """The names of the modules of `package` and the entry points of `group`.

    Nothing is imported.
    """
    own = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return (*(module.name for module in own), *declared(group))


def named(package: str, attribute: str, group: str, name: str) -> Any:
    """The one of those that has this name."""
    module = f"{package}.{name.replace('-', '_')}"
    return load(declared(group).get(name) or EntryPoint(name, f"{module}:{attribute}", group))


@cache
def declared(group: str) -> dict[str, EntryPoint]:
    """What the installed packages offer, by name. Nothing is imported."""
    return {point.name: point for point in sorted(entry_points(group=group))}


def load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except (ImportError, AttributeError) as error:
        raise ReeltextError(
            f"Cannot load {point.value}: {error}. Install its package, or correct the name."
        ) from error
    except Exception as error:  # The user's code may raise anything.
        cause = f"{type(error).__name__}: {error}"
        raise ReeltextError(f"Cannot load {point.value}: {cause}. Correct its file.") from error
