"""Prices and context sizes from the `genai-prices` package, which reads no network."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from reeltext.models.spec import HostedSpec, LongPrices, Prices

_VENDORS = {"gemini": "google", "openai-compatible": None}
"""The package's names, where they are not the providers'."""
_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


@dataclass(frozen=True)
class Listing:
    """What the price list says of a model."""

    prices: Prices | None = None
    context_tokens: int | None = None


def listing_of(spec: HostedSpec, tier: str | None = None) -> Listing:
    """A model's entry in the list, found by its name and, for a compatible service, its address.

    It has the standard prices unless the list has others for the service `tier`.
    """
    vendor = _VENDORS.get(spec.provider, spec.provider)
    # Every listed service is under HTTPS, and loading the list takes a third of a second.
    if not vendor and not str(spec.base_url).startswith("https://"):
        return Listing()
    url = None if vendor else spec.base_url
    return _look_up(spec.model.removeprefix("models/"), vendor, url, tier)


def costs_money(spec: HostedSpec) -> bool:
    """Whether requests are billed. A compatible server with no key and no prices is free."""
    is_vendor = spec.provider != "openai-compatible"
    return bool(is_vendor or spec.api_key_env or spec.prices or listing_of(spec).prices)


@cache
def _look_up(model: str, vendor: str | None, url: str | None, tier: str | None) -> Listing:
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        nothing = Usage(input_tokens=0)
        context = {"service_tier": tier, "speed": tier} if tier else None
        found = (
            calc_price(nothing, model, provider_id=vendor, price_context=context)
            if vendor
            else calc_price(nothing, model, provider_api_url=url, price_context=context)
        )
        return Listing(_prices(vars(found.model_price)), found.model.context_window)
    return Listing()


def _prices(listed: dict[str, Any]) -> Prices | None:
    """A listed price as `Prices`. Of several steps for long prompts, the dearest covers all."""
    from genai_prices.types import TieredPrices

    short, long, starts = {}, {}, []
    for ours, theirs in _RATES.items():
        rate = listed.get(theirs)
        if isinstance(rate, TieredPrices):
            short[ours], long[ours] = rate.base, rate.tiers[-1].price
            starts.append(rate.tiers[0].start)
        elif rate is not None:
            short[ours] = long[ours] = rate
    if not {"input", "output"} <= short.keys():
        return None
    surcharge = LongPrices.model_validate({**long, "above_tokens": min(starts)}) if starts else None
    return Prices.model_validate({**short, "long": surcharge})
