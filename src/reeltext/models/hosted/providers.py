"""What is known about each provider without importing its SDK."""

import importlib
import importlib.util
import os
from collections.abc import Callable
from dataclasses import dataclass

from reeltext.models.hosted import image_tokens
from reeltext.models.hosted.exchange import Client
from reeltext.models.hosted.generations import since
from reeltext.models.hosted.listing import listing_of
from reeltext.models.spec import HostedSpec, Limits


@dataclass(frozen=True, kw_only=True)
class Provider:
    module: str
    """The module of this package whose `connect(spec, key)` gives a client."""
    sdk: str
    extra: str
    key_variables: tuple[str, ...] = ()
    address_variable: str | None = None
    limits: Limits
    many_images: tuple[int, int] | None = None
    """Above this many images, each is held to this side."""
    image_tokens: Callable[[str, int, int], int]


PROVIDERS = {
    "openai": Provider(
        module="openai_chat",
        sdk="openai",
        extra="openai",
        key_variables=("OPENAI_API_KEY",),
        address_variable="OPENAI_BASE_URL",
        limits=Limits(images=1500, request_megabytes=512, context_tokens=128_000),
        image_tokens=image_tokens.openai,
    ),
    "anthropic": Provider(
        module="anthropic_messages",
        sdk="anthropic",
        extra="anthropic",
        key_variables=("ANTHROPIC_API_KEY",),
        address_variable="ANTHROPIC_BASE_URL",
        limits=Limits(
            images=100,
            request_megabytes=32,
            image_megabytes=5,
            image_side=8000,
            context_tokens=200_000,
        ),
        many_images=(20, 2000),
        image_tokens=image_tokens.anthropic,
    ),
    "gemini": Provider(
        module="gemini_content",
        sdk="google.genai",
        extra="gemini",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        address_variable="GOOGLE_GEMINI_BASE_URL",
        limits=Limits(images=3600, request_megabytes=100, context_tokens=1_048_576),
        image_tokens=image_tokens.gemini,
    ),
    "openai-compatible": Provider(
        module="compatible_chat",
        sdk="openai",
        extra="openai",
        limits=Limits(),
        image_tokens=image_tokens.patches,
    ),
}


def limits_of(spec: HostedSpec) -> Limits:
    """The file's own limits, else those listed for the model, else the provider's."""
    known: dict[str, int] = {}
    if context := listing_of(spec).context_tokens:
        known["context_tokens"] = context
        if spec.provider == "openai" and context >= 400_000 and since(spec, (5, 0)):
            known["context_tokens"] -= 128_000  # Kept for output, however short the reply limit.
        if spec.provider == "anthropic" and context > 200_000:
            known["images"] = 600
    written = spec.limits.model_dump(exclude_none=True)
    return PROVIDERS[spec.provider].limits.model_copy(update=known | written)


def address(spec: HostedSpec) -> str | None:
    """Where requests go, if not to the provider's own service."""
    variable = PROVIDERS[spec.provider].address_variable
    url = spec.base_url or (variable and os.environ.get(variable))
    return url.rstrip("/") if url else None


def key_variables(spec: HostedSpec) -> tuple[str, ...]:
    return (spec.api_key_env,) if spec.api_key_env else PROVIDERS[spec.provider].key_variables


def read_key(spec: HostedSpec) -> str:
    """The key, or nothing for a server that needs none."""
    values = (os.environ.get(name, "").strip() for name in key_variables(spec))
    return next(filter(None, values), "")


def lacks(spec: HostedSpec) -> str | None:
    """What must be installed or set before the model can answer, if anything."""
    provider, variables, key = PROVIDERS[spec.provider], key_variables(spec), read_key(spec)
    if not _installed(provider.sdk):
        return f"the {provider.extra} extra: pip install 'reeltext[{provider.extra}]'"
    if variables and not key:
        return f"a key: set {variables[0]}"
    if not (key.isascii() and key.isprintable()):
        return f"a usable key: {variables[0]} holds characters that no key has, so copy it again"
    return None


def connect(spec: HostedSpec) -> Client:
    module = importlib.import_module(f"{__package__}.{PROVIDERS[spec.provider].module}")
    client: Client = module.connect(spec, read_key(spec))
    return client


def _installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False
