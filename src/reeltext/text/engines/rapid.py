"""RapidOCR 3's bundled networks on OpenVINO: the default engine."""

from reeltext.text.engine import Engine, EngineOptions, EngineSpec
from reeltext.text.engines.scripts.sources import installed


def _load(options: EngineOptions) -> Engine:
    from reeltext.text.engines.paddle.engine import load

    return load(options)


def _further(options: EngineOptions) -> dict[str, str]:
    return installed(options.weights)


ENGINE = EngineSpec(
    "rapidocr", ("rapidocr", "openvino"), "pip install rapidocr openvino", _load, _further
)
