"""Text that the detector finds and the recogniser cannot read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reeltext.text.boxes import covered, height, width
from reeltext.text.engine import UNREAD, Picture, Reading, quad_of
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.scripts.languages import named

DOUBTFUL = 0.82
"""In a video with an unread script, a line with less confidence is taken to be made up."""
_LEAST_SIZE, _LEAST_PIXELS = 0.028, 16
"""Of a main line: a share of the frame's short side, and its height."""
_LEAST_CONTRAST = 60
_ENOUGH = 4.0
"""Evidence, which is a line's length in its own heights for each sample in which it stays."""
_PASSAGE = 60
"""Samples that are judged together, so that an hour of English hides no minute of Russian."""
_READ = 0.85


class UnreadLines:
    """Notes the lines that hold their place, and are large and clear, and yet are not read."""

    def __init__(self) -> None:
        self.samples: list[bool] = []
        """For each so far, whether it shows one."""
        self._last: list[Reading] = []
        self._unread = self._read = 0.0
        """Since the present passage began."""
        self._mattered = False

    @property
    def matter(self) -> bool:
        """Whether there are too many to be a logo or a blur among the lines that were read."""
        return self._mattered or self._unread >= max(_ENOUGH, 0.15 * self._read)

    def add(self, frame: Picture, lines: Sequence[Reading], *, is_only: bool) -> Reading | None:
        """Take a sample's lines, illegible ones too. Returns the longest unread one."""
        if len(self.samples) % _PASSAGE == 0:
            self._mattered, self._unread, self._read = self.matter, 0.0, 0.0
        main = [line for line in lines if _is_main(line, frame)]
        doubtful = [line for line in main if line.confidence < DOUBTFUL and _is_clear(line, frame)]
        stayed = [line for line in doubtful if any(_coincide(line, old) for old in self._last)]
        unread = doubtful if is_only else stayed
        if stayed:
            self.samples[-1] = True
        self.samples.append(bool(unread))
        self._last = doubtful
        self._unread += 2 * sum(_length(line) * (1 - line.confidence) for line in unread)
        self._read += sum(_length(line) for line in main if line.confidence >= DOUBTFUL)
        return max(unread, key=lambda line: width(line.box), default=None)


class LanguageSearch:
    """Tries the installed recognisers on a video's unread lines, ever more seldom."""

    def __init__(self) -> None:
        self._chances, self._due = 0, 1

    def find(self, choice: EngineChoice, frame: Picture, line: Reading) -> str | None:
        """The language that reads a line best. A script's first language speaks for its others."""
        self._chances += 1
        if self._chances < self._due or any(
            each.script.fits(line.text) for each in named(choice.languages)
        ):
            return None
        self._due = 4 * self._chances
        scores: dict[str, float] = {}
        failed = {language.script for language in named(choice.languages)}
        for language in named(choice.further()):
            if language.script not in failed:
                engine = replace(choice, languages=(language.code,)).load()
                ((text, confidence),) = engine.recognise(frame, [quad_of(line.box)])
                if not language.script.fits(text) or confidence < UNREAD:
                    failed.add(language.script)
                elif confidence >= _READ and len(text) >= 3:
                    scores[language.code] = confidence
        return max(scores, key=scores.__getitem__, default=None)


def warning(video: str, time: float, setting: str) -> str:
    return (
        f"{video} shows text that could not be read, first at {time:g} s, probably in another "
        f"script. Name its language with {setting}, if it is not named there yet."
    )


def _is_main(line: Reading, frame: Picture) -> bool:
    least = max(_LEAST_PIXELS, _LEAST_SIZE * min(frame.shape[:2]))
    return height(line.box) >= least and _length(line) >= 2


def _is_clear(line: Reading, frame: Picture) -> bool:
    """Whether it has sharp strokes, which a blurred or distant sign has not."""
    left, top, right, bottom = map(int, line.box)
    crop, apart = frame[top:bottom, left:right].astype(np.int16), max(2, (bottom - top) // 16)
    steps = np.abs(crop[:, apart:] - crop[:, :-apart]).max(axis=2)
    return bool(np.percentile(steps, 95) >= _LEAST_CONTRAST)


def _coincide(one: Reading, other: Reading) -> bool:
    return min(covered(one.box, other.box), covered(other.box, one.box)) > 0.7


def _length(line: Reading) -> float:
    return width(line.box) / max(1.0, height(line.box))
