"""RapidOCR 3 on OpenVINO, without the angle classifier.

The networks and their post-processing are RapidOCR's. Its pipeline is not used, because it
enlarges a band as if it were a whole frame, and gives nearly every call a new shape, which
costs OpenVINO more than reading a line does.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from rapidocr import ModelType, OCRVersion
from rapidocr.utils.model_resolver import route_to_model_key
from rapidocr.utils.typings import TaskType

from reeltext.errors import ReeltextError
from reeltext.text.engine import Engine, EngineOptions, Picture, Quad
from reeltext.text.engines.paddle import cuda
from reeltext.text.engines.paddle.detector import Detector
from reeltext.text.engines.paddle.recogniser import PaddleRecogniser
from reeltext.text.engines.scripts.engine import WithScripts, recogniser_for
from reeltext.text.engines.scripts.languages import LANGUAGES, language_of, named

_ACCENTED = re.compile("[À-ÖØ-öø-ɏ]")


class RapidEngine(Detector):
    """The bundled detector with a recogniser."""

    def __init__(self, options: EngineOptions) -> None:
        super().__init__(options.precision)
        self._precision = options.precision
        self._is_quick = options.quick and not cuda.is_installed()
        self._recogniser = PaddleRecogniser(precision=options.precision, quick=self._is_quick)

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        results = self._recogniser.recognise(frame, quads)
        accented = [i for i, (text, _) in enumerate(results) if _ACCENTED.search(text)]
        if self._is_quick and accented:  # Its lines are too low to tell accents apart.
            again = self._careful.recognise(frame, [quads[index] for index in accented])
            for index, result in zip(accented, again, strict=True):
                results[index] = result
        return results

    @cached_property
    def _careful(self) -> PaddleRecogniser:
        return PaddleRecogniser(precision=self._precision)


def load(options: EngineOptions) -> Engine:
    """The bundled networks, with a further recogniser for each language that they lack."""
    bundled = [code for code in options.languages if not language_of(code)]
    _require_bundled(bundled)
    further = named(options.languages)
    others = {language: recogniser_for(language, options) for language in further}
    return WithScripts(RapidEngine(options), others)


def _require_bundled(languages: Sequence[str]) -> None:
    for language in languages:
        try:
            route_to_model_key(TaskType.REC, OCRVersion.PPOCRV6, language, ModelType.SMALL)
        except ValueError as error:
            raise ReeltextError(
                f"rapidocr does not read the language {language!r}. It reads Chinese (zh), "
                f"Japanese (ja) and Latin scripts (en, fr, de…). "
                f"With a further recogniser it reads {', '.join(LANGUAGES)}."
            ) from error
