"""Keeps other sites, open in the same browser, from reading the study or deciding on it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1 << 20
# Any port, so that a tunnel may forward from another.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class SameOriginOnly:
    """Middleware that refuses other hosts and origins, and adds the security headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (_refusal(scope) or self._app)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return PlainTextResponse("Open this page at 127.0.0.1 or localhost.", 403)
    reads = scope["method"] in {"GET", "HEAD"}
    own = f"http://{host}"
    # Another site may link to the page itself, and to nothing else.
    is_page = "/" not in scope["path"].strip("/")
    foreign = headers.get("sec-fetch-site") in {"cross-site", "same-site"} and not is_page
    if foreign or headers.get("origin", own if reads else None) != own:
        return PlainTextResponse("Only the page itself may ask for this.", 403)
    length = headers.get("content-length", "")
    if not reads and not (length.isdecimal() and int(length) <= MAX_BODY_BYTES):
        return PlainTextResponse(f"A request may hold up to {MAX_BODY_BYTES:,} bytes.", 413)
    return None
