"""Anthropic's Messages API."""

from typing import TYPE_CHECKING, Any

from reeltext.models.hosted import image_tokens, thinking
from reeltext.models.hosted.exchange import (
    CONNECT_SECONDS,
    Call,
    Oversized,
    Part,
    Picture,
    Rejected,
    Response,
    Tokens,
    Unanswered,
)
from reeltext.models.hosted.providers import Provider, address
from reeltext.models.hosted.transport import client_options
from reeltext.models.protocol import Status
from reeltext.models.spec import HostedSpec, Limits

if TYPE_CHECKING:
    from anthropic.types import Message

_STATUSES: dict[str | None, Status] = {
    "end_turn": "ok",
    "stop_sequence": "ok",
    "refusal": "refused",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
}


class AnthropicMessages:
    """A client of that API."""

    def __init__(self, spec: HostedSpec, key: str) -> None:
        import anthropic

        self._spec = spec
        self._sdk = anthropic.Anthropic(
            api_key=key,
            base_url=address(spec),
            http_client=anthropic.DefaultHttpxClient(**client_options(spec)),
            max_retries=0,
            timeout=anthropic.Timeout(spec.timeout_seconds, connect=CONNECT_SECONDS),
            open_telemetry=False,
        )

    def send(self, call: Call) -> Response:
        import anthropic

        fields: dict[str, Any] = thinking.anthropic_fields(self._spec) | self._spec.options
        if (temperature := thinking.temperature(self._spec)) is not None:
            fields.setdefault("temperature", temperature)
        if call.schema:
            # The API refuses bounds such as `maximum`; the SDK moves them into descriptions.
            held = {"type": "json_schema", "schema": anthropic.transform_schema(dict(call.schema))}
            fields["output_config"] = {**fields.get("output_config", {}), "format": held}
        try:
            message = self._sdk.messages.create(
                model=self._spec.model,
                max_tokens=call.max_tokens,
                messages=[{"role": "user", "content": _content(call)}],
                system=self._spec.system_prompt or anthropic.omit,
                extra_body=fields,
            )
        except anthropic.APIStatusError as error:
            raise Rejected(error.status_code, error.body, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            cause = error.__cause__
            raise cause if isinstance(cause, Oversized) else Unanswered(cause) from None
        return _reply(message)

    def close(self) -> None:
        self._sdk.close()


PROVIDER = Provider(
    connect=AnthropicMessages,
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
)


def _content(call: Call) -> list[Any]:
    blocks = [_block(part) for part in call.prefix]
    if call.mark_cache:
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
    return [*blocks, _block(call.text)]


def _block(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    assert isinstance(part, Picture), "this API takes no video"
    source = {"type": "base64", "media_type": "image/jpeg", "data": part.base64}
    return {"type": "image", "source": source}


def _reply(message: "Message") -> Response:
    usage = message.usage
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    thinking_tokens = getattr(usage.output_tokens_details, "thinking_tokens", None) or 0
    whole_input = usage.input_tokens + read + written
    tokens = Tokens(whole_input, usage.output_tokens, read, written, thinking_tokens)
    thought = "\n\n".join(b.thinking for b in message.content or () if b.type == "thinking")
    text = "".join(block.text for block in message.content or () if block.type == "text")
    status = _STATUSES.get(message.stop_reason, "error")
    detail = "" if status == "ok" else str(message.stop_reason)
    return Response(status, text, detail, tokens, thought, message.model, usage.speed)
