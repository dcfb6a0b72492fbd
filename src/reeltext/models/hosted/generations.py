"""What a vendor's model does, as far as its name tells. An unknown name may do anything."""

import re
from typing import Literal

from reeltext.models.spec import HostedSpec

Version = tuple[int, int]
LeastThinking = Literal["none", "between_tools", "minimal", "low"]

_VERSIONS = {
    "openai": r"gpt-(\d)(?:\.(\d+))?",  # gpt-5.4-mini
    "anthropic": r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?",  # claude-sonnet-5-5
    "gemini": r"gemini-(\d)(?:\.(\d+))?",  # gemini-3.8-flash
}
_FIRST_TO_THINK_UNASKED = {"openai": (5, 0), "anthropic": (5, 0), "gemini": (2, 5)}
_LEAST_THINKING: tuple[tuple[str, LeastThinking], ...] = (
    (r"gpt-[34]|gpt-5.*-chat|gpt-5\.[1-6](?!\d)|gpt-6-(sol|luna)", "none"),
    (r"gpt-5(-|$)", "minimal"),
    (r"claude-([23]|[a-z]+-4|(opus|sonnet)-5(?![-.]\d(?!\d))|haiku-5(?![-.][6-9]))", "none"),
    (r"claude-sonnet-5[-.]5", "between_tools"),
    (r"gemini-(1|2\.0|2\.5-flash)", "none"),
    (r"gemini-3(\.[1-6])?-flash", "minimal"),
    (r"gpt-\d|(^|/)o\d|claude-|gemini-", "low"),
)
"""The first pattern that a name holds decides. Newer models get `low`, which all take."""


def version(spec: HostedSpec) -> Version | None:
    """The generation in a vendor's model's name, such as (5, 4) for `gpt-5.4-mini`."""
    found = spec.provider in _VERSIONS and re.search(_VERSIONS[spec.provider], spec.model)
    return (int(found[1]), int(found[2] or 0)) if found else None


def before(spec: HostedSpec, first: Version) -> bool:
    """Whether the model is known to be older than `first`."""
    return (version(spec) or first) < first


def since(spec: HostedSpec, first: Version) -> bool:
    """Whether the model is known to be `first` or newer."""
    return (version(spec) or (0, 0)) >= first


def may_think_unasked(spec: HostedSpec) -> bool:
    return not before(spec, _FIRST_TO_THINK_UNASKED.get(spec.provider, (0, 0)))


def least_thinking(model: str) -> LeastThinking:
    """The lowest level of thinking that a model accepts, from its vendor or through a reseller."""
    return next((least for names, least in _LEAST_THINKING if re.search(names, model)), "none")


def takes_no_temperature(spec: HostedSpec) -> bool:
    """Whether a model refuses a temperature, or its vendor advises against setting one."""
    if re.search(r"gemini-([3-9]|[a-z-]+-latest)", spec.model):
        return True
    asked_to_think = spec.thinking not in {"auto", "off"}
    if spec.provider == "anthropic":
        return asked_to_think or since(spec, (4, 7))
    if spec.provider != "openai" or "-chat" in spec.model:
        return False
    if spec.thinking == "off":
        return least_thinking(spec.model) != "none"
    # GPT-5.1 to 5.4 take one, since they think only when asked to.
    always = re.match(r"o\d", spec.model) is not None or version(spec) == (5, 0)
    return asked_to_think or always or since(spec, (5, 5))


def family_context_tokens(spec: HostedSpec) -> int | None:
    """The context of a model that is newer than the price list: that of its recent elders."""
    if spec.provider == "anthropic" and since(spec, (4, 6)):
        return 1_000_000
    if spec.provider == "openai" and since(spec, (5, 5)) and "-chat" not in spec.model:
        return 400_000 if re.search("mini|nano", spec.model) else 1_000_000
    return None


def charges_for_cache_writes(spec: HostedSpec) -> bool:
    """Whether a cache write costs extra. Such a model caches only up to a marked breakpoint."""
    return spec.provider == "anthropic" or (spec.provider == "openai" and since(spec, (5, 6)))
