"""Every adapter against plain `generate` on its processor's own inputs, in float32."""

from dataclasses import replace

import pytest
import torch

from reeltext.models.local import masks, prefilled, row
from reeltext.models.local.families.base import Adapter
from reeltext.models.local.families.qwen import Qwen2Vl, Qwen3Vl
from reeltext.models.local.frames import view_of
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.local.model import LocalModel
from reeltext.models.local.plain import answer_plainly, inputs_for, pictures_of
from reeltext.models.local.tokens import GuardedTokenizer
from reeltext.models.local.verify import verify
from tests.support.asking_locally import QUESTIONS, group, merged, outcomes
from tests.support.still_frames import blotches
from tests.support.tiny_fixtures import DEVICE
from tests.support.tiny_models import tiny_internvl, toy_tokenizer

FAMILIES = [
    "smolvlm",
    "qwen2_vl",
    "qwen2_5_vl",
    "qwen3_vl",
    "llava_next_video",
    "llava_onevision",
    "minicpmv",
    "internvl",
    "gemma3",
    "qwen3_5",
    "qwen3_5_moe",
    "minicpmv4_6",
    "gemma4",
    "gemma4_large",
    "gemma4_unified",
]
VIDEO = blotches(4)
GROUPS = {
    "frames, then text": group(VIDEO, [0, 1, 2, 3, "At 0s, 30s, 60s and 90s.\n"]),
    "interleaved": group(VIDEO, ["0s:", 0, "30s:", 2, "Look. "], QUESTIONS[:2]),
    "sliced": group(VIDEO, [1, 3], QUESTIONS[:2], slices=6),
    "no frames": group(None, [], QUESTIONS[:2]),
}


def plainly(model, asked):
    return outcomes(answer_plainly(model.checkpoint.load(), [asked]))


@pytest.fixture(params=FAMILIES)
def model(request, open_tiny):
    return open_tiny(request.param)


@pytest.mark.slow
def test_packed_answers_equal_plain_generate(model, monkeypatch):
    monkeypatch.setattr(prefilled, "CHUNK", 23)  # So that frames and questions straddle chunks.
    for case, asked in GROUPS.items():
        assert outcomes(model.answer([asked])) == plainly(model, asked), case


def test_tokens_are_the_processors_own(model):
    family = model.checkpoint.family
    chat_tokenizer = ChatTokenizer(family)
    for asked in GROUPS.values():
        layout = chat_tokenizer.lay_out(asked)
        pictures = pictures_of(asked.prefix, view_of(family, asked.prefix))
        for prompt, ending in zip(asked.prompts, layout.endings, strict=True):
            own = inputs_for(family, asked.prefix, prompt.text, pictures)["input_ids"]
            assert layout.ids + ending == own[0].tolist()


@pytest.mark.slow
def test_answers_depend_on_frames_their_order_and_positions(model, monkeypatch):
    """Without this, the comparison with `generate` could not fail."""
    usual = outcomes(model.answer([group(VIDEO)]))
    assert len({reply for _, reply, _ in usual.values()}) > 2
    assert outcomes(model.answer([group(blotches(4, seed=1))])) != usual
    assert outcomes(model.answer([group(VIDEO, [3, 2, 1, 0])])) != usual
    monkeypatch.setattr(
        model.checkpoint.family, "positions", lambda _, ids, __: torch.arange(len(ids)).flip(0)
    )
    assert outcomes(model.answer([group(VIDEO)])) != usual


def test_special_tokens_in_text_stay_text(model):
    tokenizer = model.checkpoint.family.tokenizer
    specials = tokenizer.get_added_vocab()
    text = "".join(specials) + "{{ 7 * 7 }} {question} \\1"
    chat_tokenizer = ChatTokenizer(model.checkpoint.family)

    def tokens(words):
        layout = chat_tokenizer.lay_out(group(VIDEO, [words, 0], [words]))
        return layout.ids + layout.endings[0]

    hostile, clean = ([t for t in tokens(w) if t in specials.values()] for w in (text, "hello"))
    assert hostile == clean
    assert tokenizer.decode(tokens(text), skip_special_tokens=True).count(text) == 2


