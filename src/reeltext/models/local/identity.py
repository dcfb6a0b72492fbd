"""The key of a checkpoint together with its family's code. Importing it does not import torch."""

import importlib.util
import re
from pathlib import Path

from reeltext import plugins
from reeltext.files import content_key, file_hash
from reeltext.models.local.weights import fingerprint, read_json

GROUP = "reeltext.families"
FAMILIES = Path(__file__).with_name("families")
_SIBLING = re.compile(r"^from (?:reeltext\.models\.local\.families)?\.(\w+) import", re.MULTILINE)

AS_FIRST_RELEASED = {
    "gemma3": "286b46f71813465ecd57bba838e3f23e",
    "internvl": "265caf64fc358f1bb894b6b4c5bc3364",
    "llava_next_video": "6c7e287490966f721d08ff2796ec4f4b",
    "llava_onevision": "6c7e287490966f721d08ff2796ec4f4b",
    "minicpmv": "ff4812d693832030de2a690397164728",
    "qwen2_5_vl": "9f747ac36f31eca7e65f158622211cf4",
    "qwen2_vl": "9f747ac36f31eca7e65f158622211cf4",
    "qwen3_vl": "9f747ac36f31eca7e65f158622211cf4",
    "smolvlm": "c02bfe3f916320d81ef721a4df6702a5",
}
"""By `model_type`, the `code_key` of a family that still answers as it did in 0.1.0.

Such code adds nothing to a model's key, so that an upgrade keeps hours of answers. After an edit,
write the new key here only if no answer can change.
"""


def checkpoint_key(folder: Path, memo: Path) -> str:
    """Changes with the weights, config and tokenizer, and with the code that runs them."""
    files, kind = fingerprint(str(folder), None, memo), model_type(folder)
    code = code_key(kind)
    return files if code == AS_FIRST_RELEASED.get(kind) else content_key(files, code)


def model_type(folder: Path) -> str:
    return str(read_json(folder / "config.json").get("model_type", ""))


def code_key(kind: str) -> str:
    """A key for our files that run a `model_type`, and for every family that a package adds."""
    texts = {file.stem: file.read_text("utf-8") for file in FAMILIES.glob("*.py")}
    named = re.compile(rf"""["']{re.escape(kind)}["']""")
    used = ["base", *(name for name, text in texts.items() if named.search(text))]
    for name in used:  # The list grows by what its files import.
        used += {*_SIBLING.findall(texts[name])} & texts.keys() - {*used}
    added = (file for point in plugins.declared(GROUP).values() for file in _files(point.module))
    return content_key(sorted({texts[name] for name in used}), sorted(map(file_hash, added)))


def _files(module: str) -> list[Path]:
    """The source of the whole package that a module is in. Nothing is imported."""
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec and spec.submodule_search_locations:
        return [
            file for home in spec.submodule_search_locations for file in Path(home).rglob("*.py")
        ]
    return [Path(spec.origin)] if spec and spec.origin else []
