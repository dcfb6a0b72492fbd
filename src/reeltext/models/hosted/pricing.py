"""What a hosted model's tokens cost, in the service tier that its file asks for."""

from typing import Any

from reeltext.models.hosted.exchange import Tokens
from reeltext.models.hosted.generations import charges_for_cache_writes
from reeltext.models.hosted.listing import listing_of
from reeltext.models.spec import HostedSpec, Prices, Rates

STANDARD = "standard"
_STANDARD_NAMES = {STANDARD, "auto", "default", "standard_only", "on_demand", "unspecified"}
_TIER_FACTORS = {
    "openai": {"flex": 0.5, "priority": 2.5, "fast": 2.5},
    "gemini": {"flex": 0.5, "priority": 1.8},
    "anthropic": {"fast": 6.0},
    "openai-compatible": {"flex": 1.0, "priority": 2.5, "fast": 2.5},
}
"""Multiples of the standard price, where the list has none for a tier. Each is the highest that
the vendor is known to have charged for any model."""
_CACHE_WRITE_FACTOR = 1.25
_US_ONLY_FACTOR = 1.1
"""Anthropic's surcharge for `inference_geo = "us"`."""
_REPLY_LIMITS = ("max_tokens", "max_completion_tokens", "maxOutputTokens", "max_output_tokens")
_REPLY_COUNTS = ("n", "candidateCount", "candidate_count")


def requested_tier(spec: HostedSpec) -> str:
    """The service tier that a file's `[options]` ask for, such as `flex`."""
    named = (spec.options.get(field) for field in ("speed", "service_tier", "serviceTier"))
    return next((tier for name in named if name and (tier := _tier(name)) != STANDARD), STANDARD)


def missing_prices(spec: HostedSpec) -> str | None:
    """What a file must add before its requests can be priced, if anything."""
    if _price(spec, tier := requested_tier(spec)):
        return None
    if _price(spec, STANDARD):
        return f"[prices] with tiers.{tier}, the multiple of them that this tier costs"
    return "[prices]"


def dollars(spec: HostedSpec, tokens: Tokens, served_tier: str | None = None) -> float:
    """The cost of some tokens, in the tier that served them if that is known. 0 with no prices."""
    price = (served_tier and _price(spec, _tier(served_tier))) or _price(spec, requested_tier(spec))
    if not price:
        return 0.0
    prices, factor = price
    is_long = prices.long and tokens.input > prices.long.above_tokens
    rates: Rates = prices.long if prices.long and is_long else prices
    read = rates.input if rates.cached_input is None else rates.cached_input
    if (write := rates.cache_write) is None:
        write = rates.input * (_CACHE_WRITE_FACTOR if charges_for_cache_writes(spec) else 1)
    if spec.options.get("inference_geo") == "us":
        factor *= _US_ONLY_FACTOR
    micro_usd = (
        max(tokens.input - tokens.cache_read - tokens.cache_written, 0) * rates.input
        + tokens.cache_read * read
        + tokens.cache_written * write
        + tokens.output * rates.output
    )
    return factor * micro_usd / 1e6


def most_output_tokens(spec: HostedSpec, reply_limit: int) -> int:
    """The most output that can be billed: `[options]` may raise the limit, or ask for several."""
    nested = spec.options.get("generationConfig") or spec.options.get("generation_config")
    fields: dict[str, Any] = spec.options | (nested if isinstance(nested, dict) else {})
    numbers = {name: int(value) for name, value in fields.items() if isinstance(value, int | float)}
    limit = max(reply_limit, *(numbers.get(name, 0) for name in _REPLY_LIMITS))
    return limit * max(numbers.get(name, 1) for name in _REPLY_COUNTS)


def _tier(name: object) -> str:
    return STANDARD if (tier := str(name).lower()) in _STANDARD_NAMES else tier


def _price(spec: HostedSpec, tier: str) -> tuple[Prices, float] | None:
    """A tier's prices, and a factor to multiply them by."""
    if (standard := spec.prices or listing_of(spec).prices) is None:
        return None
    if tier == STANDARD:
        return standard, 1.0
    if not spec.prices and (listed := listing_of(spec, tier).prices) and listed != standard:
        return listed, 1.0
    factor = (_TIER_FACTORS.get(spec.provider, {}) | standard.tiers).get(tier)
    return None if factor is None else (standard, factor)
