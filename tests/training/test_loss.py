import json
from dataclasses import replace

import pytest
import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file

from benchmarks.asking.training import _plain_backward, measure_training
from reeltext.errors import ReeltextError
from reeltext.method import lora
from reeltext.method.files import CONFIG, WEIGHTS
from reeltext.method.it_rope import rotating
from reeltext.method.scheme import PLAIN, Scheme, Stretch
from reeltext.models.local.frames import view_of
from reeltext.models.local.loaded import Loaded, load_apart
from reeltext.models.local.plain import inputs_for, pictures_of
from reeltext.models.local.tuning import Tuning
from reeltext.models.local.weights import weights_key
from reeltext.training.loss import attention
from reeltext.training.loss.channels import channel_scores
from reeltext.training.loss.sample import sample_of, tokenize
from reeltext.training.loss.supervised import SupervisedLoss
from tests.support.asking_locally import QUESTIONS, group, outcomes
from tests.support.still_frames import blotches

ONE_AXIS = ["smolvlm", "llava_next_video", "llava_onevision", "minicpmv"]
NEWER = ["qwen3_5", "minicpmv4_6", "gemma4", "gemma4_large", "gemma4_unified"]
ASKED = group(blotches(4), ["0s:", 0, 1, "2s:", 2, 3, "Now."], QUESTIONS[:3], max_tokens=6)
SAMPLE = sample_of(ASKED.prefix, QUESTIONS[:3], ["B12", "the <image> one", "7"])
EVEN = Scheme(it_rope="even")


def pupil(model):
    """A loss whose network has an adapter that is not zero, and that adapter's weights."""
    checkpoint = model.checkpoint
    objective = SupervisedLoss.of(checkpoint, load_apart(checkpoint.family, checkpoint.hardware))
    weights = lora.attach(objective.network, ["q_proj", "v_proj"], rank=2, alpha=4, seed=0)
    random = torch.Generator().manual_seed(0)
    for weight in weights.values():
        weight.data.copy_(torch.normal(0, 0.1, weight.shape, generator=random))
    return objective, weights


@pytest.fixture
def open_tuned(open_tiny, tmp_path):
    def open_model(name="smolvlm", scheme=EVEN):
        base, model = open_tiny(name), open_tiny(name)
        lora.save(pupil(base)[1], tmp_path / "adapter", 4, name)
        key = weights_key(base.checkpoint.family.folder, tmp_path)
        model.tuning = Tuning(tmp_path / "adapter", scheme, key)
        return model

    return open_model


@torch.no_grad()
def uncached_reply(model, prompt):
    """The whole input goes through the network again for each token."""
    loaded, prefix = model.checkpoint.load(), ASKED.prefix
    pictures = pictures_of(prefix, view_of(loaded.family, prefix))
    inputs = inputs_for(loaded.family, prefix, prompt.text, pictures).to(loaded.hardware.device)
    inputs.pop("attention_mask", None)
    ids, reply = inputs.pop("input_ids"), []
    frames = model.checkpoint.chat_tokenizer.lay_out(ASKED).frames
    with rotating(loaded.network.get_decoder(), loaded.scheme, frames):
        while len(reply) < prompt.max_tokens and not set(reply) & set(loaded.stop_ids):
            whole = torch.cat([ids, ids.new_tensor([reply])], dim=1)
            logits = loaded.network(input_ids=whole, **inputs, use_cache=False).logits
            reply.append(int(logits[0, -1].argmax()))
    return loaded.read_reply(reply, 0).reply


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_AXIS)
def test_packed_cached_and_plain_generation_agree_under_it_rope(open_tuned, name):
    model = open_tuned(name)
    packed = outcomes(model.answer([ASKED]))
    assert packed == outcomes(model.checkpoint.answer_plainly(ASKED))
    assert packed[QUESTIONS[0]][1] == uncached_reply(model, ASKED.prompts[0])
    assert packed != outcomes(open_tuned(name, PLAIN).answer([ASKED]))


def test_factors_reach_the_packed_engine_and_lengthen_the_context(open_tuned):
    stretch = Stretch(factors=(2, 3, 4, 4), attention_scale=1.1, above_tokens=10, context=5000)
    model = open_tuned(scheme=replace(EVEN, stretch=stretch))
    packed = outcomes(model.answer([ASKED]))
    assert packed == outcomes(model.checkpoint.answer_plainly(ASKED))
    assert packed != outcomes(open_tuned().answer([ASKED]))
    assert model.checkpoint.context == 5000


