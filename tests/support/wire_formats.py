"""Each provider's requests, replies and errors as they are on the wire."""

import base64
import io
from dataclasses import dataclass
from email.message import Message

from PIL import Image


@dataclass(frozen=True)
class Video:
    source: bytes | str
    """The file itself, or the address of an upload."""


@dataclass(frozen=True)
class Asked:
    parts: list
    """The user's turn: strings, the bytes of images, and any `Video`."""
    body: dict
    headers: Message
    size: int

    @property
    def text(self):
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def reply_limit(self):
        fields = self.body | self.body.get("generationConfig", {})
        names = ("max_tokens", "max_completion_tokens", "maxOutputTokens")
        return next(fields[name] for name in names if name in fields)

    @property
    def images(self):
        return [Image.open(io.BytesIO(part)) for part in self.parts if isinstance(part, bytes)]

    @property
    def videos(self):
        return [part.source for part in self.parts if isinstance(part, Video)]


@dataclass(frozen=True)
class Say:
    text: str = ""
    end: str = "stop"
    """`stop`, `length`, `refusal` or `blocked`."""
    input_tokens: int = 100
    """With the cached ones."""
    output_tokens: int = 5
    """Without the reasoning ones."""
    cached_tokens: int = 0
    written_tokens: int = 0
    reasoning_tokens: int = 0
    message: dict | None = None
    """Fields of a chat completion's message, as some compatible server writes them."""
    model: str = "stand-in"
    tier: str | None = None


@dataclass(frozen=True)
class Raw:
    """A response exactly as some server sends it."""

    code: int
    body: dict


@dataclass(frozen=True)
class Fault:
    kind: str
    """`throttled`, `failing`, `bad_key`, `no_credit`, `unknown_model`, `overflow`, `invalid`,
    `flagged`, `hang_up`, `web_page`, or `redirect` to the message."""
    message: str = ""
    retry_after: float | str | None = None

    @property
    def headers(self):
        return {} if self.retry_after is None else {"Retry-After": str(self.retry_after)}


class OpenAI:
    def parts(self, body):
        return [self._part(part) for part in body["messages"][-1]["content"]]

    def _part(self, part):
        if part["type"] == "text":
            return part["text"]
        url = part[part["type"]]["url"]
        if part["type"] == "video_url":
            return Video(base64.b64decode(url.removeprefix("data:video/mp4;base64,")))
        return base64.b64decode(url.removeprefix("data:image/jpeg;base64,"))

    def reply(self, say):
        refused = say.end == "refusal"
        message = {
            "role": "assistant",
            "content": None if refused else say.text or None,
            "refusal": (say.text or "No.") if refused else None,
            **({"reasoning_content": "Hmm."} if say.reasoning_tokens else {}),
            **(say.message or {}),
        }
        reason = {"length": "length", "blocked": "content_filter"}.get(say.end, "stop")
        output = say.output_tokens + say.reasoning_tokens
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": say.model,
            "service_tier": say.tier,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": say.input_tokens,
                "completion_tokens": output,
                "total_tokens": say.input_tokens + output,
                "prompt_tokens_details": {
                    "cached_tokens": say.cached_tokens,
                    "cache_write_tokens": say.written_tokens,
                },
                "completion_tokens_details": {"reasoning_tokens": say.reasoning_tokens},
            },
        }

    def fault(self, fault):
        if fault.kind == "flagged":  # OpenRouter's
            metadata = {"reasons": ["violence"], "flagged_input": fault.message}
            return 403, {"error": {"code": 403, "message": "Moderated.", "metadata": metadata}}, {}
        status, code = {
            "throttled": (429, "rate_limit_exceeded"),
            "failing": (500, "server_error"),
            "bad_key": (401, "invalid_api_key"),
            "no_credit": (429, "insufficient_quota"),
            "unknown_model": (404, "model_not_found"),
            "overflow": (400, "context_length_exceeded"),
            "invalid": (400, "invalid_value"),
        }[fault.kind]
        error = {"message": fault.message or "Failed.", "type": "error", "code": code}
        return status, {"error": error}, fault.headers


