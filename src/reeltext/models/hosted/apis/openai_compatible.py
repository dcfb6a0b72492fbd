"""Any server that imitates OpenAI's Chat Completions API."""

import os
from typing import Any

from reeltext.models.hosted import image_tokens, rejections
from reeltext.models.hosted.apis.openai import OpenAIChat
from reeltext.models.hosted.exchange import CONNECT_SECONDS, Call, Rejected, Response
from reeltext.models.hosted.listing import costs_money
from reeltext.models.hosted.providers import Provider, VideoRule
from reeltext.models.spec import HostedSpec

_FRAMES_KEPT_UNASKED = 32
"""vLLM and `transformers serve` sample a video down to this many, unless told otherwise."""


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
        self._limit_field = "max_tokens"

    def dialect(self, call: Call) -> dict[str, Any]:
        fields: dict[str, Any] = {self._limit_field: call.max_tokens}
        clip = call.clip
        if clip and clip.frames > _FRAMES_KEPT_UNASKED and not costs_money(self._spec):
            fields["media_io_kwargs"] = {"video": {"num_frames": clip.frames}}
        return fields

    def send(self, call: Call) -> Response:
        """Ask once, and again under the reply limit's newer name if the server demands that."""
        field = self._limit_field
        try:
            return super().send(call)
        except Rejected as rejected:
            if field != "max_tokens" or not rejections.wants_max_completion_tokens(rejected):
                raise
        self._limit_field = "max_completion_tokens"
        return super().send(call)

    def served_models(self) -> list[dict[str, Any]]:
        listed = self._sdk.models.list(timeout=2 * CONNECT_SECONDS).data
        return [model.model_dump(warnings=False) for model in listed]


PROVIDER = Provider(
    connect=CompatibleChat,
    sdk="openai",
    extra="openai",
    video=VideoRule(frame_tokens=image_tokens.patches),
)
