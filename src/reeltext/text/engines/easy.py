"""EasyOCR with its stock settings."""

import warnings
from collections.abc import Sequence

import numpy as np

from reeltext.errors import ReeltextError
from reeltext.text.engine import Band, EngineOptions, EngineSpec, Picture, Quad, box_of, quad_of


class EasyEngine:
    """EasyOCR's detector and recogniser, called apart."""

    def __init__(self, options: EngineOptions) -> None:
        import easyocr

        languages, weights = options.languages, options.weights
        if weights is not None and not weights.is_dir():
            raise ReeltextError(f"{weights} is not a folder. Correct the `weights` setting.")
        try:
            with warnings.catch_warnings(action="ignore"):
                self._reader = easyocr.Reader(
                    list(languages),
                    model_storage_directory=weights and str(weights),
                    download_enabled=weights is None,
                    verbose=False,
                )
        except ValueError as error:
            raise ReeltextError(
                f"easyocr does not read the languages {', '.join(languages)}: {error}. "
                "Use its own codes, and one script beside English."
            ) from error
        except OSError as error:
            raise ReeltextError(
                f"easyocr could not get its weights: {error}. Download them from "
                "jaided.ai/easyocr/modelhub, and name their folder in the `weights` setting."
            ) from error

    def detect(
        self, frame: Picture, bands: Sequence[Band], pixels: int | None = None
    ) -> list[Quad]:
        quads = []
        for top, bottom in bands:
            (upright,), (slanted,) = self._reader.detect(frame[top:bottom])
            corners = [quad_of((x0, y0, x1, y1)) for x0, x1, y0, y1 in upright]
            for quad in corners + slanted:
                inside = np.clip(quad, 0, (frame.shape[1], bottom - top))
                quads.append(np.add(inside, (0, top)).astype(np.float32))
        return quads

    def recognise(self, frame: Picture, quads: Sequence[Quad]) -> list[tuple[str, float]]:
        import cv2

        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        results = []
        for quad in quads:
            left, top, right, bottom = map(int, box_of(quad))
            is_upright = np.array_equal(quad, quad_of(box_of(quad)))
            lines = ([[left, right, top, bottom]], []) if is_upright else ([], [quad.tolist()])
            with warnings.catch_warnings(action="ignore"):
                found = self._reader.recognize(grey, *lines)
            results.append((found[0][1], float(found[0][2])) if found else ("", 0.0))
        return results


ENGINE = EngineSpec("easyocr", ("easyocr",), 'pip install ".[easyocr]"', EasyEngine)
