"""Reading one stretch of a video, in whichever installed languages it turns out to need."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from reeltext.text.engines.scripts.languages import Language, named
from reeltext.text.engines.scripts.tesseract_process import end_processes
from reeltext.text.reading.close import CloseScan
from reeltext.text.reading.coarse import CoarseScan, moments
from reeltext.text.reading.intervals import intervals
from reeltext.text.reading.stretches import Stretch, StretchText
from reeltext.text.unread import MIN_TRUSTED_CONFIDENCE, LanguageSearch

Play = Callable[[], AbstractContextManager[Iterable[Any]]]
"""Starts a stretch from its beginning: as moments if it is coarse, and otherwise as intervals."""
Steps = Generator[int | StretchText, None, None]
"""Counts of samples as they are read, and last of all the result. A new start counts backward."""


def scan(stretch: Stretch, play: Play) -> Steps:
    """Read a stretch, and start over whenever an installed recogniser proves to read more."""
    choice = replace(stretch.choice, quick=stretch.coarse)
    search = LanguageSearch(is_sparing=stretch.coarse)
    while True:
        reading = (CoarseScan if stretch.coarse else CloseScan)(choice.load(), stretch)
        language = None
        with play() as items:
            for item in items:
                done = len(reading.samples)
                reading.add(item)
                yield len(reading.samples) - done
                if language := search.find(choice, reading.unread):
                    break
        if not language:
            yield _result(reading, choice.languages)
            return
        choice = choice.adding(language)
        yield -len(reading.samples)


def scan_in_worker(path: Path, stretch: Stretch, threads: int) -> Steps:
    """`scan` for a worker process, which decodes for itself and keeps to its share of the cores."""
    os.environ["OMP_NUM_THREADS"] = str(threads)
    cv2.setNumThreads(1)

    def play() -> Iterable[object]:
        if stretch.coarse:
            return moments(path, stretch)
        return intervals(path, stretch.step, stretch.end, stretch.size)

    try:
        yield from scan(stretch, lambda: nullcontext(play()))
    finally:
        end_processes()


def _result(reading: CloseScan | CoarseScan, codes: tuple[str, ...]) -> StretchText:
    samples, unread, languages = reading.samples, reading.unread, named(codes)
    spans = [replace(span, language=_language(span.text, languages)) for span in reading.finish()]
    if unread.matter:
        samples = [replace(x, unread=flag) for x, flag in zip(samples, unread.samples, strict=True)]
        spans = [x for x in spans if x.language or x.confidence >= MIN_TRUSTED_CONFIDENCE]
    return StretchText(samples, spans, codes, has_doubts=any(unread.samples))


def _language(text: str, languages: Sequence[Language]) -> str | None:
    return next((language.code for language in languages if language.script.fits(text)), None)
