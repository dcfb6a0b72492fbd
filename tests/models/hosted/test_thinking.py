"""Models that think before they answer, through each real SDK."""

import json

import pytest

from reeltext.errors import ReeltextError
from reeltext.models.hosted.model import HostedModel, fingerprint
from tests.support.api_server import PROVIDERS, Fault, Say, thinking_first
from tests.support.groups import GreyVideo, answers_of, group_of

PRICES = {"input": 2, "output": 10}


def ask(server, provider="openai-compatible", **settings):
    return answers_of(HostedModel(server.spec(provider, **settings)), group_of("a"))["a"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_paid_model_has_room_to_think_at_once_and_within_its_estimate(serve, provider):
    server = serve(thinking_first(lambda _: "B12"))
    answer = ask(server, provider, prices=PRICES)
    assert (answer.status, answer.reply, answer.reasoning) == ("ok", "B12", "Hmm.")
    assert (answer.usage.reasoning_tokens, answer.usage.usd) == (900, (100 * 2 + 905 * 10) / 1e6)
    [estimate] = HostedModel(server.spec(provider, prices=PRICES)).estimate(group_of("a"))
    assert [asked.reply_limit for asked in server.asked] == [estimate.output_tokens]
    assert estimate.output_tokens == estimate.reasoning_tokens + 32


@pytest.mark.parametrize(
    ("provider", "model"),
    [("openai", "gpt-4o"), ("anthropic", "claude-haiku-4-5"), ("gemini", "gemini-2.0-flash")],
)
def test_a_model_that_cannot_think_unasked_keeps_the_tasks_limit(serve, provider, model):
    ask(server := serve("B12"), provider, model=model)
    assert server.asked[0].reply_limit == 32
    assert "think" not in json.dumps(server.asked[0].body).lower()


def opened_by_its_template(asked):
    if asked.reply_limit == 32:
        return Say("The board", end="length", output_tokens=32)
    return "The board says so.</think>B12"


@pytest.mark.parametrize("script", [thinking_first(lambda _: "B12"), opened_by_its_template])
def test_a_free_server_gets_room_once_it_is_seen_to_think(serve, script):
    server = serve(script)
    answers = answers_of(HostedModel(server.spec(concurrency=1)), group_of("a", "b"))
    assert all(answer.reply.endswith("B12") for answer in answers.values())
    questions = [(each.text, each.reply_limit) for each in server.asked if each.images]
    assert questions == [("a", 32), ("a", 4128), ("b", 4128)]


def test_a_free_server_that_only_rambles_is_held_to_the_tasks_limit(serve):
    server = serve(lambda a: Say("x" * a.reply_limit, "length", output_tokens=a.reply_limit))
    answers = answers_of(HostedModel(server.spec(concurrency=1)), group_of("a", "b"))
    assert {answer.reply for answer in answers.values()} == {"x" * 32}
    assert [each.reply_limit for each in server.asked if each.images] == [32, 32]
    assert len(server.asked) == 3


def test_room_that_nobody_sized_takes_little_of_a_small_context(serve):
    spec = serve("").spec(tokens_per_image=96, limits={"context_tokens": 4000})
    fits = [HostedModel(spec).fits(group_of("a", video=GreyVideo(), frames=n)) for n in (34, 35)]
    assert fits == [True, False]


@pytest.mark.parametrize(
    ("provider", "model", "thinking", "sent"),
    [
        ("openai", "gpt-5.4", "low", '"reasoning_effort": "low"'),
        ("openai", "gpt-5.4", False, '"reasoning_effort": "none"'),
        ("anthropic", "claude-sonnet-5", "high", '"output_config": {"effort": "high"}'),
        ("anthropic", "claude-sonnet-5", "off", '"thinking": {"type": "disabled"}'),
        ("anthropic", "claude-haiku-4-5-20251001", "low", '"budget_tokens": 2048'),
        ("anthropic", "claude-sonnet-4-20250514", True, '"budget_tokens": 8192'),
        ("gemini", "gemini-2.5-flash", "off", 'udget": 0'),
        ("gemini", "gemini-3.5-flash", "off", 'evel": "MINIMAL"'),
        ("gemini", "gemini-3.5-flash", "low", 'evel": "LOW"'),
        ("openai-compatible", "qwen", "off", '"chat_template_kwargs": {"enable_thinking": false}'),
    ],
)
def test_the_setting_reaches_each_api_in_its_own_words(serve, provider, model, thinking, sent):
    ask(server := serve("B12"), provider, model=model, thinking=thinking)
    assert sent in json.dumps(server.asked[0].body)
    assert fingerprint(server.spec(provider, thinking=thinking)) != fingerprint(
        server.spec(provider)
    )


@pytest.mark.parametrize(
    ("provider", "model", "sent", "room"),
    [
        ("gemini", "gemini-3.1-pro-preview", 'evel": "LOW"', 2048),
        ("gemini", "gemini-3.8-flash", 'evel": "LOW"', 2048),
        ("gemini", "gemini-2.5-pro", 'udget": 128', 2048),
        ("openai", "gpt-6-astra", '"reasoning_effort": "low"', 2048),
        ("openai", "gpt-7", '"reasoning_effort": "low"', 2048),
        ("openai", "gpt-5-mini", '"reasoning_effort": "minimal"', 1024),
        ("openai-compatible", "openai/gpt-6-astra", '"reasoning_effort": "low"', 2048),
        ("anthropic", "claude-opus-5-5", '"effort": "low"', 2048),
        ("anthropic", "claude-fable-5", '"effort": "low"', 2048),
        ("anthropic", "claude-sonnet-5-5", '"between_tools"', 0),
        ("anthropic", "claude-haiku-5-5", '"disabled"', 0),
        ("anthropic", "claude-opus-5", '"disabled"', 0),
    ],
)
def test_off_is_the_least_thinking_that_a_model_takes(serve, provider, model, sent, room):
    answer = ask(server := serve("B12"), provider, model=model, thinking="off", prices=PRICES)
    assert sent in json.dumps(server.asked[0].body)
    assert server.asked[0].reply_limit == 32 + room
    assert ("thinking" in answer.engine) == bool(room)
    assert provider != "openai" or "temperature" not in server.asked[0].body


def test_gemini_gets_one_thinking_config_with_a_files_options(serve):
    options = {"generationConfig": {"thinkingConfig": {"thinkingLevel": "LOW"}}}
    ask(server := serve("B12"), "gemini", options=options)
    [config] = (v for k, v in server.asked[0].body["generationConfig"].items() if "think" in k)
    assert sorted(map(str, config.values())) == ["LOW", "True"]


@pytest.mark.parametrize(
    ("provider", "model", "sent"),
    [
        ("openai", "gpt-5-mini", False),
        ("openai", "o4-mini", False),
        ("openai", "gpt-5.4", True),
        ("openai", "gpt-6.1-sol", False),
        ("anthropic", "claude-sonnet-4-6", True),
        ("anthropic", "claude-opus-4-7", False),
        ("gemini", "gemini-2.5-flash", True),
        ("gemini", "gemini-3.5-flash", False),
        ("gemini", "gemini-flash-latest", False),
    ],
)
def test_the_default_temperature_is_left_out_where_it_is_refused(serve, provider, model, sent):
    server = serve("B12")
    ask(server, provider, model=model)
    ask(server, provider, model=model, temperature=1)
    assert ["temperature" in json.dumps(asked.body) for asked in server.asked] == [sent, True]


def test_a_level_that_the_model_lacks_stops_the_run(serve):
    with pytest.raises(ReeltextError, match="another thinking level"):
        ask(serve(Fault("invalid", "reasoning_effort 'none' is not supported")), thinking="off")


@pytest.mark.parametrize(
    "thought",
    [{"thinking": "Hmm."}, {"thinking": [{"type": "text", "text": "Hmm."}]}, {"text": "Hmm."}],
)
def test_content_may_be_a_list_of_thinking_and_text(serve, thought):
    content = [{"type": "thinking", **thought}, {"type": "text", "text": "B12"}]
    answer = ask(serve(Say(message={"content": content})))
    assert (answer.status, answer.reply, answer.reasoning) == ("ok", "B12", "Hmm.")


@pytest.mark.parametrize(
    "message", [{"reasoning_content": "B12"}, {"reasoning": "B12"}, {"content": "<think>B12"}]
)
def test_reasoning_alone_is_not_ok(serve, message):
    answer = ask(serve(Say(message=message)))
    assert (answer.status, answer.detail) == ("truncated", "only reasoning, and no answer")
