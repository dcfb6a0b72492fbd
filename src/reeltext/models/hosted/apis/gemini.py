"""Gemini's generateContent API."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from reeltext.models.hosted import image_tokens, thinking
from reeltext.models.hosted.exchange import (
    CONNECT_SECONDS,
    Call,
    Part,
    Picture,
    Rejected,
    Response,
    Tokens,
    Unanswered,
    UploadFailed,
)
from reeltext.models.hosted.gemini_files import GeminiFiles
from reeltext.models.hosted.providers import Provider, VideoRule, address
from reeltext.models.hosted.transport import client_options
from reeltext.models.protocol import Status
from reeltext.models.spec import HostedSpec, Limits

if TYPE_CHECKING:
    import httpx2
    from google.genai import types

_BLOCKS = (
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "IMAGE_SAFETY",
    "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
    "ESCALATION",
    "MODEL_ARMOR",
)
_STATUSES: dict[str, Status] = {
    "STOP": "ok",
    "MAX_TOKENS": "truncated",
    "CONTINUATION": "truncated",
    **dict.fromkeys(_BLOCKS, "refused"),
}


class GeminiContent:
    """A client of that API."""

    def __init__(self, spec: HostedSpec, key: str) -> None:
        import httpx2
        from google.genai import Client, types

        self._spec = spec
        self._http = httpx2.Client(**client_options(spec))
        self._http.event_hooks["request"].append(_connect_briefly)
        options = types.HttpOptions(
            base_url=address(spec),
            timeout=round(spec.timeout_seconds * 1000),
            httpx_client=self._http,
        )
        self._sdk = Client(api_key=key, vertexai=False, http_options=options)
        self._files = GeminiFiles(self._sdk, key, spec.timeout_seconds)

    def send(self, call: Call) -> Response:
        from google.genai import types

        thoughts = thinking.gemini_fields(self._spec)
        config = types.GenerateContentConfig(
            system_instruction=self._spec.system_prompt or None,
            max_output_tokens=call.max_tokens,
            temperature=thinking.temperature(self._spec),
            thinking_config=types.ThinkingConfig.model_validate(thoughts) if thoughts else None,
            response_mime_type="application/json" if call.schema else None,
            response_json_schema=dict(call.schema) if call.schema else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            # At the default, a video's frame gets 70 tokens, which is too few to read by.
            media_resolution=types.MediaResolution.MEDIA_RESOLUTION_HIGH if call.clip else None,
            http_options=types.HttpOptions(extra_body=dict(self._spec.options)),
        )
        parts = [self._part(part) for part in (*call.prefix, call.text)]
        with _translated_errors():
            response = self._sdk.models.generate_content(
                model=self._spec.model,
                contents=types.Content(role="user", parts=parts),
                config=config,
            )
        tier = response.usage_metadata and response.usage_metadata.service_tier
        return replace(
            _reply(response),
            served_by=response.model_version or "",
            tier=tier.value if tier and tier != types.ServiceTier.UNSPECIFIED else None,
        )

    def _part(self, part: Part) -> "types.Part":
        from google.genai import types

        if isinstance(part, str):
            return types.Part(text=part)
        if isinstance(part, Picture):
            return types.Part.from_bytes(data=part.jpeg, mime_type="image/jpeg")
        try:
            with _translated_errors():
                uri = self._files.uri_of(part)
        except (Rejected, Unanswered, ValueError, LookupError) as error:
            raise UploadFailed from error
        return types.Part(
            file_data=types.FileData(file_uri=uri, mime_type="video/mp4"),
            # Without these two, Gemini would take one frame a second, or choose its own.
            video_metadata=types.VideoMetadata(fps=part.fps),
            media_processing=types.MediaProcessing.STATIC,
        )

    def close(self) -> None:
        self._http.close()


PROVIDER = Provider(
    connect=GeminiContent,
    sdk="google.genai",
    extra="gemini",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    address_variable="GOOGLE_GEMINI_BASE_URL",
    limits=Limits(images=3600, request_megabytes=100, context_tokens=1_048_576),
    image_tokens=image_tokens.gemini,
    video=VideoRule(
        frame_tokens=image_tokens.gemini_video,
        uploaded=True,
        # It stamps frames as MM:SS, and asked for seconds, it has written 21:25 as 2125.
        time_advice="\nWrite that time as MM:SS instead.",
    ),
)


def _connect_briefly(request: "httpx2.Request") -> None:
    """Give a request a short time-out for connecting, since the SDK has only one for everything."""
    request.extensions["timeout"]["connect"] = CONNECT_SECONDS


@contextmanager
def _translated_errors() -> Iterator[None]:
    import httpx2
    from google.genai import errors

    try:
        yield
    except errors.APIError as error:
        headers = getattr(error.response, "headers", {})
        raise Rejected(error.code, error.details, headers) from None
    except httpx2.RequestError as error:
        raise Unanswered(error) from None


def _reply(response: "types.GenerateContentResponse") -> Response:
    tokens = None
    if usage := response.usage_metadata:
        tokens = Tokens(
            usage.prompt_token_count or 0,
            (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            cache_read=usage.cached_content_token_count or 0,
            reasoning=usage.thoughts_token_count or 0,
        )
    if response.prompt_feedback and (blocked := response.prompt_feedback.block_reason):
        return Response("refused", detail=blocked.value, tokens=tokens)
    if not response.candidates:
        raise ValueError("it has no candidate")
    candidate = response.candidates[0]
    parts = (candidate.content and candidate.content.parts) or ()
    text = "".join(part.text for part in parts if part.text and not part.thought)
    thought = "".join(part.text for part in parts if part.text and part.thought)
    reason = candidate.finish_reason.value if candidate.finish_reason else "no finish reason"
    status = _STATUSES.get(reason, "error")
    return Response(status, text, "" if status == "ok" else reason, tokens, thought)
