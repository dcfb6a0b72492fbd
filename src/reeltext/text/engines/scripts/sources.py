"""Which recogniser is installed for a language, and how to install one. Nothing is loaded."""

import shlex
import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reeltext.text.engines.scripts.languages import LANGUAGES, Language

TESSERACT = "tesseract"


def installed(weights: Path | None) -> dict[str, str]:
    """By language: the file name of RapidOCR's recogniser if that is there, or else `TESSERACT`."""
    found = {}
    for code, language in LANGUAGES.items():
        if language.rapidocr and (file := network_file(language, weights)).exists():
            found[code] = file.name
        elif language.tesseract in _tesseract_packs():
            found[code] = TESSERACT
    return found


def network_file(language: Language, weights: Path | None) -> Path:
    """Without `weights`, it lies where RapidOCR itself would download it to."""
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


@cache
def _tesseract_packs() -> frozenset[str]:
    if not shutil.which(TESSERACT):
        return frozenset()
    listed = subprocess.run([TESSERACT, "--list-langs"], capture_output=True, text=True)
    return frozenset(listed.stdout.splitlines()[1:])
