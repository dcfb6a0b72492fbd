"""OpenVINO, imported without its telemetry."""

import sys

# OpenVINO reports its own import to Google Analytics, and has no switch for one process.
# Where this package cannot be imported, it uses a silent stand-in.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402
from openvino.preprocess import PrePostProcessor  # noqa: E402

__all__ = ["PrePostProcessor", "ops", "ov"]
