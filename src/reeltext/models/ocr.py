"""An OCR engine as a model: whatever the prompt, it replies with all the text that it is shown."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from reeltext.models.protocol import Answer, Group, Prefix, Usage
from reeltext.models.spec import OcrSpec
from reeltext.text.boxes import text_of
from reeltext.text.engine import read_frame
from reeltext.text.engines.catalog import EngineChoice


def fingerprint(spec: OcrSpec) -> str:
    """Changes when the engine's answers may."""
    return EngineChoice(spec.model, spec.languages).fingerprint()


def lacks(spec: OcrSpec) -> str | None:
    """The package that must be installed first, and how."""
    return EngineChoice(spec.model).lacks()


class OcrModel:
    """An OCR engine behind the protocol of a model."""

    def __init__(self, spec: OcrSpec, root: Path) -> None:
        """`root` is the folder that a relative `weights` starts from."""
        self._choice = EngineChoice.of(spec.model, spec.languages, spec.weights, root)

    def fits(self, group: Group) -> bool:
        return True

    def estimate(self, group: Group) -> list[Usage]:
        return [Usage() for _ in group.prompts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        for group in groups:
            answer = self._read(group.prefix, shares=len(group.prompts))
            yield {prompt.key: answer for prompt in group.prompts}

    def _read(self, prefix: Prefix, shares: int) -> Answer:
        """The seconds leave out loading the engine and decoding the video."""
        engine = self._choice.load()
        texts, seconds, size = [], 0.0, None
        for image in prefix.video.frames_at(prefix.times, prefix.max_side) if prefix.video else ():
            began = time.perf_counter()
            texts.append(text_of(read_frame(engine, np.asarray(image))))
            seconds += time.perf_counter() - began
            size = image.size
        return Answer(
            "ok",
            reply="\n".join(filter(None, texts)),
            seconds=seconds / max(shares, 1),
            view_size=size,
            engine=self._choice.name,
        )
