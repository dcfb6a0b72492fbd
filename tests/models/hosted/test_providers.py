"""Each real SDK against a server that speaks its wire format."""

import json
import logging
import threading
import traceback

import pytest

from reeltext.errors import ReeltextError
from reeltext.models.hosted.model import HostedModel
from reeltext.models.protocol import Frame, Group, Prefix, Prompt
from tests.support.api_server import KEY, KEY_VARIABLE, PROVIDERS, Fault, Raw, Say
from tests.support.groups import GreyVideo, answers_of, group_of

every_provider = pytest.mark.parametrize("provider", PROVIDERS)
PRICES = {"input": 2, "output": 10, "cached_input": 0.5}
SCHEMA = {
    "type": "object",
    "properties": {"score": {"type": "integer", "maximum": 10}},
    "required": ["score"],
    "additionalProperties": False,
}


def ask(server, provider, schema=None, **settings):
    model = HostedModel(server.spec(provider, **settings))
    return answers_of(model, group_of("Which gate?", schema=schema))["Which gate?"]


@every_provider
def test_frames_and_times_come_in_order_before_the_question(serve, provider):
    server = serve(" B12\n")
    prefix = Prefix(GreyVideo(), ("0 s", Frame(0), "90 s", Frame(90), "\n"), max_side=32)
    group = Group(prefix, (Prompt("k", "Is it <image> {x}?", 8),))
    answer = answers_of(HostedModel(server.spec(provider)), group)["k"]
    [asked] = server.asked
    shown = [part if isinstance(part, str) else "frame" for part in asked.parts]
    assert shown == ["0 s", "frame", "90 s", "frame", "Is it <image> {x}?"]
    assert [image.getpixel((0, 0))[0] for image in asked.images] == [0, 90]
    assert (answer.status, answer.reply, answer.view_size) == ("ok", "B12", (32, 24))


@every_provider
@pytest.mark.parametrize(
    ("outcome", "status", "reply"),
    [
        (Say(end="blocked"), "refused", ""),
        (Say("No.", end="refusal"), "refused", "No."),
        (Say("I can't assist with that."), "refused", "I can't assist with that."),
        (Say("B1", end="length"), "truncated", "B1"),
        (Say(""), "ok", ""),
        (Fault("overflow"), "overflow", ""),
        (Fault("invalid"), "error", ""),
    ],
)
def test_outcomes_become_statuses_without_a_retry(serve, provider, outcome, status, reply):
    server = serve(outcome)
    answer = ask(server, provider)
    assert (answer.status, answer.reply, len(server.asked)) == (status, reply, 1)
    assert bool(answer.detail) == (status != "ok")


@every_provider
def test_passing_faults_are_retried(serve, provider):
    faults = [Fault("hang_up"), Fault("throttled"), Fault("failing"), Fault("web_page")]
    server = serve(*faults, "B12")
    assert (ask(server, provider).reply, len(server.asked)) == ("B12", 5)


@every_provider
def test_the_sdk_adds_no_retries_of_its_own(serve, provider):
    server = serve(Fault("failing"))
    answer = ask(server, provider, retries=1, prices=PRICES)
    assert (answer.status, answer.reply, answer.usage.usd, len(server.asked)) == ("error", "", 0, 2)


@every_provider
def test_a_time_out_is_an_error_that_names_the_setting(serve, provider):
    ended = threading.Event()
    server = serve(lambda _: ended.wait(30) and "late")
    answer = ask(server, provider, timeout_seconds=0.05, retries=0)
    ended.set()
    assert answer.status == "error"
    assert "timeout_seconds" in answer.detail


@every_provider
def test_a_pause_of_an_hour_ends_the_run_without_asking_again(serve, provider):
    server = serve(Fault("throttled", retry_after=3600))
    answers = answers_of(HostedModel(server.spec(provider, concurrency=1)), group_of("a", "b"))
    assert len(server.asked) == 1
    assert {answer.status for answer in answers.values()} == {"error"}
    assert "3600 s" in answers["b"].detail


@every_provider
@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (Fault("bad_key"), KEY_VARIABLE),
        (Fault("unknown_model"), "Check model"),
        (Fault("no_credit"), "no credit"),
        (Fault("invalid", "`temperature` is not supported."), '"omit"'),
    ],
)
def test_a_lasting_fault_stops_at_once(serve, provider, fault, advice):
    server = serve(fault)
    model = HostedModel(server.spec(provider, concurrency=1, api_key_env=KEY_VARIABLE))
    with pytest.raises(ReeltextError, match=advice):
        answers_of(model, group_of("a", "b"), group_of("c"))
    assert len(server.asked) == 1