@pytest.mark.parametrize(
    ("name", "cause"), [("qwen2_vl", "M-RoPE"), ("qwen3_5", "M-RoPE"), ("gemma4", "kind of layer")]
)
def test_it_rope_is_refused_without_a_single_plain_rope(open_tuned, name, cause):
    with pytest.raises(ReeltextError, match=cause):
        open_tuned(name).fits(ASKED)


@pytest.mark.slow
@pytest.mark.parametrize("name", NEWER)
def test_the_newer_families_have_transformers_gradient_and_run_their_adapters(
    open_tiny, open_tuned, name
):
    model = open_tiny(name)
    objective, weights = pupil(model)
    loaded = Loaded(model.checkpoint.family, objective.network, model.checkpoint.hardware)
    theirs = 0
    for alone in (replace(SAMPLE, chats=(chat,)) for chat in SAMPLE.chats):
        tokenized = tokenize(model.checkpoint.chat_tokenizer, alone)
        objective.network.zero_grad()
        _plain_backward(loaded, PLAIN, alone, tokenized)  # Of the mean loss, where ours is a sum.
        theirs += 0.1 * tokenized.labels * torch.cat([w.grad.flatten() for w in weights.values()])
    ours = gradients(model, [SAMPLE], recompute=True, scheme=PLAIN)
    assert (ours - theirs).norm() < 1e-3 * theirs.norm()

    tuned = open_tuned(name, PLAIN)
    packed = outcomes(tuned.answer([ASKED]))
    assert packed == outcomes(tuned.checkpoint.answer_plainly(ASKED))
    assert packed != outcomes(model.answer([ASKED]))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ONE_AXIS, "qwen2_vl", "qwen3_vl", "gemma3", *NEWER])
def test_the_packed_loss_is_that_of_transformers(open_tiny, name, monkeypatch):
    monkeypatch.setattr(attention, "_BLOCK", 23)
    checkpoint = open_tiny(name).checkpoint
    loaded = load_apart(checkpoint.family, checkpoint.hardware)
    figures = measure_training(loaded, SAMPLE, epochs=1, looped=3)
    assert figures["loss"] == pytest.approx(figures["baseline_loss"], rel=1e-5)


def gradients(model, samples, *, recompute=False, scheme=EVEN):
    objective, weights = pupil(model)
    if recompute:
        objective.recompute_activations()
    for sample in samples:
        objective.backward(tokenize(model.checkpoint.chat_tokenizer, sample), scheme, 0.1)
    return torch.cat([weight.grad.flatten() for weight in weights.values()])


def test_packing_recomputing_and_blocks_leave_the_gradient_alone(open_tiny, monkeypatch):
    model = open_tiny()
    apart = gradients(model, [replace(SAMPLE, chats=(chat,)) for chat in SAMPLE.chats])
    torch.testing.assert_close(gradients(model, [SAMPLE]), apart)
    torch.testing.assert_close(gradients(model, [SAMPLE], recompute=True), apart)
    monkeypatch.setattr(attention, "goes_by_head", lambda _like: True)
    monkeypatch.setattr(attention, "_BLOCK", 23)
    torch.testing.assert_close(gradients(model, [SAMPLE]), apart)


def test_bfloat16_trains_float32_weights_the_same_way(open_tiny):
    half, full = (gradients(open_tiny(precision=p), [SAMPLE]) for p in ("bfloat16", "float32"))
    assert half.dtype == torch.float32
    assert torch.cosine_similarity(half, full, dim=0) > 0.95


