"""RapidOCR's networks, made to take BGR bytes: by OpenVINO, or for a GPU by ONNX Runtime."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from reeltext.text.engines.paddle import cuda
from reeltext.text.engines.paddle.head import with_pointwise_head
from reeltext.text.engines.paddle.runtime import PrePostProcessor, ov

_MODELS = Path(str(files("rapidocr") / "models"))
DETECTOR, RECOGNISER = (_MODELS / f"PP-OCRv6_{task}_small.onnx" for task in ("det", "rec"))
LINE_ROWS = 48
"""The height of a line as the recognisers were shipped to take it."""


@cache
def detector(precision: str | None) -> Any:
    """The network that gives each pixel's probability of being text.

    It takes [1, height, width, 3], with sides in multiples of 32, and gives [1, 1, height, width].
    """
    # ImageNet's statistics, as PaddleOCR has them. With RapidOCR's plain 0.5 the detector misses
    # large, clear text among coloured shapes.
    mean, deviation = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    if cuda.is_installed():
        return cuda.CudaNetwork(DETECTOR, mean, deviation)
    return _compile(with_pointwise_head(_read(DETECTOR, mean, deviation)), precision)


@cache
def recogniser(file: Path, precision: str | None, rows: int = LINE_ROWS) -> tuple[Any, list[str]]:
    """The network and its alphabet. Class 0 is the blank, and the last class is the space.

    Lines × `rows` × width × 3 → lines × steps × classes chances.
    """
    mean = deviation = [0.5] * 3
    model = _read(file, mean, deviation, rows)
    alphabet = model.get_rt_info(["framework", "character"]).astype(str).splitlines()
    if cuda.is_installed():
        return cuda.CudaNetwork(file, mean, deviation), alphabet
    return _compile(model, precision), alphabet


def _read(file: Path, mean: list[float], deviation: list[float], rows: int = LINE_ROWS) -> Any:
    model = ov.Core().read_model(str(file))
    steps = PrePostProcessor(model if rows == LINE_ROWS else _for_height(model, rows))
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255.0).mean(mean).scale(
        deviation
    )
    return steps.build()


def _for_height(model: Any, rows: int) -> Any:
    """A recogniser for lower lines. Only the pooling that flattens a line depends on its height."""
    (pool,) = (node for node in model.get_ordered_ops() if node.get_type_name() == "AvgPool")
    for attribute in ("kernel", "strides"):
        pool.set_attribute(attribute, [rows // 16, 2])
    model.reshape([-1, 3, rows, -1])
    return model


def _compile(model: Any, precision: str | None) -> Any:
    # Pinned threads would fight the decoder, and other processes, for the same cores.
    settings: dict[str, Any] = {"ENABLE_CPU_PINNING": False}
    if precision:
        settings["INFERENCE_PRECISION_HINT"] = precision
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        settings["INFERENCE_NUM_THREADS"] = int(threads)
    return ov.Core().compile_model(model, "CPU", settings)