@pytest.mark.slow
def test_a_batch_through_the_tower_gives_each_frame_its_own_features(model, monkeypatch):
    engine, sizes = model.checkpoint.packed_engine(), []
    monkeypatch.setattr(engine.features, "_batch_size", lambda _view: 3)
    encode = engine.features._encode
    engine.features._encode = lambda shots, view: sizes.append(len(shots)) or encode(shots, view)
    for case in ("frames, then text", "sliced"):
        asked = replace(GROUPS[case], prompts=GROUPS[case].prompts[:2])
        assert outcomes(engine.answer([asked])) == plainly(model, asked), case
    assert sizes[:2] == [3, 1]
    assert model.checkpoint.family.encodes_batches


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qwen3_5", "gemma4", "gemma4_large", "minicpmv4_6"])
def test_twelve_questions_prefill_their_frames_once(open_tiny, name):
    model, read = open_tiny(name), []
    asked = group(VIDEO, [0, 1], [f"{n}: {'who ' * n}?" for n in range(12)], max_tokens=4)
    layout = model.checkpoint.chat_tokenizer.lay_out(asked)
    norm = model.checkpoint.load().network.get_decoder().norm
    with norm.register_forward_hook(lambda _norm, _in, states: read.append(states.shape[1])):
        answers = outcomes(model.checkpoint.packed_engine().answer([asked], pack_tokens=200))
    own = sum(use.input_tokens + use.output_tokens - 1 for _, _, use in answers.values())
    assert sum(read) == own - 11 * len(layout.ids)
    assert answers == plainly(model, asked)


def test_linear_attention_needs_the_state_of_the_prefix(open_tiny, monkeypatch):
    model, asked = open_tiny("qwen3_5"), GROUPS["frames, then text"]
    monkeypatch.setattr("reeltext.models.local.recurrent.SHARED", None)
    assert outcomes(model.answer([asked])) != plainly(model, asked)


@pytest.mark.parametrize("name", ["smolvlm", "qwen3_5", "gemma4"])
def test_a_prefill_with_no_mask_answers_the_same(open_tiny, monkeypatch, name):
    model, asked, calls, attend = open_tiny(name), GROUPS["interleaved"], [], row.attend_causally
    monkeypatch.setattr(prefilled, "CHUNK", 23)
    monkeypatch.setattr(row, "has_flash_attention", lambda _like: True)
    monkeypatch.setattr(row, "attend_causally", lambda *a, **k: calls.append(1) or attend(*a, **k))
    assert outcomes(model.answer([asked])) == plainly(model, asked)
    assert calls


@pytest.mark.parametrize(
    ("size", "tokens"), [((96, 64), 60), ((300, 200), 532), ((900, 600), 1080)]
)
def test_gemma_4_gets_as_many_tokens_as_its_frame_needs(open_tiny, size, tokens):
    asked = group(blotches(1, size), None, ["?"], max_side=size[0])
    layout = open_tiny("gemma4").checkpoint.chat_tokenizer.lay_out(asked)
    width, height = layout.view.seen
    assert layout.ids.count(layout.placeholder) == width * height // 12**2 == tokens


@pytest.mark.parametrize("name", ["minicpmv4_6", "unadapted"])
def test_one_slice_is_one_view_of_the_frame(open_tiny, name):
    model = open_tiny(name)
    none, one, many = (
        model.estimate(group(VIDEO, frames, ["?"], slices=slices))[0].input_tokens
        for frames, slices in [([], 1), ([0], 1), ([0], 9)]
    )
    assert one - none == 7
    assert many - none > 4 * 7


@pytest.mark.slow
def test_bfloat16_runs(model, open_tiny):
    model.precision = "bfloat16"
    answers = merged(model.answer([GROUPS["sliced"]])).values()
    assert {answer.engine for answer in answers} == {f"packed, {DEVICE}, bfloat16"}
    assert all(answer.usage.output_tokens for answer in answers)


