import numpy as np
import pytest

from reeltext.text.engine import EngineOptions, read_frame
from reeltext.text.engines.paddle import cuda, networks
from reeltext.text.engines.paddle.engine import RapidEngine
from tests.support.pictures import picture

FRAME = picture(("Harbour tour 17", 20, 60), size=(320, 128))


@pytest.fixture
def onnx_runtime(monkeypatch):
    """The GPU's code path, with ONNX Runtime's CPU in the GPU's place."""
    pytest.importorskip("onnxruntime")
    monkeypatch.setattr(cuda, "is_installed", lambda: True)
    monkeypatch.setattr(cuda, "PROVIDERS", ["CPUExecutionProvider"])
    for name in ("detector", "recogniser"):
        monkeypatch.setattr(networks, name, getattr(networks, name).__wrapped__)


def test_the_rearranged_detector_gives_the_chances_of_the_shipped_one(request):
    rearranged = networks.detector("f32")(FRAME[None])[0]
    request.getfixturevalue("onnx_runtime")
    shipped = networks.detector(None)(FRAME[None])[0]
    assert shipped.max() > 0.9
    np.testing.assert_allclose(rearranged, shipped, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("quick", [False, True])
def test_the_gpus_code_path_reads_a_line(onnx_runtime, quick):
    engine = RapidEngine(EngineOptions(("en",), None, quick=quick))
    assert [line.text for line in read_frame(engine, FRAME)] == ["Harbour tour 17"]
