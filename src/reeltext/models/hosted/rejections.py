"""What an HTTP error means, across providers."""

import email.utils
import json
import math
import re
import time
from contextlib import suppress
from typing import Literal

from reeltext.models.hosted import overflow
from reeltext.models.hosted.exchange import Rejected
from reeltext.models.hosted.providers import key_variables
from reeltext.models.spec import HostedSpec

Meaning = Literal["overflow", "refused", "error", "throttled", "failing"]

_BAD_KEY = r"api_key_invalid|api key (not valid|expired)"
_NO_CREDIT = r"insufficient_quota|credit balance|billing_hard_limit"
_SPENT_LIMIT = (
    r"reached your specified|spend_limit_reached|spend(ing)? (cap|limit)|key limit exceeded"
    r"|budget (has been )?exceeded"
)
_UNKNOWN_MODEL = r"model_not_found|server is pinned to|invalid model|not a valid model"
_NO_VIDEO = r"video_url|video input|support video|at most 0 video|invalid message format"
_GATEWAY_CODES = {408, 502, 504, *range(520, 528)}
"""A gateway gave up on the model behind it, which may have gone on to finish the request."""
_BLOCKED = (
    r"content_policy_violation|content_filter|content filtering policy|invalid_prompt"
    r"|flagged_input|(input|prompt|content) (was|is) flagged|request blocked: "
)


def fatal_advice(rejected: Rejected, spec: HostedSpec) -> str | None:
    """The cause and the fix, for an error that every further request would meet too."""
    code, variables = rejected.code, key_variables(spec)
    if code in {400, 403} and _says(rejected, _BLOCKED):  # The body may quote the input.
        return None
    if code == 401 or _says(rejected, _BAD_KEY):
        # Servers quote part of a bad key, so their words are left out.
        if variables:
            return f"the key was refused. Put a valid one in {variables[0]}."
        return "the server wants a key. Name its variable as api_key_env in the model's file."
    if 300 <= code < 400:
        target = rejected.headers.get("location", "another address")
        return f"the server redirects to {target}. If you trust that, make it the base_url."
    if _says(rejected, _SPENT_LIMIT):
        return f"the account's spending limit is reached ({describe(rejected)}). Raise it, or wait."
    if code == 402 or _says(rejected, _NO_CREDIT):
        return "the account has no credit left. Add some, then run again."
    if code == 403:
        return f"access was denied ({describe(rejected)}). Check what the key may use."
    if code in {404, 405} or _says(rejected, _UNKNOWN_MODEL):
        return f"no such model ({describe(rejected)}). Check model and base_url in its file."
    if meaning(rejected) == "overflow":  # Its advice may name any other setting.
        return None
    if code in {400, 422} and _says(rejected, "media_io_kwargs"):
        return "the server takes no more than 32 frames of a video. Set max_frames = 32."
    if spec.input == "video" and code in {400, 415, 422, 500} and _says(rejected, _NO_VIDEO):
        return f'{describe(rejected)}. It takes no video, so remove input = "video" from its file.'
    if code in {400, 422} and spec.temperature != "omit" and _says(rejected, r"\btemperature\b"):
        return f'{describe(rejected)}. Set temperature = "omit" in the model\'s file.'
    if code in {400, 422} and spec.thinking != "auto" and _says(rejected, "thinking|reasoning"):
        other = '"auto"' if spec.thinking == "low" else '"low" or "auto"'
        return f"{describe(rejected)}. Choose another thinking level in its file: {other}."
    return None


def meaning(rejected: Rejected) -> Meaning:
    if rejected.code == 429:
        # A request that is larger than the account's whole allowance never gets through.
        return "error" if _says(rejected, "request too large") else "throttled"
    if rejected.code == 413 or overflow.is_too_large(_text(rejected)):
        return "overflow"
    if rejected.code in {408, 409} or rejected.code >= 500:
        return "failing"
    return "refused" if _says(rejected, _BLOCKED) else "error"


def may_be_billed(rejected: Rejected) -> bool:
    """Whether the model may have worked on the request. Azure bills input that it filters."""
    return rejected.code in _GATEWAY_CODES or meaning(rejected) == "refused"


def wants_max_completion_tokens(rejected: Rejected) -> bool:
    """Whether a server refuses `max_tokens` for its newer name, as Azure does."""
    unsupported = r"max_tokens\W+ (is )?(not supported|unsupported)|use \W?max_completion_tokens"
    return rejected.code == 400 and _says(rejected, unsupported)


def describe(rejected: Rejected) -> str:
    said = rejected.body
    for name in ("error", "message", "detail"):
        if isinstance(said, dict):
            said = said.get(name, said)
    return f"HTTP {rejected.code}: {said or 'no message'}"


def retry_after(rejected: Rejected) -> float | None:
    """The seconds that the server asks for, in a header or, from Gemini, in the body."""
    header = rejected.headers.get("retry-after", "")
    in_body = re.search(r'"retrydelay": "([\d.]+)s"', _text(rejected))
    hints = [(rejected.headers.get("retry-after-ms", ""), 0.001), (header, 1.0)]
    for number, unit in [*hints, (in_body[1] if in_body else "", 1.0)]:
        with suppress(ValueError):
            if math.isfinite(seconds := float(number) * unit):
                return max(seconds, 0.0)
    with suppress(ValueError):
        return max(email.utils.parsedate_to_datetime(header).timestamp() - time.time(), 0.0)
    return None


def _text(rejected: Rejected) -> str:
    return json.dumps(rejected.body, default=str).lower()


def _says(rejected: Rejected, pattern: str) -> bool:
    return re.search(pattern, _text(rejected)) is not None
