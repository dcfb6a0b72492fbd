"""Which recogniser is installed for a language, and how to install one. Nothing is loaded."""

import shlex
import shutil
import subprocess
import time
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from reeltext.text.engines.scripts.languages import LANGUAGES, Language

TESSERACT = "tesseract"
_LISTING_SECONDS = 0.25
"""How long a list of packs is trusted. A process that stays must see one that is installed."""


def installed(weights: Path | None) -> dict[str, str]:
    """Each language's installed recogniser: the name of RapidOCR's file, or else `TESSERACT`."""
    found, packs = {}, _tesseract_packs()
    for code, language in LANGUAGES.items():
        if language.rapidocr and (file := network_file(language, weights)).exists():
            found[code] = file.name
        elif language.tesseract in packs:
            found[code] = TESSERACT
    return found


def network_file(language: Language, weights: Path | None) -> Path:
    """The path of a language's recogniser: in `weights`, or where RapidOCR would download it."""
    package = find_spec("rapidocr")
    folder = weights or Path((package and package.origin) or "").parent / "models"
    return folder / f"{language.rapidocr}_PP-OCRv5_rec_mobile.onnx"


def how_to_install(language: Language, weights: Path | None) -> str:
    from rapidocr.inference_engine.base import InferSession

    pack = (
        f"`apt install tesseract-ocr-{language.tesseract}` (macOS: `brew install tesseract-lang`)"
    )
    if not language.rapidocr:
        return pack
    file = network_file(language, weights)
    address = getattr(InferSession.model_info.onnxruntime, "PP-OCRv5").rec[file.stem].model_dir
    return f"`curl -fLo {shlex.quote(str(file))} {address}`, or {pack}"


def _tesseract_packs() -> frozenset[str]:
    return _listed_packs(time.monotonic() // _LISTING_SECONDS)


@lru_cache(maxsize=1)
def _listed_packs(_period: float) -> frozenset[str]:
    if not shutil.which(TESSERACT):
        return frozenset()
    listed = subprocess.run([TESSERACT, "--list-langs"], capture_output=True, text=True)
    return frozenset(listed.stdout.splitlines()[1:])
