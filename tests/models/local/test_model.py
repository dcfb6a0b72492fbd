import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from reeltext.errors import ReeltextError
from reeltext.models.local import loaded
from reeltext.models.local.model import LocalModel
from reeltext.models.local.plain import answer_plainly
from reeltext.models.local.verify import verify
from tests.support.asking_locally import QUESTIONS, group, merged, outcomes
from tests.support.still_frames import StillFrames, blotches, sign
from tests.support.tiny_fixtures import DEVICE
from tests.support.tiny_models import tiny_smolvlm


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny("smolvlm"), tmp_path / "copy")


@pytest.mark.slow
def test_the_real_smolvlm_reads_words_from_frames(tmp_path):
    model = LocalModel("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", cache=tmp_path)
    video = StillFrames([sign("HARBOUR"), sign("Gate 42")])
    questions = ["What word is in the first image?", "What is the gate number?"]
    answers = merged(model.answer([group(video, None, questions, 16, max_side=768)]))
    assert "harbour" in answers[questions[0]].reply.lower()
    assert "42" in answers[questions[1]].reply
    assert {(a.status, a.view_size) for a in answers.values()} == {("ok", (512, 512))}


def test_making_and_fingerprinting_a_model_imports_nothing_heavy(tiny, tmp_path):
    script = f"""
import pathlib, sys
from reeltext.models.local import model, weights
source = {str(tiny("smolvlm"))!r}
assert list(model.LocalModel(source).answer([])) == []
weights.fingerprint(source, None, pathlib.Path({str(tmp_path)!r})), weights.lacks(source, None)
print(*{{"torch", "transformers", "pydantic"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


@pytest.mark.parametrize("name", ["smolvlm", "llava_onevision", "unadapted"])
def test_estimates_are_exact_and_neither_decode_nor_load(open_tiny, name):
    model, video = open_tiny(name), blotches(5)
    asked = group(video, ["Look:", 0, 1, 2, 3, 4], max_tokens=2)
    loaded._resident.clear()
    estimates = model.estimate(asked)
    assert (video.decoded, loaded._resident) == ([], {})
    used = [answer.usage.input_tokens for answer in merged(model.answer([asked])).values()]
    assert [(usage.input_tokens, usage.output_tokens) for usage in estimates] == [
        (tokens, 2) for tokens in used
    ]


def test_fits_counts_the_reply(open_tiny):
    model, video = open_tiny(), blotches(2)
    room = 2048 - model.estimate(group(video, None, ["?"]))[0].input_tokens
    assert model.fits(group(video, None, ["?"], room))
    assert not model.fits(group(video, None, ["?"], room + 1))


def test_it_extrapolates_past_the_context_without_cutting(tmp_path):
    model = LocalModel(str(tiny_smolvlm(tmp_path, context=64)), precision="float32")
    asked = group(blotches(12), None, QUESTIONS[:2])
    assert not model.fits(asked)
    packed = outcomes(model.answer([asked]))
    assert packed == outcomes(answer_plainly(model.checkpoint.load(), [asked]))
    assert all(usage.input_tokens > 12 * 7 for _, _, usage in packed.values())


def test_weights_stay_loaded_for_one_model_at_a_time(open_tiny):
    first = open_tiny().checkpoint.load()
    assert open_tiny().checkpoint.load() is first
    other = open_tiny("qwen2_vl").checkpoint.load()
    assert list(loaded._resident.values()) == [other]


def test_weights_overwritten_in_place_are_not_answered_from_a_cache(folder, tmp_path):
    def answers(source, cache):
        model = LocalModel(str(source), precision="float32", cache=cache)
        return outcomes(model.answer([group(blotches(2))]))

    before = answers(folder, tmp_path / "cache")
    tiny_smolvlm(folder, seed=1)
    after = answers(folder, tmp_path / "cache")
    assert after != before
    assert after == answers(tiny_smolvlm(tmp_path / "same", seed=1), None)


def test_a_model_with_no_adapter_runs_plainly_and_says_so(open_tiny):
    model = open_tiny("unadapted")
    answers = merged(
        model.answer([group(blotches(2), None, ["Who?", "<image> <end_of_utterance>"])])
    )
    assert {answer.engine for answer in answers.values()} == {f"plain, {DEVICE}, float32"}
    assert all(answer.usage.output_tokens for answer in answers.values())
    assert {answer.view_size for answer in answers.values()} == {None}
    with pytest.raises(ReeltextError, match="no adapter"):
        verify(model)


def test_the_plain_path_encodes_a_groups_frames_once_for_the_same_answers(open_tiny):
    model, encoded = open_tiny("unadapted"), []
    groups = [group(blotches(2)), group(blotches(2, seed=1), None, ["a", "b"])]
    apart = outcomes(answer_plainly(model.checkpoint.load(), groups))
    tower = model.checkpoint.load().network.model.vision_model
    with tower.register_forward_hook(lambda *_: encoded.append(1)):
        assert outcomes(model.answer(groups)) == apart
    assert len(encoded) == 2


def test_an_overflow_on_the_plain_path_is_no_answer(tiny, tmp_path):
    overflowing(folder := shutil.copytree(tiny("unadapted"), tmp_path / "copy"))
    with pytest.raises(ReeltextError, match="overflowed"):
        list(LocalModel(str(folder), precision="float16").answer([group(blotches(1))]))


@pytest.mark.parametrize("name", ["smolvlm", "unadapted"])
def test_attention_never_takes_the_kernel_that_plans_for_each_length(open_tiny, name):
    model, allowed = open_tiny(name), set()
    layer = model.checkpoint.load().network.get_decoder().layers[0]
    with layer.register_forward_hook(
        lambda *_: allowed.add(torch.backends.cuda.cudnn_sdp_enabled())
    ):
        list(model.answer([group(blotches(1))]))
    assert (allowed, torch.backends.cuda.cudnn_sdp_enabled()) == ({False}, True)


@pytest.mark.parametrize("name", ["smolvlm", "unadapted"])
def test_an_unreadable_video_costs_only_its_own_answers(open_tiny, name):
    class Gone(StillFrames):
        def frames_at(self, times, max_side=None):
            raise FileNotFoundError("clip.mp4 is gone")

    groups = [group(Gone(blotches(1).pictures), None, ["a"]), group(blotches(2), None, ["b"])]
    answers = merged(open_tiny(name).answer(groups))
    assert answers["a"].status == "error"
    assert (answers["a"].reply, answers["a"].detail) == ("", "clip.mp4 is gone")
    assert answers["b"].status != "error"


def without_a_tensor(folder):
    tensors = {name: t.clone() for name, t in load_file(folder / "model.safetensors").items()}
    del tensors["lm_head.weight"]
    save_file(tensors, folder / "model.safetensors")


def overflowing(folder):
    tensors = {name: t * torch.inf for name, t in load_file(folder / "model.safetensors").items()}
    save_file(tensors, folder / "model.safetensors")


def with_remote_code(folder):
    (folder / "own.py").write_text("raise SystemExit('remote code ran')")
    config = {"model_type": "homemade", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_a_tensor, "lacks 1 tensors, such as lm_head.weight"),
        (overflowing, "overflowed"),
        (with_remote_code, "its own code, which is never run"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "Cannot load"),
        (lambda folder: (folder / "config.json").write_text("{"), "Cannot read"),
        (lambda folder: (folder / "chat_template.jinja").unlink(), "chat template"),
        (lambda folder: (folder / "processor_config.json").unlink(), "Cannot load"),
    ],
)
def test_a_broken_folder_is_explained_in_one_line(folder, damage, message):
    damage(folder)
    with pytest.raises(ReeltextError, match=message) as caught:
        list(LocalModel(str(folder)).answer([group(blotches(1))]))
    assert "\n" not in str(caught.value)


def test_a_decoder_that_cannot_be_packed_exactly_runs_plainly(folder):
    config = json.loads((folder / "config.json").read_text())
    config["text_config"]["rope_parameters"] |= {"rope_type": "dynamic", "factor": 2.0}
    (folder / "config.json").write_text(json.dumps(config))
    answers = merged(LocalModel(str(folder)).answer([group(blotches(1), None, ["?"], 1)]))
    assert answers["?"].engine.startswith("plain")
