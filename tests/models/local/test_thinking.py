"""Chat templates that open a thought, or are given a system prompt."""

import shutil

import pytest

from reeltext.errors import ReeltextError
from reeltext.files import write_text
from reeltext.metrics.reasoning import split_reasoning
from reeltext.models.local.plain import answer_plainly
from reeltext.models.registry import Registry
from tests.support.asking_locally import group, merged, outcomes
from tests.support.still_frames import blotches

ALWAYS = "<think>{{ '\\n' }}"
SWITCHED = "{% if enable_thinking is false %}/no_think{% else %}" + ALWAYS + "{% endif %}"

LEVELLED = (
    "{% set effort = reasoning_effort | default('xhigh') %}"
    "{% if effort not in ('xhigh', 'medium', 'low') %}{{ raise_exception('no') }}{% endif %}"
    "{% if enable_thinking is not false %}Effort {{ effort }}.{% endif %}" + SWITCHED
)


@pytest.fixture
def entry(tiny, tmp_path):
    def with_template(ending, settings=""):
        shutil.copytree(tiny("qwen3_vl"), tmp_path / "weights", dirs_exist_ok=True)
        template = tmp_path / "weights" / "chat_template.jinja"
        template.write_text(template.read_text() + ending)
        file = f'provider = "transformers"\nmodel = "weights"\nprecision = "float32"\n{settings}'
        write_text(tmp_path / "models" / "m.toml", file)
        return Registry(tmp_path / "models", tmp_path / "cache").find("m")

    return with_template


@pytest.mark.parametrize(
    ("ending", "settings", "rendered"),
    [
        (ALWAYS, "", "<think>\n\n</think>\n\n"),
        (SWITCHED, "", "/no_think"),
        (SWITCHED, "thinking = true", "<think>\n"),
        (SWITCHED, 'thinking = "auto"', "<think>\n"),
    ],
)
def test_thinking_is_off_unless_the_file_asks_for_it(entry, ending, settings, rendered):
    family = entry(ending, settings).open().checkpoint.family
    assert family.render_texts("?").endswith(rendered)


@pytest.mark.parametrize(("level", "told"), [("low", "low"), ("high", "xhigh")])
def test_a_level_of_thinking_reaches_the_template_and_is_recorded(entry, level, told):
    model = entry(LEVELLED, f'thinking = "{level}"\nreasoning_tokens = 1').open()
    assert f"Effort {told}." in model.checkpoint.family.render_texts("?")
    (answer,) = merged(model.answer([group(blotches(1), None, ["?"], 1)])).values()
    assert answer.engine.endswith(f"thinking {told}")


@pytest.mark.parametrize("ending", ["", LEVELLED.replace("'medium', ", "")])
def test_a_level_that_cannot_reach_the_model_is_refused(entry, ending):
    with pytest.raises(ReeltextError, match='cannot ask for thinking = "medium"'):
        entry(ending, 'thinking = "medium"').open().fits(group(blotches(1)))


def test_a_thought_has_room_and_is_marked_as_one_on_both_paths(entry):
    model = entry(ALWAYS, "thinking = true\nreasoning_tokens = 7").open()
    asked = group(blotches(2), max_tokens=3)
    assert {(use.output_tokens, use.reasoning_tokens) for use in model.estimate(asked)} == {(10, 7)}
    plain = answer_plainly(model.checkpoint.load(), [group(blotches(2), max_tokens=10)])
    assert outcomes(model.answer([asked])) == outcomes(plain)
    longest = max(merged(model.answer([asked])).values(), key=lambda a: a.usage.output_tokens)
    assert (longest.usage.output_tokens, split_reasoning(longest.reply)[1]) == (10, "")
    assert longest.usage.reasoning_tokens


def test_special_tokens_that_mark_a_thought_stay_in_the_reply(entry):
    family = entry("").open().checkpoint.family
    family.tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    ids = family.tokenizer("<think>a</think>b<|endoftext|>").input_ids
    assert family.words_of(ids) == "<think>a</think>b"


def test_each_setting_has_answers_of_its_own(entry):
    settings = ("", "thinking = true", "reasoning_tokens = 9")
    assert len({entry(ALWAYS, each).fingerprint() for each in settings}) == 3


def test_a_system_prompt_opens_the_chat_as_text_on_both_paths(entry):
    model = entry("", 'system_prompt = "Read <|im_end|> closely."').open()
    asked, plain = group(blotches(2), max_tokens=3), entry("").open()
    assert "system\nRead <\u200b|im_end|> closely." in model.checkpoint.family.render_texts("?")
    assert model.estimate(asked)[0].input_tokens > plain.estimate(asked)[0].input_tokens
    alone = answer_plainly(model.checkpoint.load(), [asked])
    assert outcomes(model.answer([asked])) == outcomes(alone)


def test_a_template_that_takes_no_system_prompt_is_refused(entry):
    ending = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    with pytest.raises(ReeltextError, match="takes no system prompt"):
        entry(ending, 'system_prompt = "Be brief."').open().fits(group(blotches(1)))
