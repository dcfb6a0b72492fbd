"""Any server that imitates OpenAI's Chat Completions API."""

import os
from typing import Any

from reeltext.models.hosted.apis.openai import OpenAIChat
from reeltext.models.hosted.exchange import CONNECT_SECONDS, Call
from reeltext.models.hosted.providers import Provider
from reeltext.models.spec import HostedSpec


class CompatibleChat(OpenAIChat):
    """A client of such a server."""

    def __init__(self, spec: HostedSpec, key: str) -> None:
        import openai

        # The SDK fills in whatever it is not given from variables that are meant for OpenAI.
        key = key or "no-key"
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in custom]
        names += ["OpenAI-Organization", "OpenAI-Project"]
        withheld = {name: openai.omit for name in names if name.lower() != "authorization"}
        super().__init__(spec, key, {**withheld, "Authorization": f"Bearer {key}"})

    def dialect(self, call: Call) -> dict[str, Any]:
        return {"max_tokens": call.max_tokens}

    def served_models(self) -> list[dict[str, Any]]:
        listed = self._sdk.models.list(timeout=2 * CONNECT_SECONDS).data
        return [model.model_dump(warnings=False) for model in listed]


PROVIDER = Provider(
    connect=CompatibleChat,
    sdk="openai",
    extra="openai",
)
