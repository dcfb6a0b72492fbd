"""The hosted path against llama.cpp's server, with SmolVLM2. It is no part of `make test`:

CMAKE_BUILD_PARALLEL_LEVEL=4 pytest -s tests/servers/llama_cpp.py

The first run builds the server with cmake, into LLAMA_CPP_DIR or else pytest's cache.
"""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from reeltext.models.hosted.apis import openai as openai_chat
from reeltext.models.hosted.model import HostedModel
from reeltext.models.protocol import Frame, Group, Prefix, Prompt
from reeltext.study.folder import StudyFolder
from reeltext.tasks.built_in.needle import Needle, NeedleCase
from tests.support.groups import answers_of
from tests.support.llama_cpp import llama_server
from tests.support.still_frames import StillFrames, sign
from tests.support.studies import configure, overall, reeltext, render

CONTEXT = 4096
SIGNS = StillFrames([sign("GATE 47"), sign("HARBOUR")])


@pytest.fixture(scope="module")
def url(request):
    folder = os.environ.get("LLAMA_CPP_DIR") or request.config.cache.mkdir("llama.cpp")
    with llama_server(Path(folder), CONTEXT) as address:
        yield address


@pytest.fixture(scope="module")
def spec(url, tmp_path_factory):
    registry = StudyFolder.create(tmp_path_factory.mktemp("study")).registry
    return registry.find(registry.register(f"openai-compatible/smolvlm2@{url}")).spec


def ask(spec, times, *prompts):
    prefix = Prefix(SIGNS, tuple(map(Frame, times)), max_side=512)
    return answers_of(HostedModel(spec), Group(prefix, prompts))


def test_naming_it_finds_its_context_and_a_frames_tokens(spec):
    print(f"\n{spec.tokens_per_image} tokens a frame")
    assert (spec.limits.context_tokens, spec.concurrency) == (CONTEXT, 1)
    assert spec.tokens_per_image >= 64


def test_it_reads_a_sign_within_the_estimate(spec):
    prompt = Prompt("k", "What does the sign say?", 16)
    answer = ask(spec, [0], prompt)["k"]
    [estimate] = HostedModel(spec).estimate(Group(Prefix(SIGNS, (Frame(0),), 512), (prompt,)))
    assert "47" in answer.reply
    assert 64 < answer.usage.input_tokens <= estimate.input_tokens


def test_a_reply_keeps_to_a_schema(spec):
    case = NeedleCase(prediction="K47", answers=("K47",), question="Gate?", dataset="egotextvqa")
    request = Needle().judge_request(case)
    answer = ask(spec, [], Prompt("k", request.prompt, request.max_tokens, request.schema))["k"]
    assert json.loads(answer.reply).keys() == {"correct", "score"}
    assert Needle().score(replace(case, judge_reply=answer.reply), []).judge_accuracy is not None


def test_its_prompt_cache_serves_the_frames_of_later_questions(spec, monkeypatch):
    used, read = [], openai_chat._tokens
    monkeypatch.setattr(openai_chat, "_tokens", lambda usage: used.append(read(usage)) or used[-1])
    questions = ("What is the first sign?", "What is the second sign?", "Is it a harbour?")
    answers = ask(spec, [1, 0], *(Prompt(text, text, 8) for text in questions))
    print("\nseconds:", *(f"{answers[text].seconds:.1f}" for text in questions), used)
    assert used[0].cache_read < 64
    assert all(tokens.cache_read > 0.8 * tokens.input for tokens in used[-2:])


def test_input_past_its_context_is_an_overflow(spec):
    assert ask(spec, [], Prompt("k", "one two " * CONTEXT, 8))["k"].status == "overflow"


def test_thinking_can_be_switched_off(spec):
    answer = ask(spec.model_copy(update={"thinking": "off"}), [], Prompt("k", "Say hello.", 8))["k"]
    assert answer.reply


def test_one_command_reaches_a_leaderboard(url, tmp_path):
    render(tmp_path / "videos" / "talk.mp4", 1)
    study = StudyFolder.create(tmp_path / "study")
    configure(study, frame_ocr={"frames_per_video": 2})
    named = ("--model", "openai-compatible/smolvlm2", "--base-url", url)
    reeltext(study, "run", tmp_path / "videos", *named, "--task", "frame_ocr")
    row = overall(study, "word_f1")["smolvlm2"]
    assert (row.coverage, row.n_overflow) == (1, 0)
    assert row.value > 0.3