@every_provider
def test_an_echoed_key_goes_nowhere(serve, provider, caplog):
    caplog.set_level(logging.DEBUG)
    echo = f"You sent {KEY}."
    server = serve(Fault("invalid", echo), Say(echo), Fault("unknown_model", echo))
    model = HostedModel(server.spec(provider, concurrency=1, api_key_env=KEY_VARIABLE))
    answers = answers_of(model, group_of("a", "b"))
    with pytest.raises(ReeltextError) as raised:
        answers_of(model, group_of("c"))
    assert KEY in str(server.asked[0].headers)
    assert raised.value.__context__ is None
    assert "You sent [key]." in answers["a"].detail
    trace = traceback.format_exception(raised.value)
    assert KEY not in repr([answers, trace, vars(model), caplog.text])


@every_provider
def test_cached_and_reasoning_tokens_are_priced(serve, provider):
    say = Say("B12", input_tokens=1000, cached_tokens=600, output_tokens=5, reasoning_tokens=95)
    answer = ask(serve(say), provider, prices=PRICES)
    assert (answer.reply, answer.usage.input_tokens, answer.usage.output_tokens) == (
        "B12",
        1000,
        100,
    )
    assert answer.usage.usd == pytest.approx((400 * 2 + 600 * 0.5 + 100 * 10) / 1e6)


def test_anthropic_charges_a_quarter_more_for_a_cache_write(serve):
    server = serve(Say("B12", input_tokens=1000, written_tokens=800, output_tokens=0))
    assert ask(server, "anthropic", prices=PRICES).usage.usd == pytest.approx(2400 / 1e6)


@pytest.mark.parametrize(
    ("provider", "field"),
    [
        ("openai", "max_completion_tokens"),
        ("openai-compatible", "max_tokens"),
        ("anthropic", "max_tokens"),
        ("gemini", "maxOutputTokens"),
    ],
)
def test_the_reply_limit_leaves_room_for_reasoning(serve, provider, field):
    server = serve(Say(end="length", reasoning_tokens=132))
    assert "reasoning_tokens" in ask(server, provider, reasoning_tokens=100).detail
    assert f'"{field}": 132' in json.dumps(server.asked[0].body)


@every_provider
def test_temperature_is_zero_unless_omitted(serve, provider):
    server = serve("B12")
    ask(server, provider)
    ask(server, provider, temperature="omit")
    greedy, omitted = (json.dumps(asked.body) for asked in server.asked)
    assert '"temperature": 0' in greedy
    assert "temperature" not in omitted


def test_openai_is_strict_only_with_a_schema_that_allows_it(serve):
    server = serve("{}")
    ask(server, "openai", SCHEMA)
    ask(server, "openai", SCHEMA | {"required": []})
    ask(server, "openai", SCHEMA, json_schema=False)
    closed, loose, without = (asked.body.get("response_format") for asked in server.asked)
    assert closed["json_schema"] == {"name": "reply", "schema": SCHEMA, "strict": True}
    assert (loose["json_schema"]["strict"], without) == (False, None)


def test_anthropic_gets_a_schema_without_bounds_beside_its_options(serve):
    server = serve("{}")
    ask(server, "anthropic", SCHEMA, options={"output_config": {"effort": "low"}})
    config = server.asked[0].body["output_config"]
    assert (config["effort"], config["format"]["type"]) == ("low", "json_schema")
    assert "maximum" not in config["format"]["schema"]["properties"]["score"]


def test_gemini_gets_a_schema_beside_its_options(serve):
    server = serve("{}")
    ask(server, "gemini", SCHEMA, options={"generationConfig": {"seed": 7}})
    config = server.asked[0].body["generationConfig"]
    assert (config["seed"], config["responseJsonSchema"]) == (7, SCHEMA)
    assert config["responseMimeType"] == "application/json"


@pytest.mark.parametrize(
    ("provider", "settings", "mark"),
    [
        ("anthropic", {}, "cache_control"),
        ("openai", {"cache_breakpoint": True}, "prompt_cache_breakpoint"),
        ("openai", {"model": "gpt-5.6"}, "prompt_cache_breakpoint"),
    ],
)
def test_only_shared_frames_are_marked_for_the_cache(serve, provider, settings, mark):
    server = serve("B12")
    model = HostedModel(server.spec(provider, tokens_per_image=600, **settings))
    answers_of(model, group_of("a", "b", frames=2), group_of("alone", frames=2))
    marks = {a.text: [mark in p for p in a.body["messages"][0]["content"]] for a in server.asked}
    assert marks == {"a": [False, True, False], "b": [False, True, False], "alone": [False] * 3}


