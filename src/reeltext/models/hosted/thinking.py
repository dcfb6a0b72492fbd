"""A file's `thinking`, as room in the reply limit and as each API's own fields."""

from typing import Any

from reeltext.models.hosted.generations import before, may_think_unasked, refuses_temperature, since
from reeltext.models.hosted.listing import costs_money
from reeltext.models.spec import THINKING_TOKENS, HostedSpec

_LEAST_BUDGET = 1024
"""Anthropic takes no less, and Gemini 3's least thinking stays within it."""


def room(spec: HostedSpec) -> int:
    """The tokens that a reply may spend on thinking."""
    if spec.reasoning_tokens is not None:
        return spec.reasoning_tokens
    if spec.thinking == "off" and spec.provider == "gemini" and not before(spec, (3, 0)):
        return _LEAST_BUDGET
    if spec.thinking == "auto" and not may_think_unasked(spec):
        return 0
    return THINKING_TOKENS[spec.thinking]


def waits_for_a_thought(spec: HostedSpec) -> bool:
    """Whether room is given only once a reply shows the need, since asking again is free."""
    return spec.thinking == "auto" and spec.reasoning_tokens is None and not costs_money(spec)


def temperature(spec: HostedSpec) -> float | None:
    """None where the file omits it, or gives none for a model that would refuse the default."""
    refused = "temperature" not in spec.model_fields_set and refuses_temperature(spec)
    return None if refused or spec.temperature == "omit" else spec.temperature


def openai_fields(spec: HostedSpec) -> dict[str, Any]:
    if spec.thinking == "auto" or (spec.thinking == "off" and not may_think_unasked(spec)):
        return {}
    effort = {"reasoning_effort": "none" if spec.thinking == "off" else spec.thinking}
    if costs_money(spec):  # Services reject a field that they do not know.
        return effort
    return effort | {"chat_template_kwargs": {"enable_thinking": spec.thinking != "off"}}


def anthropic_fields(spec: HostedSpec) -> dict[str, Any]:
    adaptive = {"thinking": {"type": "adaptive", "display": "summarized"}}
    if spec.thinking == "auto":  # These think anyway, but show nothing of it unless asked.
        return adaptive if since(spec, (5, 0)) and "haiku" not in spec.model else {}
    if spec.thinking == "off":
        return {"thinking": {"type": "disabled"}}
    if before(spec, (4, 6)):
        return {"thinking": {"type": "enabled", "budget_tokens": max(room(spec), _LEAST_BUDGET)}}
    return adaptive | {"output_config": {"effort": spec.thinking}}


def gemini_fields(spec: HostedSpec) -> dict[str, Any]:
    """The members of `thinkingConfig`."""
    if not may_think_unasked(spec):
        return {}
    shown = {"includeThoughts": True}
    if spec.thinking == "auto":
        return shown
    if before(spec, (3, 0)):
        return (
            {"thinkingBudget": 0}
            if spec.thinking == "off"
            else shown | {"thinkingBudget": room(spec)}
        )
    return shown | {"thinkingLevel": "MINIMAL" if spec.thinking == "off" else spec.thinking.upper()}