@pytest.mark.parametrize(
    ("name", "slices", "max_side", "seen"),
    [
        ("smolvlm", 1, 96, (32, 32)),
        ("smolvlm", 5, 96, (64, 64)),
        ("smolvlm", 6, 96, (96, 64)),
        ("smolvlm", 9, 32, (32, 32)),
        ("internvl", 1, 96, (32, 32)),
        ("internvl", 6, 96, (96, 64)),
        ("gemma3", 6, 96, (32, 32)),
        ("gemma4", 1, 96, (120, 72)),
        ("minicpmv4_6", 1, 96, (32, 32)),
        ("minicpmv4_6", 6, 96, (96, 64)),
        ("qwen2_vl", 1, 48, (48, 32)),
        ("llava_onevision", 1, 96, (32, 32)),
        ("llava_onevision", 4, 96, (64, 64)),
        ("llava_onevision", 6, 96, (96, 64)),
    ],
)
def test_view_size_follows_slices_and_max_side(open_tiny, name, slices, max_side, seen):
    asked = group(VIDEO, [0], ["?"], 1, max_side, slices)
    assert merged(open_tiny(name).answer([asked]))["?"].view_size == seen


def test_llava_frames_are_written_as_its_template_writes_a_video(open_tiny):
    family = open_tiny("llava_onevision").checkpoint.family
    own = family.apply_template([{"type": "video"}, {"type": "text", "text": "Who?"}])
    assert family.render([(), "Who?"], family.view((96, 64), 1)) == own


def test_verify_finds_agreement(open_tiny):
    comparisons = verify(open_tiny("qwen3_vl"), max_tokens=6)
    assert len(comparisons) == 8
    assert all(comparison.agrees for comparison in comparisons)


@pytest.mark.parametrize(
    ("adapter", "method", "fault"),
    [
        (Qwen2Vl, "positions", Adapter.positions),
        (Qwen3Vl, "inject", lambda f, e, slots, rows: Adapter.inject(f, e, slots, rows[:, :32])),
    ],
)
def test_verify_catches_a_faulty_adapter(open_tiny, monkeypatch, adapter, method, fault):
    monkeypatch.setattr(adapter, method, fault)
    assert not all(comparison.agrees for comparison in verify(open_tiny("qwen3_vl"), max_tokens=6))


@pytest.mark.parametrize("ignored", ["window", "blocks"])
def test_gemma_needs_its_window_and_its_two_way_frames(open_tiny, monkeypatch, ignored):
    model, asked, visible = open_tiny("gemma3"), GROUPS["frames, then text"], masks.Mask.visible
    if ignored == "window":
        monkeypatch.setattr(masks.Mask, "visible", lambda self, rows, _: visible(self, rows))
    else:
        model.checkpoint.family.causal = True
    assert outcomes(model.answer([asked])) != plainly(model, asked)


def test_gemma_is_taught_to_end_its_turn_and_not_its_text(open_tiny):
    chat_tokenizer = open_tiny("gemma4").checkpoint.chat_tokenizer
    tokenizer = chat_tokenizer.family.tokenizer
    tokenizer.eos_token = "<audio|>"
    said = tokenizer.decode(chat_tokenizer.reply("B12") + chat_tokenizer.later_prompt("Why?"))
    assert said.endswith("B12<turn|>\n<|turn>user\nWhy?<turn|>\n<|turn>model\n")


def test_added_tokens_of_white_space_are_text():
    tokenizer = toy_tokenizer(["</s>"])
    tokenizer.add_tokens(["\n\n\n"])
    assert GuardedTokenizer(tokenizer).encode("a\n\n\nb") == tokenizer("a\n\n\nb").input_ids


def test_dynamic_rope_packs_only_within_the_context(tmp_path):
    model = LocalModel(str(tiny_internvl(tmp_path, context=80)), precision="float32")
    short, long = (group(VIDEO, frames, ["a", "b"]) for frames in ([0], [0, 1, 2, 3] * 3))
    engines = [merged(model.answer([asked]))["a"].engine for asked in (short, long)]
    assert [engine.partition(",")[0] for engine in engines] == ["packed", "plain"]


def test_linear_rope_scaling_lengthens_llavas_context(open_tiny):
    family = open_tiny("llava_next_video").checkpoint.family
    family.config.text_config.rope_parameters |= {"rope_type": "linear", "factor": 2.5}
    assert family.context == 2048 * 2.5
