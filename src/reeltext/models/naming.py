"""A model named by its provider, as in `openai/gpt-5.4-mini`, in place of a file's name."""

import re
from collections.abc import Iterator
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.spec import PROVIDER_NAMES

FORMS = (
    "openai/NAME, anthropic/NAME, gemini/NAME, hf/ORG/NAME, openai-compatible/NAME or offline/NAME"
)
_ADDRESSED = re.compile(r"(.*?)@(https?://.*)", re.DOTALL)
_LONGEST_STEM = 60


def is_reference(name: str) -> bool:
    """Whether a name is `provider/model`, and not that of a model's file, which has no slash."""
    return "/" in name


def settings_of(reference: str) -> dict[str, str]:
    """The model file that `PROVIDER/MODEL`, or `PROVIDER/MODEL@URL`, stands for."""
    addressed = _ADDRESSED.fullmatch(reference)
    name = addressed[1] if addressed else reference
    provider, _, model = name.partition("/")
    if (
        provider not in {"hf", "offline", *PROVIDER_NAMES}
        or not model.strip()
        or not model.isprintable()
    ):
        raise ReeltextError(f"No model is named {name!r}. Write {FORMS}.")
    if provider == "hf":
        folder = Path(model).expanduser()
        model = str(folder.resolve()) if folder.is_dir() else model
    address = {"base_url": addressed[2].rstrip("/")} if addressed else {}
    return {"provider": "transformers" if provider == "hf" else provider, "model": model, **address}


def at_address(names: list[str], base_url: str | None) -> list[str]:
    """The names with `base_url` added to those of compatible servers, or else to the vendors'."""
    if base_url is None:
        return names
    if not re.match("https?://", base_url):
        raise ReeltextError("--base-url must be an address such as http://localhost:8000/v1.")
    hosted = [n for n in names if n.partition("/")[0] in PROVIDER_NAMES and is_reference(n)]
    hosted = [name for name in hosted if not _ADDRESSED.fullmatch(name)]
    served = [name for name in hosted if name.startswith("openai-compatible/")] or hosted
    if not served:
        raise ReeltextError("--base-url needs a model such as openai-compatible/NAME. Name one.")
    return [f"{name}@{base_url}" if name in served else name for name in names]


def file_names(settings: dict[str, str]) -> Iterator[str]:
    """Names for its file, the plainest first."""
    last = settings["model"].rstrip("/").rpartition("/")[2].lower()
    stem = re.sub(r"[^a-z0-9._-]+", "-", last)[:_LONGEST_STEM].strip("._-") or "model"
    yield stem
    yield f"{stem}-{content_key(settings)[:6]}"
