"""Looks the machine over."""

import os
import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module, metadata

from reeltext.errors import ReeltextError
from reeltext.models.registry import RegisteredModel
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import entries_of
from reeltext.video.ytdlp import javascript_runtime

_LIBRARIES = {
    "av": ("av", "pip install av"),
    "cv2": (
        "opencv-python-headless",
        "uninstall every opencv package, then pip install opencv-python-headless",
    ),
    "torch": ("torch", "pip install torch torchvision"),
    "torchvision": ("torchvision", "install torch and torchvision together, from one build"),
    "transformers": ("transformers", "pip install transformers"),
}


@dataclass(frozen=True)
class Finding:
    """The result of one check of the machine or the study."""

    check: str
    state: str
    """`ok`; `absent` for what only some work needs; or `broken`."""
    detail: str


def examine_machine() -> Iterator[Finding]:
    yield Finding("python", "ok", f"{platform.python_version()}, {os.cpu_count()} cores")
    libraries = {module: _library(module, *rest) for module, rest in _LIBRARIES.items()}
    yield from libraries.values()
    if libraries["torch"].state == "ok":
        yield _device()
    yield _optional(
        "ffmpeg", shutil.which("ffmpeg"), "only a manifest's start and end need it: install ffmpeg"
    )
    yield _optional(
        "javascript runtime",
        javascript_runtime(),
        "YouTube needs one: pip install deno, or Node 22",
    )


def examine_study(study: StudyFolder) -> Iterator[Finding]:
    try:
        detail = f"preset {study.settings.preset}, {len(entries_of(study))} manifest rows"
        yield Finding("study", "ok", detail)
    except ReeltextError as error:
        yield Finding("study", "broken", str(error))
    for name in study.registry.registered():
        try:
            lack = study.registry.find(name).lacks()
            yield Finding(f"model {name}", "absent" if lack else "ok", lack or "ready")
        except ReeltextError as error:
            yield Finding(f"model {name}", "broken", str(error))


def verify_model(entry: RegisteredModel) -> Iterator[Finding]:
    """Compare the packed engine with plain `generate`, on the model's real weights."""
    from reeltext.models.local.verify import verify

    model = entry.open_local()
    model.cache = None  # Frames are encoded afresh, and no study is needed.
    for pair in verify(model):
        packed, plain = (answer.reply or answer.detail for answer in (pair.packed, pair.plain))
        if pair.agrees:
            yield Finding(f"{pair.case}: {pair.question}", "ok", repr(packed))
        else:
            advice = "" if "float32" in pair.packed.engine else '; try precision = "float32"'
            detail = f"packed {packed!r}, plain {plain!r}{advice}"
            yield Finding(f"{pair.case}: {pair.question}", "broken", detail)


def _library(module: str, package: str, fix: str) -> Finding:
    try:
        import_module(module)
        return Finding(package, "ok", metadata.version(package))
    except (ImportError, OSError, RuntimeError) as error:
        return Finding(package, "broken", f"{error}: {fix}")


def _device() -> Finding:
    from reeltext.models.local.hardware import choose, why_gpu_is_idle

    if cause := why_gpu_is_idle():
        return Finding("local models", "broken", cause)
    return Finding("local models", "ok", str(choose()))


def _optional(check: str, found: str | None, advice: str) -> Finding:
    return Finding(check, "ok" if found else "absent", found or advice)
