"""Tesseract as a process that stays, since it takes longer to start than to read a few lines."""

import os
import subprocess
import tempfile
import threading
import weakref
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.text.engine import Picture
from reeltext.text.engines.scripts.sources import TESSERACT

_SETTINGS = (
    "stream_filelist=1",
    "page_separator=",
    "tessedit_do_invert=0",
    "tessedit_create_txt=1",
    "tessedit_create_tsv=1",
)
_BY_SYLLABLE = ("kor", "tha")
"""These take each syllable for a word, unless the spaces are kept as they were seen."""
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}"))
_BLANK = np.full((2, 2), 255, np.uint8)
_PAGE, _WORD, _COLUMNS = "1", "5", 12
"""Two levels of the rows of Tesseract's table, and its width."""
_MAX_PROCESSES = 10
_TURN = threading.Lock()


def read_page(page: Picture, packs: str) -> tuple[str, float]:
    """A page's one line. Its confidence is the mean of its words', by their lengths."""
    with _TURN:
        try:
            return _process(packs, os.getpid()).read(page)
        except BaseException:  # A page that was half answered would be taken for the next.
            _process.cache_clear()
            raise


def end_processes() -> None:
    """End every Tesseract that this process has started, and remove its files."""
    _process.cache_clear()


class _Process:
    """One running Tesseract. Sent a picture's name, it prints a table of words and the text."""

    def __init__(self, packs: str) -> None:
        self._packs, self._sent = packs, 0
        self._scratch = tempfile.TemporaryDirectory()
        self._folder = Path(self._scratch.name)
        Image.fromarray(_BLANK).save(self._folder / "blank.pgm")
        spaces = f"preserve_interword_spaces={packs.startswith(_BY_SYLLABLE):d}"
        settings = [word for setting in (*_SETTINGS, spaces) for word in ("-c", setting)]
        with (self._folder / "errors").open("w") as errors:
            self._child = subprocess.Popen(
                [TESSERACT, "stdin", "stdout", "-l", packs, "--psm", "7", *settings],
                cwd=self._folder,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=1,
                encoding="utf-8",
            )
        weakref.finalize(self, _stop, self._child, self._scratch)

    def read(self, page: Picture) -> tuple[str, float]:
        assert self._child.stdin
        assert self._child.stdout
        Image.fromarray(page).save(self._folder / "line.pgm")
        # Nothing marks a page's end but the start of the next, so a blank one follows.
        with suppress(BrokenPipeError):
            self._child.stdin.write("line.pgm\nblank.pgm\n")
        self._sent += 2
        text, by_letter = "", list[float]()
        for row in self._child.stdout:
            cells = row.rstrip("\n").split("\t")
            if len(cells) != _COLUMNS:
                text += row
            elif cells[0] == _WORD:
                by_letter += [float(cells[-2])] * len(cells[-1].strip())
            elif cells[:2] == [_PAGE, str(self._sent - 1)]:
                text, by_letter = "", []  # What it made of the last blank.
            elif cells[:2] == [_PAGE, str(self._sent)]:
                words = text.translate(_DIRECTION_MARKS).split()
                return " ".join(words), fmean(by_letter or [0]) / 100
        status, errors = self._child.wait(), (self._folder / "errors").read_text(errors="replace")
        cause = errors.strip().rpartition("\n")[2] or f"exit status {status}"
        raise ReeltextError(f"Tesseract failed with {self._packs}: {cause}. Install it again.")


@lru_cache(maxsize=_MAX_PROCESSES)
def _process(packs: str, _parent: int) -> _Process:
    return _Process(packs)


def _stop(child: "subprocess.Popen[str]", scratch: "tempfile.TemporaryDirectory[str]") -> None:
    child.kill()
    child.communicate()
    scratch.cleanup()
