"""An engine whose lines go on to the recognisers of further languages."""

from collections.abc import Mapping, Sequence

from reeltext.errors import ReeltextError
from reeltext.text.engine import (
    MIN_READ_CONFIDENCE,
    Band,
    Engine,
    EngineOptions,
    Picture,
    Quad,
    Recogniser,
)
from reeltext.text.engines.paddle.recogniser import PaddleRecogniser
from reeltext.text.engines.scripts import sources
from reeltext.text.engines.scripts.languages import LANGUAGES, Language, Script
from reeltext.text.engines.scripts.tesseract import Tesseract
from reeltext.text.lines import size_of

_SURE_CONFIDENCE = 0.88
_MIN_CONFIDENCE_OVER_LOOK_ALIKES = 0.8
"""The confidence needed to overrule a sure reading whose letters are all look-alikes."""
_MIN_CONFIDENCE_OVER_NOTHING = 0.45
_MIN_HEIGHT_PIXELS = 12
"""Tesseract reads nothing smaller."""


class WithScripts:
    """An engine that passes each line on to the recognisers of the scripts that it may be in."""

    def __init__(self, first: Engine, others: Mapping[Language, Recogniser]) -> None:
        self._first, self._others = first, others

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        return self._first.detect(frame, bands, pixels)

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        firsts = [_distrusted(*result) for result in self._first.recognise(frame, quads)]
        best: dict[int, tuple[str, float]] = {}
        for language, recogniser in self._others.items():
            script = language.script
            needed = {
                index: least
                for index, first in enumerate(firsts)
                if (least := _to_overrule(*first, script))
                and size_of(quads[index])[1] >= _MIN_HEIGHT_PIXELS
            }
            results = recogniser.recognise(frame, [quads[index] for index in needed])
            for (index, least), (text, confidence) in zip(needed.items(), results, strict=True):
                first, sureness = firsts[index]
                fits = script.fits(text) and (
                    sureness < _SURE_CONFIDENCE or script.explains(first, text)
                )
                if fits and confidence > best.get(index, ("", least))[1]:
                    best[index] = text, confidence
        return [best.get(index, first) for index, first in enumerate(firsts)]


def recogniser_for(language: Language, options: EngineOptions) -> Recogniser:
    """The best recogniser that is installed for a language. Says how to get one if none is."""
    weights = options.weights
    source = sources.installed(weights).get(language.code)
    if source is None:
        raise ReeltextError(
            f"No recogniser for {language.name} ({language.code}) is installed. "
            f"Get one with {sources.how_to_install(language, weights)}."
        )
    if source == sources.TESSERACT:
        return Tesseract(language, quick=options.quick)
    file = sources.network_file(language, weights)
    try:
        recogniser = PaddleRecogniser(file)
    except RuntimeError as error:
        raise ReeltextError(f"{file} is not a whole network. Download it again.") from error
    if not any(map(language.script.fits, recogniser.alphabet)):
        raise ReeltextError(f"{file} lacks the letters of {language.name}. Download it again.")
    return recogniser


def _distrusted(text: str, confidence: float) -> tuple[str, float]:
    """A reading, discarded if it shows signs of a script that the first engine only partly has.

    That engine has some Greek and Vietnamese letters, and confidently drops the rest.
    """
    if any(language.script.is_betrayed_by(text) for language in LANGUAGES.values()):
        return "", min(confidence, MIN_READ_CONFIDENCE / 2)
    return text, confidence


def _to_overrule(text: str, confidence: float, script: Script) -> float | None:
    """The confidence that a reading in the script must pass. None if it is not worth trying."""
    least = confidence if text else _MIN_CONFIDENCE_OVER_NOTHING
    if script.may_be_behind(text):
        return min(least, _MIN_CONFIDENCE_OVER_LOOK_ALIKES)
    return least if confidence < _SURE_CONFIDENCE else None
