"""Models written in Python, outside reeltext."""

import importlib
import inspect
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path

from PIL.Image import Image

from reeltext import plugins
from reeltext.errors import ReeltextError
from reeltext.files import content_key, file_hash, hashes
from reeltext.models.priced import PricedModel
from reeltext.models.protocol import Answer, Frame, Group, Model, Prefix, Usage
from reeltext.models.spec import PythonSpec

GROUP = "reeltext.models"
_imported: dict[str, object] = {}
"""Each model's module, with the hash that its file had when it was imported."""


class SimpleModel(ABC):
    """A model that has no limits, and answers one prompt at a time."""

    def __init__(self, spec: PythonSpec) -> None:
        self.spec = spec

    @abstractmethod
    def reply(self, context: Sequence[Image | str], prompt: str, max_tokens: int) -> str:
        """The reply to one prompt. `context` is the frames and the time prompt, in order."""

    def fits(self, group: Group) -> bool:
        return True

    def estimate(self, group: Group) -> list[Usage]:
        return [Usage() for _prompt in group.prompts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        for group in groups:
            context = _decoded(group.prefix)
            size = next((part.size for part in context if isinstance(part, Image)), None)
            for prompt in group.prompts:
                start = time.perf_counter()
                try:
                    answer = Answer("ok", self.reply(context, prompt.text, prompt.max_tokens))
                except ReeltextError:
                    raise
                except Exception as error:  # The user's code may raise anything.
                    answer = Answer("error", detail=f"{type(error).__name__}: {error}")
                seconds = time.perf_counter() - start
                yield {prompt.key: replace(answer, seconds=seconds, view_size=size)}


def open_model(spec: PythonSpec) -> Model:
    model = _factory(spec)(spec)
    return PricedModel(model, spec.prices) if spec.prices else model


def fingerprint(spec: PythonSpec) -> str:
    """A key for the model's class and options. It changes when the class's file is edited."""
    source = Path(inspect.getfile(_factory(spec)))
    return content_key(spec.model, spec.options, file_hash(source))


def lacks(spec: PythonSpec) -> str | None:
    try:
        _factory(spec)
    except ReeltextError as error:
        return str(error)
    return None


def _factory(spec: PythonSpec) -> Callable[[PythonSpec], Model]:
    """The model's class, from its file as it is now, since sensors and workers outlive an edit."""
    point = EntryPoint("", spec.model, GROUP)
    if _imported.get(point.module) not in (None, _source_hash(point.module)):
        sys.modules.pop(point.module, None)
    importlib.invalidate_caches()
    factory: Callable[[PythonSpec], Model] = plugins.load(point)
    _imported[point.module] = _source_hash(point.module)
    return factory


def _source_hash(module: str) -> object:
    file = getattr(sys.modules.get(module), "__file__", None)
    return hashes([Path(file)] if file else [])


def _decoded(prefix: Prefix) -> list[Image | str]:
    frames = prefix.video.frames_at(prefix.times, prefix.max_side) if prefix.video else iter(())
    return [next(frames) if isinstance(part, Frame) else part for part in prefix.parts]
