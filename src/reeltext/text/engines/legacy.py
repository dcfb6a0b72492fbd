"""`rapidocr-onnxruntime` with its stock settings, as VideoDB's paper ran it."""

from collections.abc import Sequence

import numpy as np

from reeltext.errors import ReeltextError
from reeltext.text.engine import Band, EngineOptions, EngineSpec, Picture, Quad


class LegacyEngine:
    """The stock pipeline's detector, angle classifier and recogniser, called apart."""

    def __init__(self, options: EngineOptions) -> None:
        import onnxruntime
        from rapidocr_onnxruntime import RapidOCR

        options.refuse_weights("rapidocr-legacy")
        if others := set(options.languages) - {"en", "zh", "ch"}:
            raise ReeltextError(
                f"rapidocr-legacy does not read the language {min(others)!r}. "
                "It reads English (en) and Chinese (zh); for others, use rapidocr or easyocr."
            )
        onnxruntime.disable_telemetry_events()
        self._stock = RapidOCR()

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        # The whole frame: stock settings would enlarge a band to 736 rows, and cost more.
        quads, _seconds = self._stock(_bgr(frame), use_cls=False, use_rec=False)
        return [np.array(quad, np.float32) for quad in quads or []]

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        lines = self._stock.text_cls(self._stock.get_crop_img_list(_bgr(frame), quads))[0]
        return [
            (text if confidence >= self._stock.text_score else "", float(confidence))
            for text, confidence in self._stock.text_rec(lines)[0]
        ]


def _bgr(frame: Picture) -> Picture:
    return np.ascontiguousarray(frame[..., ::-1])


ENGINE = EngineSpec(
    "rapidocr-legacy",
    ("rapidocr-onnxruntime", "onnxruntime"),
    # With its dependencies it would put an OpenCV that needs libGL over the headless one.
    'pip install ".[rapidocr-legacy]" && '
    "pip install --no-deps --ignore-requires-python rapidocr-onnxruntime==1.4.4",
    LegacyEngine,
)
