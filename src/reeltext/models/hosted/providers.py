"""What is known about each provider without importing its SDK."""

import importlib.util
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from reeltext import plugins
from reeltext.models.hosted import image_tokens
from reeltext.models.hosted.exchange import Client
from reeltext.models.hosted.generations import family_context_tokens, since
from reeltext.models.hosted.listing import listing_of
from reeltext.models.spec import (
    PROVIDER_GROUP,
    PROVIDER_PACKAGE,
    HostedSpec,
    Limits,
)


@dataclass(frozen=True, kw_only=True)
class VideoRule:
    """How an API takes a video."""

    frame_tokens: Callable[[str, int, int], int]
    """Given the model's name, and a frame's width and height."""
    uploaded: bool = False
    """Whether it is uploaded apart, and so is not held to a request's limits on bytes."""
    time_advice: str = ""
    """Added to a prompt that asks for a time in seconds."""


@dataclass(frozen=True, kw_only=True)
class Provider:
    """An API that serves models."""

    connect: Callable[[HostedSpec, str], Client]
    """Given a model's file and the key."""
    sdk: str
    extra: str
    key_variables: tuple[str, ...] = ()
    address_variable: str | None = None
    limits: Limits = field(default_factory=Limits)
    many_images: tuple[int, int] | None = None
    """Above this many images, each is held to this side."""
    image_tokens: Callable[[str, int, int], int] = image_tokens.patches
    video: VideoRule | None = None
    """None if the API takes no video."""


@cache
def provider_of(name: str) -> Provider:
    provider: Provider = plugins.named(PROVIDER_PACKAGE, "PROVIDER", PROVIDER_GROUP, name)
    return provider


def limits_of(spec: HostedSpec) -> Limits:
    """The file's own limits, else the model's listed ones, else its family's or provider's."""
    known: dict[str, int] = {}
    if context := listing_of(spec).context_tokens or family_context_tokens(spec):
        known["context_tokens"] = context
        if spec.provider == "openai" and context >= 400_000 and since(spec, (5, 0)):
            known["context_tokens"] -= 128_000  # Kept for output, however short the reply limit.
        if spec.provider == "anthropic" and context > 200_000:
            known["images"] = 600
    written = spec.limits.model_dump(exclude_none=True)
    return provider_of(spec.provider).limits.model_copy(update=known | written)


def address(spec: HostedSpec) -> str | None:
    """Where requests go, if not to the provider's own service."""
    variable = provider_of(spec.provider).address_variable
    url = spec.base_url or (variable and os.environ.get(variable))
    return url.rstrip("/") if url else None


def key_variables(spec: HostedSpec) -> tuple[str, ...]:
    return (spec.api_key_env,) if spec.api_key_env else provider_of(spec.provider).key_variables


def read_key(spec: HostedSpec) -> str:
    """The key, or nothing for a server that needs none."""
    values = (os.environ.get(name, "").strip() for name in key_variables(spec))
    return next(filter(None, values), "")


def lacks(spec: HostedSpec) -> str | None:
    """What must be installed or set before the model can answer, if anything."""
    provider, variables, key = provider_of(spec.provider), key_variables(spec), read_key(spec)
    if not _installed(provider.sdk):
        return (
            f"the {provider.extra} extra: in reeltext's folder, pip install '.[{provider.extra}]'"
        )
    if variables and not key:
        return f"a key: set {variables[0]}"
    if not (key.isascii() and key.isprintable()):
        return f"a usable key: {variables[0]} holds characters that no key has, so copy it again"
    return None


def _installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False
