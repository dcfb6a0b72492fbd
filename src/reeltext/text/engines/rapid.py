"""RapidOCR 3's bundled networks on OpenVINO: the default engine."""

from reeltext.text.engine import Engine, EngineOptions, EngineSpec


def _load(options: EngineOptions) -> Engine:
    from reeltext.text.paddle.engine import RapidEngine

    options.refuse_weights("rapidocr")
    return RapidEngine(options.languages)


ENGINE = EngineSpec("rapidocr", ("rapidocr", "openvino"), "pip install rapidocr openvino", _load)
