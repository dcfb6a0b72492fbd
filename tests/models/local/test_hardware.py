import shutil

import pytest
import torch

from reeltext.admin.doctor import examine_machine
from reeltext.errors import ReeltextError
from reeltext.models.local.hardware import choose, is_out_of_memory


@pytest.mark.parametrize(
    ("feature", "precision"),
    [("avx2", "float32"), ("avx512_bf16", "bfloat16"), ("amx_bf16", "bfloat16")],
)
def test_a_cpu_gets_bfloat16_only_if_it_has_the_instructions(monkeypatch, feature, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True})
    assert choose("cpu").precision == precision


@pytest.mark.parametrize("arguments", [("gpu", "auto"), ("cuda:99", "auto"), ("cpu", "int4")])
def test_an_impossible_choice_is_refused(arguments):
    with pytest.raises(ReeltextError, match="auto"):
        choose(*arguments)


def test_the_cpu_allocators_refusal_is_recognised():
    with pytest.raises(RuntimeError) as caught:
        torch.empty(2**60, dtype=torch.uint8)
    assert is_out_of_memory(caught.value)


def test_a_driver_that_torch_cannot_use_is_named(monkeypatch):
    def refuse():
        raise RuntimeError("The NVIDIA driver on your system is too old (found 12040). Please")

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", refuse)
    (finding,) = (each for each in examine_machine() if each.check == "local models")
    assert finding.state == "broken"
    assert "too old (found 12040). Update the driver" in finding.detail
