import json

import pytest
from huggingface_hub import constants

from reeltext.errors import ReeltextError
from reeltext.models.local import weights
from reeltext.models.registry import Registry

COMMIT = "a" * 40


def fill(folder):
    folder.mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text("{ }")
    return folder


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "model")


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty Hugging Face cache, with the network off."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub"


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_file_overwritten_in_place_changes_the_fingerprint(folder, tmp_path, name):
    before = weights.fingerprint(str(folder), None, tmp_path / "memo")
    (folder / name).write_text("{} ")
    assert weights.fingerprint(str(folder), None, tmp_path / "memo") != before


def test_the_fingerprint_is_of_content_and_not_of_place(folder, hub, tmp_path):
    (fill(hub / "models--some--model" / "snapshots" / COMMIT) / "README.md").write_text("Hello")
    assert weights.lacks("some/model", COMMIT) is None
    assert weights.fingerprint("some/model", COMMIT, tmp_path / "memo") == weights.fingerprint(
        str(folder), None, tmp_path / "memo"
    )


def test_a_download_cut_short_is_not_taken_for_a_model(hub):
    snapshot = fill(hub / "models--some--model" / "snapshots" / COMMIT)
    (snapshot / "model.safetensors").unlink()
    assert weights.lacks("some/model", COMMIT) == "not downloaded yet"


def test_a_failed_download_is_one_line(tmp_path):
    assert weights.lacks("some/model", None) == "not downloaded yet"
    with pytest.raises(ReeltextError, match=r"^Cannot download some/model: .*check the network.*$"):
        weights.fingerprint("some/model", None, tmp_path)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "internvl_chat", "auto_map": {}}, "Name some/model-hf,"),
        ({"model_type": "homemade", "auto_map": {}}, "needs its own code"),
        ({"model_type": "minicpmv", "version": 4.5}, "only 2.6 is built in"),
        ({"model_type": "llama"}, "no model of type 'llama' that takes images"),
    ],
)
def test_a_model_that_cannot_run_is_refused_before_its_weights_are_fetched(
    folder, tmp_path, monkeypatch, config, message
):
    (folder / "config.json").write_text(json.dumps(config))
    fetched = []
    monkeypatch.setattr(weights, "_fetch", lambda *asked: fetched.append(asked[2]) or folder)
    registry = Registry(tmp_path / "models", tmp_path / "cache")
    for use in (registry.register, lambda name: registry.find(name).fingerprint()):
        with pytest.raises(ReeltextError, match=message):
            use("hf/some/model")
    assert fetched == [{"allow_patterns": ["config.json"]}] * 2


def test_a_missing_shard_is_named(folder):
    index = {"weight_map": {"a": "model-2.safetensors"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    assert "has no model-2.safetensors" in weights.lacks(str(folder), None)


def test_a_mistyped_folder_is_named(tmp_path):
    assert "neither a folder nor" in weights.lacks(str(tmp_path / "nowhere"), None)


def test_too_little_memory_is_reported(folder, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(weights, "total_memory", lambda: 2)
    assert weights.lacks(str(folder), None).startswith("too little memory")
