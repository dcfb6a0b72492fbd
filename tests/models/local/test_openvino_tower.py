import pytest
import torch

from reeltext.errors import ReeltextError
from reeltext.models.local.model import LocalModel
from tests.support.asking_locally import group, merged
from tests.support.still_frames import blotches


def test_the_compiled_tower_gives_torchs_features_and_keeps_them_apart(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: None)
    states, engines = [], set()
    for device in ("cpu", "auto"):
        model = LocalModel(str(tiny("smolvlm")), device=device, precision="float32", cache=tmp_path)
        engines |= {answer.engine for answer in merged(model.answer([group(blotches(1))])).values()}
        tower = model.checkpoint.load().network.model.vision_model
        side = tower.config.image_size
        with torch.inference_mode():
            pixels = torch.randn(2, 3, side, side, generator=torch.Generator().manual_seed(0))
            states.append(tower(pixels).last_hidden_state)
    torch.testing.assert_close(*states, rtol=1e-3, atol=1e-3)
    assert engines == {"packed, cpu, float32", "packed, openvino, float32"}
    assert len([each for each in (tmp_path / "features").iterdir() if each.is_dir()]) == 2


def test_other_families_stay_on_torch_by_default(tiny):
    assert not LocalModel(str(tiny("qwen3_vl"))).checkpoint.hardware.openvino


def test_another_familys_tower_is_refused(tiny):
    with pytest.raises(ReeltextError, match="OpenVINO cannot run"):
        LocalModel(str(tiny("qwen3_vl")), device="openvino").checkpoint.load()
