"""The same networks on an NVIDIA GPU, which OpenVINO cannot use. They run in ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PROVIDERS = ["CUDAExecutionProvider", "CPUExecutionProvider"]


@cache
def is_installed() -> bool:
    """Whether ONNX Runtime's GPU build is there. Installing it is how a user chooses the GPU."""
    return any(metadata.distributions(name="onnxruntime-gpu"))


class CudaNetwork:
    """A network that is called as OpenVINO's compiled ones are, with batches of BGR bytes."""

    def __init__(self, file: Path, mean: Sequence[float], deviation: Sequence[float]) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        onnxruntime.preload_dlls()  # The CUDA libraries that came with torch.
        # By default, cuDNN times every algorithm for each new shape, and lines have many.
        options = [
            {"cudnn_conv_algo_search": "HEURISTIC"} if "CUDA" in x else {} for x in PROVIDERS
        ]
        self._session = onnxruntime.InferenceSession(
            str(file), providers=PROVIDERS, provider_options=options
        )
        self._mean, self._deviation = (np.array(x, np.float32) for x in (mean, deviation))

    def __call__(
        self, pictures: NDArray[np.uint8], *, share_outputs: bool = False
    ) -> list[NDArray[np.float32]]:
        scaled = (pictures / np.float32(255) - self._mean) / self._deviation
        (name,) = (each.name for each in self._session.get_inputs())
        return list(self._session.run(None, {name: scaled.transpose(0, 3, 1, 2).copy()}))
