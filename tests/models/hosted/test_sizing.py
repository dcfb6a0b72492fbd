import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.files import read_toml
from reeltext.models.hosted import image_tokens
from reeltext.models.hosted.exchange import Tokens
from reeltext.models.hosted.model import HostedModel
from reeltext.models.hosted.sizing import Sizing, text_tokens
from reeltext.models.registry import EXAMPLES
from reeltext.models.spec import HostedSpec
from tests.support.groups import GreyVideo, group_of

HD = GreyVideo(size=(1920, 1080))


def model(provider, name="m", **settings):
    return HostedModel(HostedSpec(provider=provider, model=name, **settings))


@pytest.mark.parametrize(
    ("rule", "name", "size", "published"),
    [
        (image_tokens.openai, "gpt-4o", (1024, 1024), 765),
        (image_tokens.openai, "gpt-4o", (2048, 4096), 1105),
        (image_tokens.openai, "gpt-4.1-mini", (1024, 1024), 1659),
        (image_tokens.anthropic, "claude", (1000, 1000), 1334),
        (image_tokens.gemini, "gemini-2.5-flash", (384, 384), 258),
        (image_tokens.gemini, "gemini-2.5-flash", (960, 540), 1548),
        (image_tokens.gemini, "gemini-3-pro", (960, 540), 1120),
    ],
)
def test_image_tokens_are_at_or_a_little_above_the_published_rule(rule, name, size, published):
    assert published <= rule(name, *size) <= published * 1.2


@given(st.text())
def test_every_digit_and_foreign_byte_counts_as_a_token(text):
    assert sum(map(str.isdigit, text)) <= text_tokens(text) <= len(text.encode())


@pytest.mark.parametrize(
    ("provider", "limits", "most"),
    [
        ("anthropic", {}, 100),
        ("anthropic", {"images": 7}, 7),
        ("openai", {}, 298),
        ("gemini", {"request_megabytes": 20}, 300),
    ],
)
def test_the_count_the_context_and_the_bytes_each_limit_the_frames(provider, limits, most):
    hosted = model(provider, "gpt-4o", limits=limits)
    assert hosted.fits(group_of("Which gate?", video=HD, frames=most))
    assert not hosted.fits(group_of("Which gate?", video=HD, frames=most + 1))
    assert HD.decoded == []


def test_an_estimate_allows_for_a_cache_that_is_written_and_never_read():
    hosted = model("anthropic", prices={"input": 1e6, "output": 0, "cached_input": 0})
    [alone] = hosted.estimate(group_of("a", video=HD, frames=8))
    shared = hosted.estimate(group_of("a", "b", video=HD, frames=8))
    assert alone.usd == alone.input_tokens >= 8 * 768 * 432 / 750
    assert [usage.usd for usage in shared] == [1.25 * alone.usd] * 2


def test_gpt_4o_mini_bills_more_tokens_than_its_context_holds():
    hosted, group = model("openai", "gpt-4o-mini"), group_of("a", video=HD, frames=32)
    assert hosted.estimate(group)[0].input_tokens >= 32 * (2833 + 2 * 5667)
    assert hosted.fits(group)


@pytest.mark.parametrize("example", ["openai", "gemini", "anthropic"])
def test_the_examples_hold_their_providers_current_limits(example):
    hosted = HostedModel(HostedSpec(**read_toml(EXAMPLES / f"{example}.toml")))
    # Anthropic's 32 MB hold 600 frames only at a smaller size.
    side = 640 if example == "anthropic" else 768
    assert hosted.fits(group_of("Which gate?", video=HD, frames=600, max_side=side))


@pytest.mark.parametrize(
    ("provider", "name"), [("anthropic", "claude-sonnet-9-1"), ("openai", "gpt-9-sol")]
)
def test_a_model_newer_than_the_price_list_has_its_familys_limits(provider, name):
    assert model(provider, name).fits(group_of("Which gate?", video=HD, frames=600, max_side=640))


def usd(name, tokens, **settings):
    return Sizing(HostedSpec(provider="openai", model=name, **settings)).usage(tokens).usd


def test_listed_prices_apply_unless_the_file_has_its_own():
    million = Tokens(0, 1_000_000)
    assert usd("gpt-4o-2024-08-06", million) == 10
    assert usd("gpt-4o-2024-08-06", million, prices={"input": 0, "output": 3}) == 3


def test_a_long_prompt_costs_more_for_all_its_tokens():
    assert usd("gpt-5.4", Tokens(400_000, 0)) == 4 * usd("gpt-5.4", Tokens(200_000, 0))
    prices = {"input": 1, "output": 1, "long": {"above_tokens": 10, "input": 2, "output": 3}}
    assert usd("m", Tokens(10, 1), prices=prices) == 11e-6
    assert usd("m", Tokens(11, 1), prices=prices) == 25e-6


@pytest.mark.parametrize(("name", "factor"), [("gpt-5.5", 1), ("gpt-5.6", 1.25), ("gpt-6", 1.25)])
def test_openai_charges_for_a_cache_write_from_gpt_5_6(name, factor):
    written = Tokens(1_000_000, 0, cache_written=1_000_000)
    assert usd(name, written, prices={"input": 1, "output": 0}) == factor