def test_without_a_fused_kernel_a_long_rows_scores_are_not_kept(open_tiny, monkeypatch):
    model, sample = open_tiny(), replace(SAMPLE, prefix=group(blotches(4), [0, 1] * 30).prefix)
    monkeypatch.setattr("reeltext.models.local.attention.goes_by_head", lambda _like: True)
    monkeypatch.setattr(attention, "keeps_scores", lambda _like: True)

    def gradient_and_saved_scores():
        saved = []
        with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
            gradient = gradients(model, [sample])
        return gradient, sum(t.ndim > 1 and min(t.shape[-2:]) > 400 for t in saved)

    usual, kept = gradient_and_saved_scores()
    monkeypatch.setattr(attention, "_MOST_TOKENS_TO_KEEP_SCORES", 400)
    recomputed, still_kept = gradient_and_saved_scores()
    torch.testing.assert_close(recomputed, usual)
    assert kept > still_kept == 0


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("Invalid buffer size: 22.10 GiB")]
)
def test_running_out_of_memory_is_one_line(open_tiny, monkeypatch, error):
    def exhausted(*_args):
        raise error

    monkeypatch.setattr(attention, "attend", exhausted)
    with pytest.raises(ReeltextError, match=r"Out of memory on an input of \d+ tokens"):
        gradients(open_tiny(), [SAMPLE])


def test_only_the_assistant_has_labels_and_only_the_first_turn_has_frames(open_tiny):
    chat_tokenizer = open_tiny().checkpoint.chat_tokenizer
    dialogue = sample_of(ASKED.prefix, ["Who?", "<image> Why?"], ["Ann", "So"], dialogue=True)
    tokenized, decode = tokenize(chat_tokenizer, dialogue), chat_tokenizer.family.tokenizer.decode
    (chat,) = tokenized.chats
    assert decode([token for token, written in chat if written]) == (
        " Ann<end_of_utterance> So<end_of_utterance>"
    )
    chat_text = chat_tokenizer.family.render_texts("Who?", "Ann", "<image> Why?")
    assert chat_text.partition("Who?")[2] in decode([token for token, _ in chat])
    assert tokenized.layout.placeholder not in {token for token, _ in chat}


def test_a_silenced_group_of_channels_scores_nothing(open_tiny):
    checkpoint = open_tiny().checkpoint
    objective = SupervisedLoss.of(checkpoint, load_apart(checkpoint.family, checkpoint.hardware))
    objective.network.get_decoder().layers[0].self_attn.q_proj.weight.data[::2] = 0
    scores = channel_scores(objective, [tokenize(checkpoint.chat_tokenizer, SAMPLE)], EVEN, "even")
    assert scores[0, "temporal"] == (0, 0)
    assert min(scores[0, "flat"][1], scores[1, "temporal"][1]) > 0


def test_peft_reads_the_adapter_and_the_tower_has_none(open_tuned, open_tiny):
    model, base = open_tuned(scheme=PLAIN), open_tiny().checkpoint
    ids = torch.arange(9, device=base.hardware.device)[None]
    ours = model.checkpoint.load().network(ids).logits
    network = load_apart(base.family, base.hardware).network
    assert not torch.allclose(network(ids).logits, ours)
    theirs = PeftModel.from_pretrained(network, model.tuning.folder)(ids).logits
    torch.testing.assert_close(theirs, ours)
    assert all("text_model" in name for name in load_file(model.tuning.folder / WEIGHTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda old: {k.replace("layers", "blocks"): v for k, v in old.items()},
            "matches no layer",
        ),
        (lambda old: dict(list(old.items())[1:]), "does not fit"),
        (lambda old: old | {"vision.lora_A.weight": torch.zeros(1)}, "does not fit"),
        (lambda old: {k: v[:1] for k, v in old.items()}, "does not fit"),
    ],
)
def test_an_adapter_that_does_not_match_fails_to_load(open_tuned, change, cause):
    model = open_tuned()
    file = model.tuning.folder / WEIGHTS
    save_file(change({name: weight.clone() for name, weight in load_file(file).items()}), file)
    for _attempt in range(2):
        with pytest.raises(ReeltextError, match=cause):
            list(model.answer([ASKED]))


def test_an_adapter_of_other_weights_is_refused(open_tuned):
    model = open_tuned()
    model.tuning = replace(model.tuning, base_weights="other")
    with pytest.raises(ReeltextError, match="tuned from other weights"):
        model.fits(ASKED)


def test_a_module_that_the_config_names_is_not_imported(open_tuned):
    model = open_tuned()
    before, file = outcomes(model.answer([ASKED])), model.tuning.folder / CONFIG
    named = {"megatron_config": {"a": 1}, "megatron_core": "no_such_module"}
    file.write_text(json.dumps(json.loads(file.read_text()) | named))
    assert outcomes(model.answer([ASKED])) == before