def test_openai_routes_a_group_to_one_cache(serve):
    server = serve("B12")
    groups = group_of("a", "b", frames=5), group_of("c", "d", frames=6)
    answers_of(HostedModel(server.spec("openai")), *groups)
    keys = {asked.text: asked.body["prompt_cache_key"] for asked in server.asked}
    assert keys["a"] == keys["b"] != keys["c"] == keys["d"]


def test_a_compatible_server_gets_nothing_meant_for_openai(serve, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private-value")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: private-value\nX-A: private-value")
    server = serve("B12")
    ask(server, "openai-compatible")
    ask(server, "openai-compatible", api_key_env="OPENAI_API_KEY")
    assert "private-value" not in str(server.asked[0].headers)
    assert server.asked[1].headers["Authorization"] == "Bearer private-value"


@every_provider
def test_the_name_that_replied_is_kept_without_its_folder(serve, provider):
    server = serve(Say("B12", model="snapshot-2"), Say("B12", model="/home/ada/qwen.gguf"))
    assert [ask(server, provider).served_by for _ in range(2)] == ["snapshot-2", "qwen.gguf"]


def error(code, message, inner=None):
    return Raw(code, {"error": {"message": message, "code": inner}})


def test_an_error_in_a_successful_response_is_treated_as_that_error(serve):
    busy = error(200, "Provider returned error", 502)
    assert "Provider returned error" in ask(serve(busy), "openai-compatible", retries=0).detail
    in_choice = Raw(200, {"choices": [{"error": {"code": 429, "message": "Slow down."}}]})
    assert ask(serve(busy, in_choice, "B12"), "openai-compatible").reply == "B12"
    with pytest.raises(ReeltextError, match="no credit"):
        ask(serve(error(200, "Insufficient credits", 402)), "openai-compatible")


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("anthropic", error(400, "You have reached your specified workspace API usage limits.")),
        ("anthropic", error(429, "No more this month.", "enforced_spend_limit_reached")),
        ("gemini", error(429, "Your project has exceeded its monthly spending cap.", 429)),
        ("openai-compatible", error(403, "Key limit exceeded (total limit).", 403)),
    ],
)
def test_a_spent_limit_stops_the_run_at_once(serve, provider, refusal):
    server = serve(refusal)
    with pytest.raises(ReeltextError, match="spending limit is reached"):
        answers_of(HostedModel(server.spec(provider, concurrency=1)), group_of(*"abcd"))
    assert len(server.asked) == 1


def test_a_server_that_refuses_max_tokens_gets_its_newer_name(serve):
    words = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    server = serve(lambda asked: error(400, words) if "max_tokens" in asked.body else "B12")
    answers = answers_of(HostedModel(server.spec(concurrency=1)), group_of("a", "b"))
    assert [answer.reply for answer in answers.values()] == ["B12", "B12"]
    assert [asked.reply_limit for asked in server.asked] == [32] * 3


def test_one_flagged_input_is_refused_and_the_run_goes_on(serve):
    server = serve(Fault("flagged", "No credit balance, it says."), "B12")
    answers = answers_of(HostedModel(server.spec(concurrency=1)), group_of("a", "b"))
    assert [answer.status for answer in answers.values()] == ["refused", "ok"]


@every_provider
@pytest.mark.parametrize("claim", [{"input_tokens": 10**30}, {"output_tokens": -(10**6)}])
def test_impossible_use_is_replaced_by_the_estimate(serve, provider, claim):
    model = HostedModel(serve(Say("B12", **claim)).spec(provider, prices=PRICES))
    answer = answers_of(model, group_of("a"))["a"]
    assert (answer.reply, [answer.usage]) == ("B12", model.estimate(group_of("a")))


@every_provider
def test_a_system_prompt_is_sent_apart_from_the_question_and_is_priced(serve, provider):
    server = serve("B12")
    ask(server, provider)
    ask(server, provider, system_prompt="Read with care.")
    plain, told = server.asked
    assert told.text == plain.text
    assert ["Read with care." in json.dumps(one.body) for one in (plain, told)] == [False, True]
    assert "system" not in json.dumps(plain.body)
    short, long = (
        HostedModel(server.spec(provider, system_prompt=text)).estimate(group_of("?"))[0]
        for text in (None, "Read with care. " * 50)
    )
    assert long.input_tokens > short.input_tokens + 200
