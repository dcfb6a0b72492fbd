import subprocess
import sys
from importlib import metadata

import pytest

from reeltext.errors import ReeltextError
from reeltext.text.engine import read_frame
from reeltext.text.engines.catalog import EngineChoice
from tests.support.pictures import ENGINES, picture, weights_of
from tests.support.watching import read_frames


def choice_of(name, tmp_path, languages=("en",)):
    return EngineChoice.of(name, languages, weights_of(name), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ENGINES)
def test_any_engine_drives_the_timeline(name, tmp_path):
    frames = [picture(("Harbour", 20, 20), (n, 20, 130), size=(256, 192)) for n in ("417", "418")]
    spans = read_frames(enumerate(frames), 2, (256, 192), choice_of(name, tmp_path)).spans
    found = [(span.text, span.start, span.end) for span in spans]
    assert found == [("Harbour", 0, 2), ("417", 0, 1), ("418", 1, 2)]
    assert spans[2].box == pytest.approx((20, 135, 62, 154), abs=9)


@pytest.mark.parametrize("name", ENGINES)
def test_a_language_that_an_engine_lacks_is_named(name, tmp_path):
    with pytest.raises(ReeltextError, match=r"does not read the language.*klingon"):
        choice_of(name, tmp_path, ("klingon",)).load()


def test_the_legacy_engine_reads_as_its_stock_pipeline_does(tmp_path):
    engine = choice_of("rapidocr-legacy", tmp_path).load()
    from rapidocr_onnxruntime import RapidOCR

    frame = picture(("Ships docked: 17", 9, 20), ("Calm wind", 9, 90), size=(256, 256), ink="red")
    stock, _seconds = RapidOCR()(frame[..., ::-1].copy())
    assert [line.text for line in read_frame(engine, frame)] == [row[1] for row in stock] != []


def test_batched_lines_keep_their_own_texts():
    words = ["oak", "elm", "fir", "ash", "yew", "A much longer line than those"]
    frame = picture(*((word, 30, 20 + 50 * row) for row, word in enumerate(words)))
    lines = sorted(read_frame(EngineChoice().load(), frame), key=lambda line: line.box[1])
    assert [line.text for line in lines] == words


def test_an_engine_is_loaded_once():
    assert EngineChoice().load() is EngineChoice().load()


def test_a_folder_without_easyocrs_weights_is_explained(tmp_path):
    weights_of("easyocr")
    with pytest.raises(ReeltextError, match=r"craft_mlt_25k\.pth.*`weights`"):
        EngineChoice("easyocr", weights=tmp_path).load()


def test_a_missing_extra_is_named(monkeypatch):
    def absent(package):
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", absent)
    with pytest.raises(ReeltextError, match=r"\.\[easyocr\]"):
        EngineChoice("easyocr", ("fr",)).load()


def test_openvino_is_loaded_without_its_telemetry():
    code = (
        "from reeltext.text.engines.catalog import EngineChoice; EngineChoice().load();"
        "from openvino.tools.ovc import telemetry; print(type(telemetry).__module__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == "openvino.tools.ovc.telemetry_stub"
