"""A file's `thinking`, as room in the reply limit and as each API's own fields."""

from typing import Any

from reeltext.models.hosted import generations
from reeltext.models.hosted.generations import before, may_think_unasked, since
from reeltext.models.hosted.listing import costs_money
from reeltext.models.spec import THINKING_TOKENS, HostedSpec

_MINIMAL_TOKENS = 1024
"""Anthropic takes no smaller budget, and a model's `minimal` thinking stays within it."""
_GEMINI_2_LEAST_BUDGET = 128
_ROOM = {**THINKING_TOKENS, "none": 0, "between_tools": 0, "minimal": _MINIMAL_TOKENS}


def level(spec: HostedSpec) -> str:
    """The level that is sent: the file's own, or for `off`, the least that the model accepts."""
    if spec.thinking != "off":
        return spec.thinking
    return generations.least_thinking(spec.model) if costs_money(spec) else "none"


def thinks_though_off(spec: HostedSpec) -> bool:
    """Whether the file says `off` to a model that cannot stop thinking."""
    return spec.thinking == "off" and level(spec) in {"minimal", "low"}


def room(spec: HostedSpec) -> int:
    """The tokens that a reply may spend on thinking."""
    if spec.reasoning_tokens is not None:
        return spec.reasoning_tokens
    if spec.thinking == "auto" and not may_think_unasked(spec):
        return 0
    return _ROOM[level(spec)]


def waits_for_a_thought(spec: HostedSpec) -> bool:
    """Whether room is given only once a reply shows the need, since asking again is free."""
    return spec.thinking == "auto" and spec.reasoning_tokens is None and not costs_money(spec)


def temperature(spec: HostedSpec) -> float | None:
    """The temperature to send. None if the file omits it, or sets none and the model takes none."""
    unwanted = "temperature" not in spec.model_fields_set and generations.takes_no_temperature(spec)
    return None if unwanted else spec.effective_temperature


def openai_fields(spec: HostedSpec) -> dict[str, Any]:
    if spec.thinking == "auto" or (spec.thinking == "off" and not may_think_unasked(spec)):
        return {}
    effort = {"reasoning_effort": "low" if level(spec) == "between_tools" else level(spec)}
    if costs_money(spec):  # Services reject a field that they do not know.
        return effort
    return effort | {"chat_template_kwargs": {"enable_thinking": spec.thinking != "off"}}


def anthropic_fields(spec: HostedSpec) -> dict[str, Any]:
    adaptive = {"thinking": {"type": "adaptive", "display": "summarized"}}
    match level(spec):
        case "auto":  # These think anyway, but show nothing of it unless asked.
            return adaptive if since(spec, (5, 0)) and "haiku" not in spec.model else {}
        case "none":
            return {"thinking": {"type": "disabled"}}
        case "between_tools":  # No request has tools, so this is no thinking.
            return {"thinking": {"type": "between_tools"}}
    if before(spec, (4, 6)):
        return {"thinking": {"type": "enabled", "budget_tokens": max(room(spec), _MINIMAL_TOKENS)}}
    return adaptive | {"output_config": {"effort": level(spec)}}


def gemini_fields(spec: HostedSpec) -> dict[str, Any]:
    """The members of `thinkingConfig`."""
    if not may_think_unasked(spec):
        return {}
    shown = {"includeThoughts": True}
    if spec.thinking == "auto":
        return shown
    if level(spec) == "none":
        return {"thinkingBudget": 0}
    if before(spec, (3, 0)):
        budget = _GEMINI_2_LEAST_BUDGET if spec.thinking == "off" else room(spec)
        return shown | {"thinkingBudget": budget}
    return shown | {"thinkingLevel": level(spec).upper()}
