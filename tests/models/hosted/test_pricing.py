import pytest

from reeltext.models.hosted import pricing
from reeltext.models.hosted.exchange import Tokens
from reeltext.models.hosted.model import HostedModel
from reeltext.models.spec import HostedSpec
from tests.support.api_server import Say
from tests.support.groups import answers_of, group_of

PRICES = {"input": 1, "output": 4}


def estimate(provider, model, **settings):
    spec = HostedSpec(provider=provider, model=model, **settings)
    return HostedModel(spec).estimate(group_of("a"))[0].usd


@pytest.mark.parametrize(
    ("provider", "model", "options", "factor"),
    [
        ("openai", "gpt-5.4-mini", {"service_tier": "flex"}, 0.5),
        ("openai", "gpt-5.4-mini", {"service_tier": "priority"}, 2),
        ("openai", "gpt-5.5", {"service_tier": "fast"}, 2.5),
        ("openai", "gpt-5.4-mini", {"service_tier": "auto"}, 1),
        ("gemini", "gemini-3.5-flash", {"serviceTier": "PRIORITY"}, 1.8),
        ("gemini", "gemini-3.5-flash", {"service_tier": "flex"}, 0.5),
        ("anthropic", "claude-opus-5", {"speed": "fast", "service_tier": "auto"}, 2),
        ("anthropic", "claude-opus-5", {"inference_geo": "us"}, 1.1),
    ],
)
def test_a_tier_has_its_own_price(provider, model, options, factor):
    standard = estimate(provider, model)
    assert estimate(provider, model, options=options) == pytest.approx(factor * standard, rel=0.01)


def test_a_tier_of_unknown_price_needs_one_from_the_file():
    def spec(**tiers):
        prices, options = PRICES | {"tiers": tiers}, {"service_tier": "turbo"}
        return HostedSpec(provider="openai", model="m", prices=prices, options=options)

    assert "tiers.turbo" in pricing.missing_prices(spec())
    assert pricing.missing_prices(spec(turbo=3)) is None
    assert pricing.dollars(spec(turbo=3), Tokens(1_000_000, 0)) == 3


@pytest.mark.parametrize(
    ("provider", "served", "factor"),
    [("openai", "default", 1), ("openai", None, 2.5), ("gemini", "standard", 1)],
)
def test_a_reply_costs_what_the_tier_that_served_it_costs(serve, provider, served, factor):
    server = serve(Say("B12", input_tokens=1000, output_tokens=0, tier=served))
    spec = server.spec(provider, prices=PRICES, options={"service_tier": "priority"})
    answer = answers_of(HostedModel(spec), group_of("a"))["a"]
    assert answer.usage.usd == pytest.approx(factor * 0.001)


@pytest.mark.parametrize(
    ("options", "tokens"),
    [({}, 32), ({"n": 3}, 96), ({"generationConfig": {"maxOutputTokens": 500}}, 500)],
)
def test_options_that_buy_more_output_raise_the_estimate(options, tokens):
    prices = {"input": 0, "output": 1e6}
    assert estimate("openai", "m", prices=prices, options=options, thinking="off") == tokens
