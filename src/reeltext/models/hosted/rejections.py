"""What an HTTP error means, across providers."""

import email.utils
import json
import math
import re
import time
from contextlib import suppress
from typing import Literal

from reeltext.models.hosted.exchange import Rejected
from reeltext.models.hosted.providers import key_variables
from reeltext.models.spec import HostedSpec

Meaning = Literal["overflow", "refused", "error", "throttled", "failing"]

_BAD_KEY = r"api_key_invalid|api key (not valid|expired)"
_NO_CREDIT = r"insufficient_quota|credit balance|billing_hard_limit"
_UNKNOWN_MODEL = r"model_not_found|server is pinned to|invalid model"
_OVERFLOW = (
    r"context_length_exceeded|exceed_context_size_error|prompt is too long|maximum context length"
    r"|longer than the (maximum )?model|exceeds? (the )?(maximum number of tokens|context limit)"
    r"|too many images|too much media|at most \d+ image|payload size exceeds|image exceeds"
)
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
    if code == 402 or _says(rejected, _NO_CREDIT):
        return "the account has no credit left. Add some, then run again."
    if code == 403:
        return f"access was denied ({describe(rejected)}). Check what the key may use."
    if code in {404, 405} or _says(rejected, _UNKNOWN_MODEL):
        return f"no such model ({describe(rejected)}). Check model and base_url in its file."
    if code in {400, 422} and spec.temperature != "omit" and _says(rejected, r"\btemperature\b"):
        return f'{describe(rejected)}. Set temperature = "omit" in the model\'s file.'
    if code in {400, 422} and spec.thinking != "auto" and _says(rejected, "thinking|reasoning"):
        return f"{describe(rejected)}. Choose another thinking level in the model's file."
    return None


def meaning(rejected: Rejected) -> Meaning:
    if rejected.code == 429:
        # A request that is larger than the account's whole allowance never gets through.
        return "error" if _says(rejected, "request too large") else "throttled"
    if rejected.code == 413 or _says(rejected, _OVERFLOW):
        return "overflow"
    if rejected.code in {408, 409} or rejected.code >= 500:
        return "failing"
    return "refused" if _says(rejected, _BLOCKED) else "error"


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
