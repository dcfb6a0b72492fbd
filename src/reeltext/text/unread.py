"""Text that the detector finds and the recogniser cannot read."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reeltext.text.boxes import covered, height, width
from reeltext.text.engine import MIN_READ_CONFIDENCE, Picture, Reading, quad_of
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.scripts.languages import named

MIN_TRUSTED_CONFIDENCE = 0.82
"""In a video with an unread script, a line with less confidence is taken to be made up."""
_MIN_HEIGHT_SHARE, _MIN_HEIGHT_PIXELS = 0.028, 16
"""Of a main line: a share of the frame's short side, and its height."""
_MIN_CONTRAST_LEVELS = 60
_MIN_EVIDENCE = 4.0
"""Evidence, which is a line's length in its own heights for each sample in which it stays."""
_PASSAGE_SAMPLES = 60
"""Samples that are judged together, so that an hour of English hides no minute of Russian."""
_MIN_LANGUAGE_CONFIDENCE = 0.85


class UnreadLines:
    """Notes the lines that hold their place, and are large and clear, and yet are not read."""

    def __init__(self, *, is_one_picture: bool = False) -> None:
        self._is_one_picture = is_one_picture
        self.samples: list[bool] = []
        """For each sample so far, whether it shows such a line."""
        self.longest: tuple[Callable[[], Picture], Reading] | None = None
        """The latest sample's longest such line, after the function that gives its RGB frame."""
        self._last: list[Reading] = []
        self._unread = self._read = 0.0
        """Since the present passage began."""
        self._mattered = False

    @property
    def matter(self) -> bool:
        """Whether there are too many to be a logo or a blur among the lines that were read."""
        return self._mattered or self._unread >= max(_MIN_EVIDENCE, 0.15 * self._read)

    def add(
        self, frame: Picture, in_colour: Callable[[], Picture], lines: Sequence[Reading]
    ) -> None:
        """Take a sample's lines, illegible ones too. `frame` may have one channel."""
        if len(self.samples) % _PASSAGE_SAMPLES == 0:
            self._mattered, self._unread, self._read = self.matter, 0.0, 0.0
        main = [line for line in lines if _is_main(line, frame)]
        doubtful = [
            line
            for line in main
            if line.confidence < MIN_TRUSTED_CONFIDENCE and _is_clear(line, frame)
        ]
        stayed = [line for line in doubtful if any(_coincide(line, old) for old in self._last)]
        unread = doubtful if self._is_one_picture else stayed
        if stayed:
            self.samples[-1] = True
        self.samples.append(bool(unread))
        self._last = doubtful
        self._unread += 2 * sum(_length(line) * (1 - line.confidence) for line in unread)
        self._read += sum(
            _length(line) for line in main if line.confidence >= MIN_TRUSTED_CONFIDENCE
        )
        longest = max(unread, key=lambda line: width(line.box), default=None)
        self.longest = (in_colour, longest) if longest else None


class LanguageSearch:
    """Tries the installed recognisers on a video's unread lines, ever more seldom."""

    def __init__(self, *, is_sparing: bool = False) -> None:
        """A try starts every recogniser. Be sparing in a stretch, which others may help out."""
        self._chances, self._due = 0, 2 if is_sparing else 1
        self._backoff = 12 if is_sparing else 4

    def find(self, choice: EngineChoice, unread: UnreadLines) -> str | None:
        """The language that best reads the latest unread line, if any does.

        Once one language of a script has failed, its others are not tried.
        """
        if not (unread.longest and unread.matter):
            return None
        in_colour, line = unread.longest
        self._chances += 1
        if self._chances < self._due or any(
            each.script.fits(line.text) for each in named(choice.languages)
        ):
            return None
        self._due = self._backoff * self._chances
        scores: dict[str, float] = {}
        failed = {language.script for language in named(choice.languages)}
        for language in named(choice.further()):
            if language.script not in failed:
                engine = replace(choice, languages=(language.code,)).load()
                ((text, confidence),) = engine.recognise(in_colour(), [quad_of(line.box)])
                if not language.script.fits(text) or confidence < MIN_READ_CONFIDENCE:
                    failed.add(language.script)
                elif confidence >= _MIN_LANGUAGE_CONFIDENCE and len(text) >= max(3, _length(line)):
                    scores[language.code] = confidence
        return max(scores, key=scores.__getitem__, default=None)


def warning(video: str, time: float, setting: str) -> str:
    """The sentence that names a video with unread text. The cause cannot be told from here."""
    return (
        f"{video} shows text that could not be read, first at {time:g} s. It may be blurred, "
        "upside down, handwritten, or in a language that needs a further recogniser. "
        f"If it is the language, name it with {setting}."
    )


def _is_main(line: Reading, frame: Picture) -> bool:
    least = max(_MIN_HEIGHT_PIXELS, _MIN_HEIGHT_SHARE * min(frame.shape[:2]))
    return height(line.box) >= least and _length(line) >= 2


def _is_clear(line: Reading, frame: Picture) -> bool:
    """Whether it has sharp strokes, which a blurred or distant sign has not."""
    left, top, right, bottom = map(int, line.box)
    crop, apart = frame[top:bottom, left:right].astype(np.int16), max(2, (bottom - top) // 16)
    steps = np.abs(crop[:, apart:] - crop[:, :-apart]).max(axis=2)
    return bool(np.percentile(steps, 95) >= _MIN_CONTRAST_LEVELS)


def _coincide(one: Reading, other: Reading) -> bool:
    return min(covered(one.box, other.box), covered(other.box, one.box)) > 0.7


def _length(line: Reading) -> float:
    return width(line.box) / max(1.0, height(line.box))
