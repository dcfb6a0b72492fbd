"""Choose the device and the precision."""

import logging
import os
import shutil
from dataclasses import dataclass
from functools import cache

import torch

from reeltext.errors import ReeltextError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    """The device that a model runs on, and its precision."""

    device: torch.device
    dtype: torch.dtype
    openvino: bool = False
    """Whether OpenVINO runs the vision tower, beside a decoder on the CPU."""

    @property
    def kind(self) -> str:
        """Machines of one kind and precision share their frame features."""
        return "openvino" if self.openvino else self.device.type

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    def __str__(self) -> str:
        return f"{self.kind if self.openvino else self.device}, {self.precision}"


def choose(
    device: str = "auto", precision: str = "auto", *, suits_openvino: bool = False
) -> Hardware:
    """The device and precision that two settings come to on this machine.

    `auto` is a GPU if there is one, or else the CPU, with OpenVINO if the model suits it.
    """
    place = _device("cpu" if device == "openvino" else device)
    openvino = device == "openvino" or (device == "auto" and place.type == "cpu" and suits_openvino)
    if precision == "auto":
        return Hardware(place, _fastest_dtype(place), openvino)
    if precision not in PRECISIONS:
        raise ReeltextError(f"Unknown precision {precision}; use auto, {', '.join(PRECISIONS)}.")
    return Hardware(place, PRECISIONS[precision], openvino)


def why_gpu_is_idle() -> str | None:
    """Why PyTorch cannot use the NVIDIA driver that this machine has, if that is so."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in {"", "-1"}
    if hidden or not shutil.which("nvidia-smi") or torch.cuda.is_available():
        return None
    try:
        torch.cuda.init()
    except (AssertionError, RuntimeError) as error:
        built = f"CUDA {torch.version.cuda}" if torch.version.cuda else "no CUDA"
        return (
            f"This PyTorch, built with {built}, cannot use the GPU: {str(error).split('. ')[0]}. "
            "Update the driver, or install torch and torchvision for the CUDA of nvidia-smi."
        )
    return None


@cache
def warn_of_idle_gpu() -> None:
    if cause := why_gpu_is_idle():
        logging.getLogger(__name__).warning("Running on the CPU. %s", cause)


def holds_accelerator() -> bool:
    """Whether this process has memory on a GPU, not all of which it can return while it lives."""
    return torch.cuda.is_initialized() or (
        torch.backends.mps.is_available() and torch.mps.current_allocated_memory() > 0
    )


def cpu_has(*features: str) -> bool:
    """Whether the CPU has any of these instruction sets."""
    if not hasattr(torch.cpu, "get_capabilities"):  # Older builds of torch do not say.
        return False
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception of its own; the CPU and Apple allocators raise RuntimeError.
    phrases = ("can't allocate memory", "not enough memory", "out of memory", "Invalid buffer size")
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
    )


def _device(name: str) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise ReeltextError(
            f"Unknown device {name}; use auto, cpu, openvino, cuda or mps."
        ) from error
    if device.type != "cpu" and (
        accelerator is None
        or accelerator.type != device.type
        or (device.index or 0) >= torch.accelerator.device_count()
    ):
        cause = why_gpu_is_idle() if device.type == "cuda" else None
        raise ReeltextError(cause or f'This machine has no device {name}; set device = "auto".')
    return device


def _fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cpu":  # Emulated bfloat16 is several times slower than float32.
        return torch.bfloat16 if cpu_has("avx512_bf16", "amx_bf16") else torch.float32
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.bfloat16
