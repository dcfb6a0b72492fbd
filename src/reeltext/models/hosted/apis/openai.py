"""OpenAI's Chat Completions API."""

import base64
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reeltext.models.clips import Clip
from reeltext.models.hosted import image_tokens, thinking
from reeltext.models.hosted.exchange import (
    CONNECT_SECONDS,
    Call,
    Part,
    Rejected,
    Response,
    Tokens,
    Unanswered,
)
from reeltext.models.hosted.generations import charges_for_cache_writes
from reeltext.models.hosted.providers import Provider, address
from reeltext.models.hosted.transport import client_options
from reeltext.models.spec import HostedSpec, Limits

if TYPE_CHECKING:
    from openai.types import CompletionUsage
    from openai.types.chat import ChatCompletion


class OpenAIChat:
    """A client of that API."""

    def __init__(
        self, spec: HostedSpec, key: str, headers: Mapping[str, Any] | None = None
    ) -> None:
        import openai

        self._spec = spec
        self._sdk = openai.OpenAI(
            api_key=key,
            base_url=address(spec),
            default_headers=headers,
            http_client=openai.DefaultHttpxClient(**client_options(spec)),
            max_retries=0,
            timeout=openai.Timeout(spec.timeout_seconds, connect=CONNECT_SECONDS),
        )

    def dialect(self, call: Call) -> dict[str, Any]:
        """The fields on which OpenAI and the servers that imitate it differ."""
        routing: dict[str, Any] = {"prompt_cache_key": call.cache_key} if call.cache_key else {}
        if self._spec.cache_breakpoint is None and charges_for_cache_writes(self._spec):
            # Otherwise each request would pay to cache its own question too.
            routing["prompt_cache_options"] = {"mode": "explicit"}
        return {"max_completion_tokens": call.max_tokens, **routing}

    def send(self, call: Call) -> Response:
        import openai

        fields = self.dialect(call) | thinking.openai_fields(self._spec)
        if (temperature := thinking.temperature(self._spec)) is not None:
            fields["temperature"] = temperature
        if call.schema:
            held = {"name": "reply", "schema": dict(call.schema), "strict": _is_closed(call.schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": held}
        system = self._spec.system_prompt
        opening: list[Any] = [{"role": "system", "content": system}] if system else []
        try:
            completion = self._sdk.chat.completions.create(
                model=self._spec.model,
                messages=[*opening, {"role": "user", "content": _content(call)}],
                extra_body=fields | self._spec.options,
            )
        except openai.APIStatusError as error:
            raise Rejected(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise Unanswered(error.__cause__) from None
        _raise_error_in_body(completion)
        return replace(_reply(completion), served_by=completion.model, tier=completion.service_tier)

    def close(self) -> None:
        self._sdk.close()


PROVIDER = Provider(
    connect=OpenAIChat,
    sdk="openai",
    extra="openai",
    key_variables=("OPENAI_API_KEY",),
    address_variable="OPENAI_BASE_URL",
    limits=Limits(images=1500, request_megabytes=512, context_tokens=128_000),
    image_tokens=image_tokens.openai,
)


def _content(call: Call) -> list[Any]:
    parts = [_part(part) for part in call.prefix]
    if call.mark_cache:
        parts[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return [*parts, _part(call.text)]


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    if isinstance(part, Clip):
        url = f"data:video/mp4;base64,{base64.b64encode(part.mp4).decode()}"
        return {"type": "video_url", "video_url": {"url": url}}
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{part.base64}"}}


def _is_closed(schema: object) -> bool:
    """Whether every object requires all its fields and allows no others, as strict mode demands."""
    if isinstance(schema, list):
        return all(map(_is_closed, schema))
    if not isinstance(schema, Mapping):
        return True
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return all(map(_is_closed, schema.values()))


def _raise_error_in_body(completion: "ChatCompletion") -> None:
    """OpenRouter sends HTTP 200 once a model is chosen, and puts any later error in the body."""
    holder = completion.choices[0] if completion.choices else completion
    if error := getattr(holder, "error", None):
        code = error.get("code") if isinstance(error, dict) else None
        # A model was at work on it, so it counts as a gateway's error unless it is the client's.
        is_clients = isinstance(code, int) and 400 <= code < 500
        raise Rejected(code if code and is_clients else 502, {"error": error}, {})


def _reply(completion: "ChatCompletion") -> Response:
    choice = completion.choices[0]
    # A server that only imitates the API sends more than the SDK's types declare.
    message = choice.message.model_dump(warnings=False)
    text, tokens = _words(message["content"], {"text", "output_text"}), _tokens(completion.usage)
    thought = _words(message.get("reasoning_content") or message.get("reasoning"), None)
    if isinstance(message["content"], list):
        thought += _words(message["content"], {"thinking", "reasoning"})
    reason: str | None = choice.finish_reason
    if choice.message.refusal:
        return Response("refused", choice.message.refusal, "refusal", tokens, thought)
    if reason == "content_filter":
        return Response("refused", text, reason, tokens, thought)
    if reason == "length":
        return Response("truncated", text, reason, tokens, thought)
    if reason in {"error", "abort"}:
        return Response("error", detail=f"the server ended the reply: {reason}", tokens=tokens)
    return Response("ok", text, tokens=tokens, reasoning=thought)


def _words(content: Any, kinds: Collection[str] | None) -> str:
    """The text of a string, or of those parts of a list that are of these kinds, or of any."""
    if isinstance(content, list):
        wanted = (
            p for p in content if isinstance(p, str) or not kinds or p.get("type", "text") in kinds
        )
        return "".join(_words(part, None) for part in wanted)
    if isinstance(content, dict):
        return _words(content.get("text") or content.get(content.get("type")), None)
    return "" if content is None else str(content)


def _tokens(usage: "CompletionUsage | None") -> Tokens | None:
    if usage is None or not usage.prompt_tokens:
        return None
    # Some servers count reasoning in the total alone.
    output = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - usage.prompt_tokens)
    cache, parts = usage.prompt_tokens_details, usage.completion_tokens_details
    return Tokens(
        usage.prompt_tokens,
        output,
        cache_read=getattr(cache, "cached_tokens", None) or 0,
        cache_written=getattr(cache, "cache_write_tokens", None) or 0,
        reasoning=getattr(parts, "reasoning_tokens", None) or 0,
    )