class Anthropic:
    def parts(self, body):
        return [
            block["text"] if block["type"] == "text" else base64.b64decode(block["source"]["data"])
            for block in body["messages"][0]["content"]
        ]

    def reply(self, say):
        thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "s"}
        content = [thinking] if say.reasoning_tokens else []
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": say.model,
            "content": content + ([{"type": "text", "text": say.text}] if say.text else []),
            "stop_reason": {"stop": "end_turn", "length": "max_tokens"}.get(say.end, "refusal"),
            "usage": {
                "input_tokens": say.input_tokens - say.cached_tokens - say.written_tokens,
                "output_tokens": say.output_tokens + say.reasoning_tokens,
                "output_tokens_details": {"thinking_tokens": say.reasoning_tokens},
                "speed": say.tier,
                "cache_read_input_tokens": say.cached_tokens,
                "cache_creation_input_tokens": say.written_tokens,
            },
        }

    def fault(self, fault):
        status, kind, message = {
            "throttled": (429, "rate_limit_error", "Slow down."),
            "failing": (529, "overloaded_error", "Overloaded"),
            "bad_key": (401, "authentication_error", "invalid x-api-key"),
            "no_credit": (400, "invalid_request_error", "Your credit balance is too low."),
            "unknown_model": (404, "not_found_error", "model: stand-in"),
            "overflow": (400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
            "invalid": (400, "invalid_request_error", "Failed."),
        }[fault.kind]
        error = {"type": kind, "message": f"{message} {fault.message}".strip()}
        return status, {"type": "error", "error": error}, fault.headers


class Gemini:
    def parts(self, body):
        return [self._part(part) for part in body["contents"][0]["parts"]]

    def _part(self, part):
        if "fileData" in part:
            return Video(part["fileData"].get("fileUri") or part["fileData"]["file_uri"])
        if "text" in part:
            return part["text"]
        return base64.urlsafe_b64decode(part["inlineData"]["data"])

    def reply(self, say):
        usage = {
            "promptTokenCount": say.input_tokens,
            "candidatesTokenCount": say.output_tokens,
            "cachedContentTokenCount": say.cached_tokens,
            "thoughtsTokenCount": say.reasoning_tokens,
            "serviceTier": say.tier,
        }
        if say.end == "blocked":
            return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "RECITATION"}[say.end]
        parts = [{"text": "Hmm.", "thought": True}] if say.reasoning_tokens else []
        content = {"content": {"role": "model", "parts": [*parts, {"text": say.text}]}}
        candidate = {"finishReason": reason, **(content if say.text else {})}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": say.model}

    def fault(self, fault):
        code, status, message = {
            "throttled": (429, "RESOURCE_EXHAUSTED", "Slow down."),
            "failing": (503, "UNAVAILABLE", "Overloaded."),
            "bad_key": (400, "INVALID_ARGUMENT", "API key not valid."),
            "no_credit": (402, "FAILED_PRECONDITION", "No credit."),
            "unknown_model": (404, "NOT_FOUND", "models/stand-in is not found."),
            "overflow": (400, "INVALID_ARGUMENT", "It exceeds the maximum number of tokens."),
            "invalid": (400, "INVALID_ARGUMENT", "Failed."),
        }[fault.kind]
        error = {"code": code, "status": status, "message": f"{message} {fault.message}".strip()}
        if fault.retry_after is not None:
            kind = "type.googleapis.com/google.rpc.RetryInfo"
            error["details"] = [{"@type": kind, "retryDelay": f"{fault.retry_after}s"}]
        return code, {"error": error}, {}


def for_path(path):
    formats = {
        "/v1/chat/completions": OpenAI,
        "/v1/messages": Anthropic,
        ":generateContent": Gemini,
    }
    return next(wire() for ending, wire in formats.items() if path.endswith(ending))
