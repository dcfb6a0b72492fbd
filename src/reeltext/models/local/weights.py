"""Find, fetch and fingerprint a model's files, without importing torch."""

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from reeltext.errors import DiskFull, ReeltextError, lack_of_room
from reeltext.files import content_key, file_hash
from reeltext.models.local.memory import gigabytes, total_memory

# No code, no pickles, and nothing in subfolders, where repositories keep converted copies.
SUFFIXES = (".safetensors", ".json", ".jinja", ".model", ".txt")
WANTED: dict[str, Any] = {
    "allow_patterns": [f"*{suffix}" for suffix in SUFFIXES],
    "ignore_patterns": ["*/*"],
}


def fingerprint(source: str, revision: str | None, memo: Path) -> str:
    """A key for the content of the weights, config and tokenizer. Downloads them if need be."""
    files = _files(locate(source, revision))
    return content_key({file.name: file_hash(file, memo) for file in files})


def layout_marks(folder: Path) -> list[str]:
    """Part of the key of a model that thinks, or that once took the plain path."""
    templates = [*folder.glob("chat_template.*"), *folder.glob("processor_config.json")]
    marks = ["thinks"] if any(b"think" in file.read_bytes() for file in templates) else []
    packed_since = read_json(folder / "config.json").get("model_type") in {"internvl", "gemma3"}
    return marks + ["packed"] * packed_since


def weights_key(folder: Path, memo: Path) -> str:
    """A key for the tensors alone, which is the same for any copy of a checkpoint."""
    return content_key(sorted(file_hash(file, memo) for file in folder.glob("*.safetensors")))


def tower_key(files: str, device_type: str, precision: str) -> str:
    """Names a folder of frame features. Adapters share it, as do a machine's cards."""
    return content_key(files, f"{device_type}, {precision}")


def is_here(source: str, revision: str | None) -> bool:
    """Whether `locate` would need no download."""
    return _in_place(source, revision) is not None


def lacks(source: str, revision: str | None) -> str | None:
    """What stands between this model and an answer, if anything. Never uses the network."""
    try:
        folder = _in_place(source, revision)
        if folder is None:
            return "not downloaded yet"
        need, have = _half_precision_bytes(folder), total_memory()
    except ReeltextError as error:
        return str(error)
    if have is not None and need > have and not shutil.which("nvidia-smi"):
        return f"too little memory: it needs {gigabytes(need)}, and there is {gigabytes(have)}"
    return None


def locate(source: str, revision: str | None) -> Path:
    """The folder of a model's files. The network is used only when some are missing."""
    return _in_place(source, revision) or _download(source, revision)


def locate_checked(source: str, revision: str | None, check: Callable[[Path], None]) -> Path:
    """Like `locate`, but before any download, `check` is given a folder with the config alone."""
    if folder := _in_place(source, revision):
        return folder
    config = _fetch(source, revision, {"allow_patterns": ["config.json"]})
    if not (config / "config.json").is_file():
        raise ReeltextError(f"{source} has no config.json; choose a model in transformers' format.")
    check(config)
    return _download(source, revision)


def locate_files(source: str, revision: str | None, names: Sequence[str]) -> Path:
    """Like `locate`, for a folder or a repository of which only these files are wanted."""

    def missing(folder: Path) -> str | None:
        return next((name for name in names if not (folder / name).is_file()), None)

    folder = Path(source).expanduser()
    if not folder.is_dir():
        wanted = {"allow_patterns": list(names)}
        cached = _cached(source, revision, wanted)
        folder = cached if cached and not missing(cached) else _fetch(source, revision, wanted)
    if name := missing(folder):
        raise ReeltextError(f"{source} has no {name}; name a whole adapter that reeltext wrote.")
    return folder


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        raise ReeltextError(f"Cannot read {path} ({error}); fetch the model again.") from error


def _in_place(source: str, revision: str | None) -> Path | None:
    folder = Path(source).expanduser()
    if folder.is_dir():
        if missing := _missing_file(folder):
            raise ReeltextError(f"{folder} has no {missing}; name a folder with a whole model.")
        return folder
    cached = _cached(source, revision, WANTED)
    return cached if cached and not _missing_file(cached) else None


def _cached(source: str, revision: str | None, wanted: dict[str, Any]) -> Path | None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        with suppress(OSError):
            cached = snapshot_download(source, revision=revision, local_files_only=True, **wanted)
            return Path(cached)
    except HFValidationError as error:
        raise ReeltextError(
            f"{source} is neither a folder nor a Hugging Face id; check the model's file."
        ) from error
    return None


def _download(source: str, revision: str | None) -> Path:
    folder = _fetch(source, revision, WANTED)
    if missing := _missing_file(folder):
        raise ReeltextError(f"{source} has no {missing}; choose a model in transformers' format.")
    return folder


def _fetch(source: str, revision: str | None, wanted: dict[str, Any]) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(source, revision=revision, **wanted))
    except Exception as error:  # The hub's HTTP client, and so its errors, vary by version.
        if no_room := lack_of_room(error):
            raise DiskFull(f"{source} to Hugging Face's cache", no_room) from error
        match error:
            case errors.GatedRepoError():
                fix = "it is gated; accept its terms on Hugging Face and set HF_TOKEN"
            case errors.RepositoryNotFoundError():
                fix = "there is no such folder or model; check the name, or set HF_TOKEN"
            case errors.RevisionNotFoundError():
                fix = f"it has no revision {revision}; check the model's file"
            case _:
                cause = str(error).partition("\n")[0]
                fix = f"{cause.rstrip('.')}; check the network, or name a folder that holds it"
        raise ReeltextError(f"Cannot download {source}: {fix}.") from error


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if file.suffix in SUFFIXES and file.is_file()]


def _missing_file(folder: Path) -> str | None:
    needed = {"config.json"}
    if (index := folder / "model.safetensors.index.json").exists():
        needed |= set(read_json(index).get("weight_map", {}).values())
    else:
        needed.add("model.safetensors")
    return next((name for name in sorted(needed) if not (folder / name).exists()), None)


def _half_precision_bytes(folder: Path) -> int:
    config = read_json(folder / "config.json")
    stored = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    return stored // 2 if config.get("dtype", config.get("torch_dtype")) == "float32" else stored
