"""What a vendor's model does, as far as its name tells. An unknown name may do anything."""

import re

from reeltext.models.spec import HostedSpec

_VERSIONS = {
    "openai": r"gpt-(\d)(?:\.(\d+))?",
    "anthropic": r"claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?",
    "gemini": r"gemini-(\d)(?:\.(\d+))?",
}
_FIRST_TO_THINK_UNASKED = {"openai": (5, 0), "anthropic": (5, 0), "gemini": (2, 5)}


def version(spec: HostedSpec) -> tuple[int, int] | None:
    found = spec.provider in _VERSIONS and re.search(_VERSIONS[spec.provider], spec.model)
    return (int(found[1]), int(found[2] or 0)) if found else None


def before(spec: HostedSpec, first: tuple[int, int]) -> bool:
    return (version(spec) or first) < first


def since(spec: HostedSpec, first: tuple[int, int]) -> bool:
    return (version(spec) or (0, 0)) >= first


def may_think_unasked(spec: HostedSpec) -> bool:
    return not before(spec, _FIRST_TO_THINK_UNASKED.get(spec.provider, (0, 0)))


def refuses_temperature(spec: HostedSpec) -> bool:
    asked_to_think = spec.thinking not in {"auto", "off"}
    if spec.provider == "anthropic":
        return asked_to_think or since(spec, (4, 7))
    if spec.provider != "openai" or "-chat" in spec.model or spec.thinking == "off":
        return False
    # GPT-5.1 to 5.4 take one, since they think only when asked to.
    always = re.match(r"o\d", spec.model) is not None or version(spec) == (5, 0)
    return asked_to_think or always or since(spec, (5, 5))


def charges_for_cache_writes(spec: HostedSpec) -> bool:
    """These also cache a shared prefix only where a breakpoint marks its end."""
    return spec.provider == "anthropic" or (spec.provider == "openai" and since(spec, (5, 6)))
