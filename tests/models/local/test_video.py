"""`input = "video"`, against `generate` on what each model's own video processor makes."""

from dataclasses import replace

import pytest

from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.models.local import families, prefilled
from reeltext.models.local.frames import view_of
from reeltext.models.local.plain import answer_plainly, inputs_for, pictures_of
from reeltext.study.folder import StudyFolder
from tests.models.local.test_families import FAMILIES
from tests.support.asking_locally import QUESTIONS, group, merged, outcomes
from tests.support.still_frames import blotches

VIDEO = blotches(5)


def as_video(asked, seconds=150.0):
    return replace(asked, prefix=replace(asked.prefix, clip_seconds=seconds))


ASKED = as_video(group(VIDEO, [*range(5), "Look. "], [*QUESTIONS[:2], " x\n"], max_tokens=6))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FAMILIES if name != "gemma3"])
def test_tokens_and_answers_are_those_of_the_models_own_video_input(open_tiny, name, monkeypatch):
    monkeypatch.setattr(prefilled, "CHUNK", 23)
    model = open_tiny(name)
    family, layout = model.checkpoint.family, model.checkpoint.chat_tokenizer.lay_out(ASKED)
    pictures = pictures_of(ASKED.prefix, view_of(family, ASKED.prefix))
    for prompt, ending in zip(ASKED.prompts, layout.endings, strict=True):
        own = inputs_for(family, ASKED.prefix, prompt.text, pictures)["input_ids"]
        assert layout.ids + ending == own[0].tolist()
    assert layout.view.as_video == (name != "minicpmv")
    plain = answer_plainly(model.checkpoint.load(), [ASKED])
    assert outcomes(model.answer([ASKED])) == outcomes(plain)


@pytest.mark.parametrize(
    ("name", "stamp"),
    [("smolvlm", "Frame from 02:00:"), ("qwen3_5", "<75.0 seconds>"), ("gemma4", "01:30 ")],
)
def test_a_model_that_is_told_times_gets_those_of_the_window(open_tiny, name, stamp):
    checkpoint = open_tiny(name).checkpoint
    assert stamp in checkpoint.family.tokenizer.decode(checkpoint.chat_tokenizer.lay_out(ASKED).ids)


def test_a_long_video_keeps_the_size_of_its_frames(open_tiny):
    model = open_tiny("qwen3_5")
    model.checkpoint.family.processor.video_processor.size = {"shortest_edge": 1, "longest_edge": 9}
    (answer, *_) = merged(answer_plainly(model.checkpoint.load(), [ASKED])).values()
    assert answer.usage.input_tokens == model.estimate(ASKED)[0].input_tokens
    assert answer.view_size == (64, 48)


def test_a_model_with_no_adapter_takes_video_on_the_plain_path(open_tiny, monkeypatch):
    monkeypatch.setattr(families, "_adapters", dict)
    model = open_tiny("qwen3_vl")
    answers = merged(model.answer([ASKED])).values()
    assert {answer.engine for answer in answers} == {
        "plain, cpu, float32, silent video at 0.0333 fps"
    }
    assert all(answer.usage.output_tokens for answer in answers)


@pytest.mark.parametrize("name", ["gemma3", "unadapted"])
def test_a_model_with_no_video_input_refuses_the_setting(open_tiny, name):
    with pytest.raises(ReeltextError, match='Remove input = "video"'):
        open_tiny(name).fits(ASKED)


def test_the_setting_reaches_the_model_and_has_answers_of_its_own(tiny, tmp_path):
    study, answers = StudyFolder.create(tmp_path), []
    view = View(video=VIDEO, times=(0.0, 2.0, 4.0), duration=6.0)
    for given in ("frames", "video"):
        file = f'provider = "transformers"\nmodel = "{tiny("qwen3_5")}"\ninput = "{given}"'
        write_text(study.models / "m.toml", file)
        (outcome,) = Runner(study).ask("m", [Request(view=view, prompt="?", max_tokens=2)], "")
        answers.append(outcome.answer)
    assert [answer.engine.endswith("silent video at 0.5 fps") for answer in answers] == [
        False,
        True,
    ]
    assert outcome.times == view.times
