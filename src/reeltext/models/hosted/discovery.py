"""What a compatible server says of itself, for the file that is written when it is first named."""

import io
from contextlib import suppress
from typing import Any

import openai
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.models.hosted import image_tokens
from reeltext.models.hosted.apis.openai_compatible import CompatibleChat
from reeltext.models.hosted.exchange import Call, Oversized, Picture, Rejected, Unanswered
from reeltext.models.hosted.listing import costs_money
from reeltext.models.spec import HostedSpec

_FRAME = (768, 576)
"""At the default size, and 4:3, so that wider frames take no more."""
_PATIENCE_SECONDS = 900
_NO_ANSWER = (openai.APIError, Oversized, Rejected, Unanswered)
_NOT_THE_API = (AttributeError, LookupError, TypeError, ValueError)


def server_settings(spec: HostedSpec) -> dict[str, Any]:
    """What it does not tell is left out. Raises only if nothing answers at the address."""
    if costs_money(spec):
        return {}
    settings: dict[str, Any] = {"timeout_seconds": _PATIENCE_SECONDS}
    client = CompatibleChat(spec.model_copy(update=settings), "")
    try:
        with suppress(*_NO_ANSWER, *_NOT_THE_API):
            entry = _entry(client, spec)
            if entry.get("owned_by") == "llamacpp":
                settings["concurrency"] = 1  # Its slots share one context, and not their caches.
            context = entry.get("max_model_len") or entry.get("meta", {}).get("n_ctx")
            if isinstance(context, int) and context > 0:
                settings["limits"] = {"context_tokens": context}
                settings |= _image_tokens(client)
    finally:
        client.close()
    return settings


def _entry(client: CompatibleChat, spec: HostedSpec) -> dict[str, Any]:
    try:
        listed = client.served_models()
    except openai.APIConnectionError:
        raise ReeltextError(
            f"Nothing answers at {spec.base_url}. Start the server, or correct the address."
        ) from None
    # A server of one model answers to any name.
    return next((entry for entry in listed if len(listed) == 1 or entry["id"] == spec.model), {})


def _image_tokens(client: CompatibleChat) -> dict[str, int]:
    """Measured on a blank frame, and kept only where the usual rule is well off."""
    Image.new("RGB", _FRAME).save(file := io.BytesIO(), "JPEG")

    def tokens(*prefix: Picture) -> int:
        call = Call(
            prefix=prefix, text="?", max_tokens=1, schema=None, cache_key=None, mark_cache=False
        )
        used = client.send(call).tokens
        return used.input if used and used.plausible else 0

    measured, usual = tokens(Picture(file.getvalue())) - tokens(), image_tokens.patches("", *_FRAME)
    return (
        {} if measured < 1 or 0.7 * usual <= measured <= usual else {"tokens_per_image": measured}
    )
